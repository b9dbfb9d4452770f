#pragma once

#include <polylbm/backend/cpu/memory.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/function_ref.hpp>
#include <polylbm/core/plain_data.hpp>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <numeric>
#include <vector>

namespace polylbm::detail {

/// Below this many cells, waking the threads costs more than they save.
inline constexpr std::int64_t cells_worth_threads = 2048;

/// Calls `body(index)` for indices that each stand for `weight` cells of work. An index always goes to the same
/// thread, which is thus also the first to touch its pages.
POLYLBM_OUT_OF_LINE inline void share_among_threads(std::int64_t count, std::int64_t weight,
                                                    function_ref<void(std::int64_t)> body) {
  if (count < 2 || count * weight < cells_worth_threads) {
    for (std::int64_t index = 0; index < count; ++index) body(index);
    return;
  }
#pragma omp parallel for schedule(static)
  for (std::int64_t index = 0; index < count; ++index) body(index);
}

template <std::invocable<std::int64_t> Body>
void for_each_index(cpu /*backend*/, std::int64_t count, const Body& body) {
  constexpr std::int64_t batch = 256;
  share_among_threads((count + batch - 1) / batch, batch, [&](std::int64_t k) {
    const std::int64_t end = std::min(count, (k + 1) * batch);
    for (std::int64_t index = k * batch; index < end; ++index) body(index);
  });
}

template <std::invocable<std::int64_t> Body>
void for_each_turn(cpu /*backend*/, std::int64_t count, const Body& body) {
  for (std::int64_t index = 0; index < count; ++index) body(index);
}

constexpr std::int64_t count_rows(const box& region) {
  return region.empty() ? 0 : std::int64_t{region.size().y} * region.size().z;
}

constexpr cell first_of_row(const box& region, std::int64_t row) {
  return region.lower +
         cell{0, static_cast<int>(row % region.size().y), static_cast<int>(row / region.size().y)};
}

/// Calls `body(first)` with the first cell of each row along x.
POLYLBM_OUT_OF_LINE inline void for_each_row(cpu /*backend*/, const box& region,
                                             function_ref<void(cell)> body) {
  share_among_threads(count_rows(region), region.size().x,
                      [&](std::int64_t row) { body(first_of_row(region, row)); });
}

/// Rows that go to one thread together. They depend on the box alone, not on the threads.
class row_batches {
 public:
  explicit constexpr row_batches(const box& region)
      : rows_(count_rows(region)),
        each_(std::max<std::int64_t>(1, cells_worth_threads / std::max(1, region.size().x))) {}

  [[nodiscard]] constexpr std::int64_t size() const { return (rows_ + each_ - 1) / each_; }

  /// Calls `body(batch, first row, end of the rows)`.
  POLYLBM_OUT_OF_LINE void share(function_ref<void(std::int64_t, std::int64_t, std::int64_t)> body) const {
    share_among_threads(size(), cells_worth_threads,
                        [&](std::int64_t k) { body(k, k * each_, std::min(rows_, (k + 1) * each_)); });
  }

 private:
  std::int64_t rows_;
  std::int64_t each_;
};

/// Asks for the `Count` values that lie four cache lines further on. A core does not keep up with 19 streams by
/// itself.
template <int Count, plain_data T>
[[gnu::always_inline]] inline void fetch_ahead(const T* values) {
  unrolled<(Count * sizeof(T) + cache_line - 1) / cache_line>([&](int line) {
    __builtin_prefetch(reinterpret_cast<const char*>(values) + (4 + line) * cache_line, 1);
  });
}

/// Calls `body(lane)` in SIMD lanes. The calls must not depend on each other.
template <std::invocable<int> Body>
void for_each_lane(int count, const Body& body) {
#ifndef __clang__  // it cannot vectorise small vectors that a function has returned, and would warn of that
#pragma omp simd
#endif
  for (int lane = 0; lane < count; ++lane) body(lane);
}

template <std::invocable<cell> Body>
void for_each_cell(cpu backend, const box& region, const Body& body) {
  for_each_row(backend, region, [&](cell at) {
    for (; at.x < region.upper.x; ++at.x) body(at);
  });
}

template <std::invocable<cell> Body>
POLYLBM_COMPILED_ONCE void sweep_row(cell first, int length, const Body& shared_body) {
  const Body body = shared_body;  // no store can alias a local copy, so it stays in registers
  for_each_lane(length, [&](int lane) { body(first + cell{lane, 0, 0}); });
}

template <std::invocable<cell> Body>
void sweep_cells(cpu backend, const box& region, const Body& body) {
  for_each_row(backend, region, [&](cell first) { sweep_row(first, region.size().x, body); });
}

/// Combines the rows' results within each batch, and then the batches', always in the same order.
template <std::copyable T, std::invocable<T, T> Combine>
POLYLBM_OUT_OF_LINE T reduce_rows(const box& region, const T& identity, function_ref<T(cell)> of_row,
                                  Combine combine) {
  const row_batches batches(region);
  std::vector<T> partials(batches.size(), identity);
  batches.share([&](std::int64_t batch, std::int64_t row, std::int64_t end) {
    T partial = identity;
    for (; row < end; ++row) partial = combine(partial, of_row(first_of_row(region, row)));
    partials[batch] = partial;
  });
  return std::accumulate(partials.begin(), partials.end(), identity, combine);
}

template <std::copyable T, std::invocable<cell> Term, std::invocable<T, T> Combine>
T reduce(cpu /*backend*/, const box& region, const T& identity, const Term& term, Combine combine) {
  const auto of_row = [&](cell at) {
    T row = identity;  // a row by itself first, which keeps the rounding of a sum small
    for (; at.x < region.upper.x; ++at.x) row = combine(row, term(at));
    return row;
  };
  return reduce_rows<T>(region, identity, of_row, combine);
}

}  // namespace polylbm::detail
