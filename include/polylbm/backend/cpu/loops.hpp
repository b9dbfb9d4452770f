#pragma once

#include <polylbm/backend/cpu/memory.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/function_ref.hpp>
#include <polylbm/core/plain_data.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>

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

template <std::invocable<int, batch_lane> Body>
void for_each_batch(cpu /*backend*/, int count, const Body& body) {
  share_among_threads(count, cells_worth_threads / 4, [&](std::int64_t batch) {
    body(static_cast<int>(batch), batch_lane{0, 1});
  });
}

/// Calls `term.finish(batch, sum)` with each sum.
template <std::invocable<int, batch_lane> Term>
void sum_batches(cpu backend, int count, const Term& term) {
  for_each_batch(backend, count, [&](int batch, batch_lane all) { term.finish(batch, term(batch, all)); });
}

/// Each lane says how much it has. `lister.open(batch, total)` then finds room for that, and each lane writes
/// after those before it.
template <std::invocable<int, batch_lane> Lister>
void list_batches(cpu backend, int count, const Lister& lister) {
  for_each_batch(backend, count, [&](int batch, batch_lane all) {
    lister.write(batch, all, lister.open(batch, lister(batch, all)), {});
  });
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

/// Asks for the `Count` values that lie eight cache lines beyond index k of each plane. A core does not keep up
/// with 19 streams by itself. g++ would drop the call of any function or lambda that only prefetches.
template <int Count, plain_data T, int Planes>
POLYLBM_INLINE void fetch_ahead(const vec<T*, Planes>& planes, int k) {
  POLYLBM_UNROLL
  for (int plane = 0; plane < Planes; ++plane) {
    POLYLBM_UNROLL
    for (std::size_t byte = 0; byte < Count * sizeof(T); byte += cache_line)
      __builtin_prefetch(reinterpret_cast<const char*>(planes[plane] + k) + 8 * cache_line + byte, 1);
  }
}

/// clang aligns the packs that it spills only if the function has another object of that alignment.
POLYLBM_INLINE void align_stack() {
  [[maybe_unused]] alignas(cache_line) char anchor;
  asm volatile("" : "=m"(anchor));
}

/// Calls `body(lane)` in SIMD lanes. The calls must not depend on each other.
template <std::invocable<int> Body>
POLYLBM_CELL_CODE void for_each_lane(int count, const Body& body) {
  POLYLBM_SIMD
  for (int lane = 0; lane < count; ++lane) body(lane);
}

/// Calls `body(k, start + k * stride)`, in SIMD lanes if the indices are consecutive.
template <std::invocable<int, int> Body>
void for_each_strided(int start, int stride, int count, const Body& body) {
  if (stride == 1) return for_each_lane(count, [&](int k) { body(k, start + k); });
  for (int k = 0; k < count; ++k) body(k, start + k * stride);
}

template <plain_data T>
void copy_strided(const T* from, std::ptrdiff_t from_stride, T* to, std::ptrdiff_t to_stride, int count) {
  if (from_stride == 1 && to_stride == 1) return for_each_lane(count, [&](int k) { to[k] = from[k]; });
  for (int k = 0; k < count; ++k) to[k * to_stride] = from[k * from_stride];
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

}  // namespace polylbm::detail
