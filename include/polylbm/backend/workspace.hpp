#pragma once

#include <polylbm/backend/atomics.hpp>
#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/buffer.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

namespace polylbm::detail {

struct clear_words {
  atomic_word* words;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const { words[index] = 0; }
};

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
    block& current = blocks_[{purpose, number}];
    const std::size_t words = (count * sizeof(T) + sizeof(atomic_word) - 1) / sizeof(atomic_word);
    if (words > current.size()) {
      block larger(backend_, std::max(words, current.size() + current.size() / 2));
      for_each_index(backend_, static_cast<std::int64_t>(larger.size()), clear_words{larger.data()});
      if (pinned) retired_.push_back(std::move(current));
      current = std::move(larger);
    }
    return static_cast<T*>(static_cast<void*>(current.data()));
  }

  [[nodiscard]] std::size_t bytes() const {
    std::size_t total = 0;
    for (const auto& [purpose, each] : blocks_) total += each.bytes();
    for (const block& each : retired_) total += each.bytes();
    return total;
  }

 private:
  using block = buffer<atomic_word, Backend>;

  Backend backend_;
  std::map<std::pair<scratch, int>, block> blocks_;
  std::vector<block> retired_;
};

}  // namespace polylbm::detail
