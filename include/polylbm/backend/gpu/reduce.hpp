#pragma once

#include <polylbm/backend/gpu/launch.hpp>
#include <polylbm/backend/gpu/memory.hpp>

#include <cub/block/block_reduce.cuh>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <numeric>

namespace polylbm::detail {

/// Enough blocks to keep an H100's memory busy, and few enough for the host to add up their results at once.
inline constexpr unsigned reduction_blocks = 4096;

template <plain_data T, plain_data Term, plain_data Combine>
__global__ void __launch_bounds__(block_size)
    reduce_kernel(thread_layout layout, const __grid_constant__ Term term, Combine combine, T partial,
                  T* results) {
  using block_reduce = cub::BlockReduce<T, block_size>;
  __shared__ typename block_reduce::TempStorage scratch;
  for (unsigned thread = blockIdx.x * block_size + threadIdx.x; thread < layout.threads();
       thread += gridDim.x * block_size) {
    const cell at = layout.cell_of(thread);
    if (layout.has(at)) partial = combine(partial, term(at));
  }
  partial = block_reduce(scratch).Reduce(partial, combine);
  if (threadIdx.x == 0) results[blockIdx.x] = partial;
}

/// Pinned host memory that kernels write their results to. It is kept, as allocating it takes longer than a
/// sum.
inline void* result_memory(std::size_t bytes) {
  thread_local pinned_memory memory;
  thread_local std::size_t capacity = 0;
  if (bytes > capacity) {
    memory = pin(bytes);
    capacity = bytes;
  }
  return memory.get();
}

template <plain_data T, std::invocable<cell> Term, std::invocable<T, T> Combine>
T reduce(gpu backend, const box& region, const T& identity, const Term& term, Combine combine) {
  require_no_capture(backend);
  T total = identity;
  for_each_launch(region, [&](const thread_layout& layout) {
    const unsigned blocks = std::min(reduction_blocks, blocks_for(layout.threads()));
    T* const results = static_cast<T*>(result_memory(blocks * sizeof(T)));
    launch(backend, reduce_kernel<T, Term, Combine>, blocks, layout, term, combine, identity, results);
    wait(backend);
    total = std::accumulate(results, results + blocks, total, combine);
  });
  return total;
}

}  // namespace polylbm::detail
