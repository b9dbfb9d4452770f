#pragma once

#include <polylbm/backend/atomics.hpp>
#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/buffer.hpp>
#include <polylbm/core/plain_data.hpp>

#include <algorithm>
#include <cstddef>
#include <map>
#include <utility>
#include <vector>

namespace polylbm::detail {

enum class scratch {
  node_terms,
  flow_field,
  ledger,
  found_nodes,
  cell_sums,
  foreign_count,
  foreign_nodes,
  foreign_slots,
  foreign_shares,
  fetched_values,
  guest_cells,
  guest_values,
  friction,
  body_shells,
  body_sums,
  copies
};

/// Memory that free functions keep in a solver between calls, so that only their first call allocates.
template <backend Backend>
class workspace {
 public:
  explicit workspace(Backend backend) : backend_(backend) {}

  /// At least `count` values, zero when they are new. If `pinned`, a graph may still use the memory that they
  /// replace. `number` tells apart several for one purpose.
  template <plain_data T>
  [[nodiscard]] T* reserve(scratch purpose, std::size_t count, bool pinned, int number = 0) {
    return static_cast<T*>(reserve_bytes({purpose, number}, count * sizeof(T), pinned));
  }

 private:
  using block = buffer<atomic_word, Backend>;

  POLYLBM_OUT_OF_LINE void* reserve_bytes(std::pair<scratch, int> name, std::size_t bytes, bool pinned) {
    block& current = blocks_[name];
    const std::size_t words = (bytes + sizeof(atomic_word) - 1) / sizeof(atomic_word);
    if (words > current.size()) {
      block larger(backend_, std::max(words, current.size() + current.size() / 2));
      queue_fill(backend_, larger.data(), larger.size(), 0);
      if (pinned) retired_.push_back(std::move(current));
      current = std::move(larger);
    }
    return current.data();
  }

  Backend backend_;
  std::map<std::pair<scratch, int>, block> blocks_;
  std::vector<block> retired_;
};

}  // namespace polylbm::detail
