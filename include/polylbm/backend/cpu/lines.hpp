#pragma once

#include <polylbm/backend/cpu/loops.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/cell_line.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/function_ref.hpp>
#include <polylbm/core/pack_instructions.hpp>
#include <polylbm/core/precision.hpp>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <numeric>
#include <vector>

// The CPU cuts a box into lines for its threads, and a line into packs.

namespace polylbm::detail {

/// The first axis that is long enough to fill packs, or else the longest one.
constexpr int line_axis(extents size) {
  const auto useful = [&](int a) { return std::min(size[a], 12); };
  return std::max({0, 1, 2}, [&](int a, int b) { return useful(a) < useful(b); });
}

/// The axis along which neighbours are next to each other in a packed array.
constexpr int consecutive_axis(extents size) { return size.x > 1 ? 0 : size.y > 1 ? 1 : 2; }

/// A box as lines, in batches that each go to one thread. Both depend on the box alone, not on the threads.
class line_batches {
 public:
  explicit constexpr line_batches(const box& region) : line_batches(region, line_axis(region.size())) {}

  constexpr line_batches(const box& region, int axis) : region_(region), axis_(axis) {
    if (region.empty()) return;
    // Lines across x share their cache lines, so they are cut short, and neighbours follow each other.
    const int side = region.size()[axis];
    length_ = axis == 0 ? side : std::min(side, 256);
    starts_ = {{}, replaced(region.upper - region.lower, axis, (side + length_ - 1) / length_)};
    each_ = std::max<std::int64_t>(1, cells_worth_threads / length_);
  }

  [[nodiscard]] constexpr std::int64_t size() const { return (starts_.volume() + each_ - 1) / each_; }

  /// Calls `body(line, how many lines of the batch follow it)`.
  template <std::invocable<cell_line, std::int64_t> Body>
  void for_each_in(std::int64_t batch, const Body& body) const {
    cell start = cell_in_memory(starts_, batch * each_);
    for (std::int64_t left = std::min(each_, starts_.volume() - batch * each_); left > 0; --left) {
      const cell first = region_.lower + replaced(start, axis_, start[axis_] * length_);
      body(cell_line::along(axis_, first, std::min(length_, region_.upper[axis_] - first[axis_])), left - 1);
      start = neighbour(starts_, start, {1, 0, 0});
      if (start.x == 0) start = neighbour(starts_, start, {0, 1, 0});
      if (start.x == 0 && start.y == 0) ++start.z;
    }
  }

  POLYLBM_OUT_OF_LINE void share(function_ref<void(std::int64_t)> of_batch) const {
    share_among_threads(size(), cells_worth_threads, of_batch);
  }

  POLYLBM_OUT_OF_LINE void for_each(function_ref<void(const cell_line&)> body) const {
    share([&](std::int64_t batch) {
      for_each_in(batch, [&](const cell_line& line, std::int64_t /*following*/) { body(line); });
    });
  }

 private:
  box region_;
  int axis_;
  int length_ = 1;
  box starts_;  ///< a cell for each line
  std::int64_t each_ = 1;
};

/// Combines the lines' results within each batch, and then the batches', always in the same order.
template <std::copyable T, std::invocable<T, T> Combine>
POLYLBM_OUT_OF_LINE T reduce_lines(const box& region, const T& identity,
                                   function_ref<T(const cell_line&)> of_line, Combine combine) {
  const line_batches batches(region);
  std::vector<T> partials(batches.size(), identity);
  batches.share([&](std::int64_t batch) {
    T partial = identity;
    batches.for_each_in(batch, [&](const cell_line& line, std::int64_t /*following*/) {
      partial = combine(partial, of_line(line));
    });
    partials[batch] = partial;
  });
  return std::accumulate(partials.begin(), partials.end(), identity, combine);
}

template <std::copyable T, std::invocable<cell> Term, std::invocable<T, T> Combine>
T reduce(cpu /*backend*/, const box& region, const T& identity, const Term& term, Combine combine) {
  const auto of_line = [&](const cell_line& line) {
    T sum = identity;  // a line by itself first, which keeps the rounding of a sum small
    for (int k = 0; k < line.length; ++k) sum = combine(sum, term(line.at(k)));
    return sum;
  };
  return reduce_lines<T>(region, identity, of_line, combine);
}

/// Calls `body(k, cells)` for each `cell_pack` of a line, where k counts the cells before it. nvcc's pass for
/// the device refuses any pack that it meets, so all code on packs starts here, in a generic `body`.
template <lane_value T, class Body>
POLYLBM_CELL_CODE void for_each_pack([[maybe_unused]] const cell_line& line,
                                     [[maybe_unused]] const Body& body) {
#ifndef __CUDA_ARCH__
  constexpr int lanes = lanes_of<full_pack<T>>;
  for (int k = 0; k < line.length; k += lanes) body(k, cell_pack<lanes>{line.part(k, lanes)});
#endif
}

}  // namespace polylbm::detail
