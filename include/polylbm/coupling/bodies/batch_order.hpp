#pragma once

#include <polylbm/backend/algorithms.hpp>
#include <polylbm/backend/buffer.hpp>
#include <polylbm/coupling/bodies/window.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace polylbm::detail {

struct key_batch {
  const body_batch* batches;
  const body_state* states;
  box bins;
  sort_key* keys;
  std::uint32_t* numbers;

  static constexpr int bin_side = 8;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t number) const {
    const vec<double> at = 1.0 / bin_side * states[batches[number].body].position;
    keys[number] = static_cast<sort_key>(
        memory_index(bins, {static_cast<int>(at[0]), static_cast<int>(at[1]), static_cast<int>(at[2])}));
    numbers[number] = static_cast<std::uint32_t>(number);
  }
};

struct line_up_batch {
  const body_batch* batches;
  const std::uint32_t* order;
  body_batch* sorted;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t place) const { sorted[place] = batches[order[place]]; }
};

/// Keeps the batches in the order of the box's memory. Only the speed depends on that.
template <backend Backend>
class batch_order {
 public:
  batch_order() = default;

  batch_order(Backend backend, const std::vector<body_batch>& batches, const box& whole)
      : backend_(backend),
        given_(backend, batches),
        sorted_(backend, batches),
        numbers_(backend, 4 * batches.size()) {
    for (int a = 0; a < 3; ++a) bins_.upper[a] = whole.upper[a] / key_batch::bin_side + 1;
  }

  [[nodiscard]] const body_batch* data() const { return sorted_.data(); }

  /// Bodies take many steps to pass one another, so most calls do nothing. The first one allocates.
  void keep_up(const body_state* states) {
    constexpr int calls_between = 128;
    const auto count = static_cast<std::int64_t>(given_.size());
    if (count < batch_size || calls_++ % calls_between != 0) return;
    std::uint32_t* const all = numbers_.data();
    for_each_index(backend_, count, key_batch{given_.data(), states, bins_, all, all + count});
    sort_by_key(
        backend_,
        {all, all + count, all + 2 * count, all + 3 * count, count, static_cast<sort_key>(bins_.volume())},
        scratch_);
    for_each_index(backend_, count, line_up_batch{given_.data(), all + 3 * count, sorted_.data()});
  }

 private:
  Backend backend_{};
  box bins_;
  buffer<body_batch, Backend> given_;
  buffer<body_batch, Backend> sorted_;
  buffer<std::uint32_t, Backend> numbers_;  ///< the keys and the batches' numbers, before the sort and after it
  buffer<std::byte, Backend> scratch_;
  std::uint64_t calls_ = 0;
};

}  // namespace polylbm::detail
