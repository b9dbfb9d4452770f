#pragma once

#include <polylbm/backend/gpu/device.hpp>
#include <polylbm/backend/thread_layout.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/plain_data.hpp>

#include <concepts>
#include <cstdint>
#include <map>
#include <utility>

namespace polylbm::detail {

inline constexpr unsigned block_size = 128;

constexpr unsigned blocks_for(std::int64_t threads) {
  return static_cast<unsigned>((threads + block_size - 1) / block_size);
}

struct launch_shape {
  unsigned blocks;
  unsigned threads = block_size;
  int shared_bytes = 0;
  bool early = false;
};

template <class... Parameters, plain_data... Arguments>
void launch_with(gpu backend, const launch_shape& shape, void (*kernel)(Parameters...),
                 const Arguments&... arguments) {
  if (shape.blocks == 0) return;
  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config{};
  config.gridDim = shape.blocks;
  config.blockDim = shape.threads;
  config.dynamicSmemBytes = shape.shared_bytes;
  config.stream = backend.stream();
  config.attrs = &overlap;
  config.numAttrs = shape.early ? 1 : 0;
  check_cuda(cudaLaunchKernelEx(&config, kernel, arguments...), "launch a kernel");
}

template <unsigned Threads = block_size, class... Parameters, plain_data... Arguments>
void launch(gpu backend, void (*kernel)(Parameters...), unsigned blocks, const Arguments&... arguments) {
  launch_with(backend, {blocks, Threads}, kernel, arguments...);
}

/// The first statement of a kernel that `launch_early` starts.
__device__ inline void await_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
  cudaGridDependencySynchronize();
#endif
}

/// Only code that was compiled for Hopper or later can wait for the kernel before it. Devices may run different
/// code.
inline bool can_start_early(const void* kernel) {
  thread_local std::map<std::pair<int, const void*>, bool> known;
  const int device = current_device();
  if (const auto found = known.find({device, kernel}); found != known.end()) return found->second;
  cudaFuncAttributes attributes{};
  check_cuda(cudaFuncGetAttributes(&attributes, kernel), "look up a kernel");
  return known[{device, kernel}] = attributes.ptxVersion >= 90;
}

/// Starts while the kernel before it ends, which saves a microsecond.
template <auto Kernel, plain_data... Arguments>
void launch_early(gpu backend, unsigned blocks, const Arguments&... arguments) {
  launch_with(backend, {blocks, block_size, 0, can_start_early(reinterpret_cast<const void*>(Kernel))}, Kernel,
              arguments...);
}

/// An H100 starts a block every 1.2 ns, which is longer than a light body takes. So in a large launch each
/// block takes several turns.
constexpr unsigned turns_for(std::int64_t threads) { return threads > 1U << 22U ? 4 : 1; }

template <plain_data Body>
__global__ void __launch_bounds__(block_size)
    index_kernel(std::int64_t count, unsigned turns, const __grid_constant__ Body body) {
  await_earlier_kernels();
#pragma unroll 1
  for (unsigned turn = 0; turn < turns; ++turn) {
    const std::int64_t index = (std::int64_t{blockIdx.x} * turns + turn) * block_size + threadIdx.x;
    if (index < count) body(index);
  }
}

template <plain_data Body>
__global__ void __launch_bounds__(block_size)
    light_cell_kernel(thread_layout layout, unsigned turns, const __grid_constant__ Body body) {
  await_earlier_kernels();
#pragma unroll 1
  for (unsigned turn = 0; turn < turns; ++turn) {
    const cell at = layout.cell_of((blockIdx.x * turns + turn) * block_size + threadIdx.x);
    if (layout.has(at)) body(at);
  }
}

template <plain_data Body>
__global__ void __launch_bounds__(block_size)
    cell_kernel(thread_layout layout, bool backwards, const __grid_constant__ Body body) {
  await_earlier_kernels();
  const unsigned block = backwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
  const cell at = layout.cell_of(block * block_size + threadIdx.x);
  if (layout.has(at)) body(at);
}

template <std::invocable<std::int64_t> Body>
void for_each_index(gpu backend, std::int64_t count, const Body& body) {
  const unsigned turns = turns_for(count);
  launch_early<index_kernel<Body>>(backend, blocks_for((count + turns - 1) / turns), count, turns, body);
}

template <std::invocable<std::int64_t> Body>
void for_each_turn(gpu backend, std::int64_t count, const Body& body) {
  for_each_index(backend, count, body);
}

template <std::invocable<cell> Body>
void sweep_cells(gpu backend, const box& region, const Body& body, bool backwards = false) {
  for_each_launch(region, [&](const thread_layout& layout) {
    launch_early<cell_kernel<Body>>(backend, blocks_for(layout.threads()), layout, backwards, body);
  });
}

template <std::invocable<cell> Body>
void for_each_cell(gpu backend, const box& region, const Body& body) {
  for_each_launch(region, [&](const thread_layout& layout) {
    const unsigned turns = turns_for(layout.threads());
    launch_early<light_cell_kernel<Body>>(backend, blocks_for((layout.threads() + turns - 1) / turns), layout,
                                          turns, body);
  });
}

}  // namespace polylbm::detail
