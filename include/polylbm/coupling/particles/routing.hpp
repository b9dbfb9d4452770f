#pragma once

#include <polylbm/backend/atomics.hpp>
#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/workspace.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/coupling/particles/nodes.hpp>
#include <polylbm/grid/domain.hpp>

#include <concepts>
#include <cstdint>
#include <iterator>
#include <span>
#include <stdexcept>
#include <type_traits>
#include <vector>

// A particle stays with the rank that passed it. Those of its nodes that lie on other ranks are guests there:
// their values are fetched, and their shares delivered. So any rank can pass any particle.

namespace polylbm::detail {

struct foreign_node {
  std::int64_t index;
  cell at;
};

/// Checks the positions too.
struct list_foreign {
  node_finder finder;
  atomic_word* count;
  foreign_node* list;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
    if (!finder.placed(finder.particle_of(index))) return;
    const cell at = finder(index, finder.shear_now().offset).at;
    if (!finder.own.contains(at)) list[atomic_add(*count, 1)] = {index, at};
  }
};

struct note_slot {
  const foreign_node* list;
  int* slots;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t slot) const {
    slots[list[slot].index] = static_cast<int>(slot);
  }
};

template <std::invocable<cell> Read>
struct read_guest {
  const cell* guests;
  Read read;
  std::invoke_result_t<Read, cell>* values;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t guest) const { values[guest] = read(guests[guest]); }
};

template <plain_data T, std::invocable<std::int64_t, cell, T> Take>
struct serve_guest {
  const cell* guests;
  const T* shares;
  Take take;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t guest) const { take(guest, guests[guest], shares[guest]); }
};

/// A value for each foreign node, by the node's index.
template <plain_data T>
struct by_foreign_node {
  const int* slots = nullptr;
  T* values = nullptr;

  POLYLBM_HOST_DEVICE T& operator[](std::int64_t index) const { return values[slots[index]]; }
};

/// The foreign nodes and the guests of one call. They travel through the host. On one rank there are none, and
/// the calls do nothing.
template <backend Backend>
class node_routes {
 public:
  node_routes(Backend backend, const domain& parts, workspace<Backend>& memory)
      : backend_(backend), parts_(parts), memory_(memory) {}

  /// Collective. `throw_faults` throws what the kernels of this rank have found.
  void find(const node_finder& finder, function_ref<void()> throw_faults) {
    if (!parts_.is_split()) return;
    std::vector<cell> cells;
    parts_.ranks().agree([&] {
      cells = sort_foreign(finder);
      throw_faults();
    });
    count_guests();
    parts_.ranks().agree([&] {
      require_countable(guest_count_);
      guests_ = reserve<cell>(scratch::guest_cells, guest_count_);
    });
    upload(guests_, trade(cells, foreign_, hosted_, guest_count_));
  }

  [[nodiscard]] std::int64_t guests() const { return guest_count_; }

  /// `read(cell)` runs on the cell's rank. Collective.
  template <std::invocable<cell> Read, class T = std::invoke_result_t<Read, cell>>
  [[nodiscard]] by_foreign_node<T> fetch(const Read& read) {
    if (!parts_.is_split()) return {};
    T* const answers = reserve<T>(scratch::guest_values, guest_count_);
    T* const fetched = reserve<T>(scratch::fetched_values, foreign_count_);
    for_each_index(backend_, guest_count_, read_guest<Read>{guests_, read, answers});
    upload(fetched, trade(download(answers, guest_count_), hosted_, foreign_, foreign_count_));
    return {slots_, fetched};
  }

  /// To be filled, and then delivered.
  template <plain_data T>
  [[nodiscard]] by_foreign_node<T> outbox() {
    if (!parts_.is_split()) return {};
    return {slots_, reserve<T>(scratch::foreign_shares, foreign_count_)};
  }

  /// `take(guest, cell, share)` runs on the cell's rank. Collective.
  template <plain_data T, std::invocable<std::int64_t, cell, T> Take>
  void deliver(const by_foreign_node<T>& shares, const Take& take) {
    if (!parts_.is_split()) return;
    T* const arrived = reserve<T>(scratch::guest_values, guest_count_);
    upload(arrived, trade(download(shares.values, foreign_count_), foreign_, hosted_, guest_count_));
    for_each_index(backend_, guest_count_, serve_guest<T, Take>{guests_, arrived, take});
  }

 private:
  static void require_countable(std::int64_t nodes) {
    if (nodes > most_elements_sent) {
      fail<std::length_error>(nodes, " cells of particles lie on another rank than their particle; at most ",
                              most_elements_sent, ". Pass each particle on the rank that holds it");
    }
  }

  /// Gives the foreign nodes their slots, in the order of their ranks, and returns their cells.
  std::vector<cell> sort_foreign(const node_finder& finder) {
    auto* const count = reserve<atomic_word>(scratch::foreign_count, 1);
    auto* const list = reserve<foreign_node>(scratch::foreign_nodes, finder.size());
    slots_ = reserve<int>(scratch::foreign_slots, finder.size());
    queue_fill(backend_, count, 1, 0);
    for_each_index(backend_, finder.size(), list_foreign{finder, count, list});
    foreign_count_ = static_cast<std::int64_t>(download(count, 1)[0]);
    require_countable(foreign_count_);

    std::vector<std::vector<foreign_node>> by_rank(parts_.ranks().size());
    for (const foreign_node& each : download(list, foreign_count_))
      by_rank[parts_.owner(each.at)].push_back(each);
    std::vector<foreign_node> sorted;
    std::vector<cell> cells;
    for (int rank = 0; rank < std::ssize(by_rank); ++rank) {
      foreign_.push_back({rank, std::ssize(sorted), std::ssize(by_rank[rank])});
      sorted.insert(sorted.end(), by_rank[rank].begin(), by_rank[rank].end());
      for (const foreign_node& each : by_rank[rank]) cells.push_back(each.at);
    }
    upload(list, sorted);
    for_each_index(backend_, foreign_count_, note_slot{list, slots_});
    return cells;
  }

  void count_guests() {
    std::vector<message> one_each;
    std::vector<std::int64_t> counts;
    for (const message& each : foreign_) {
      one_each.push_back({each.rank, each.rank, 1});
      counts.push_back(each.count);
    }
    for (const std::int64_t count : trade(counts, one_each, one_each, std::ssize(counts))) {
      hosted_.push_back({static_cast<int>(hosted_.size()), guest_count_, count});
      guest_count_ += count;
    }
  }

  template <plain_data T>
  [[nodiscard]] POLYLBM_OUT_OF_LINE std::vector<T> trade(const std::vector<T>& out,
                                                         std::span<const message> sends,
                                                         std::span<const message> receives,
                                                         std::int64_t count) const {
    std::vector<T> in(count);
    parts_.ranks().wire().all_to_all({sizeof(T), std::as_bytes(std::span(out)).data(), sends,
                                      std::as_writable_bytes(std::span(in)).data(), receives});
    return in;
  }

  template <plain_data T>
  [[nodiscard]] T* reserve(scratch purpose, std::int64_t count) {
    return memory_.template reserve<T>(purpose, count, false);
  }

  template <plain_data T>
  [[nodiscard]] POLYLBM_OUT_OF_LINE std::vector<T> download(const T* values, std::int64_t count) const {
    std::vector<T> host(count);
    if (count > 0) copy(backend_, host.data(), values, count * sizeof(T));
    return host;
  }

  template <plain_data T>
  void upload(T* values, const std::vector<T>& host) const {
    if (!host.empty()) copy(backend_, values, host.data(), host.size() * sizeof(T));
  }

  Backend backend_;
  const domain& parts_;
  workspace<Backend>& memory_;
  std::vector<message> foreign_;  ///< this rank's nodes on each rank
  std::vector<message> hosted_;   ///< each rank's nodes on this one
  std::int64_t foreign_count_ = 0;
  std::int64_t guest_count_ = 0;
  int* slots_ = nullptr;
  cell* guests_ = nullptr;
};

}  // namespace polylbm::detail
