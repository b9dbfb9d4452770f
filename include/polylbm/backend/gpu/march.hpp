#pragma once

#include <polylbm/backend/gpu/device.hpp>
#include <polylbm/backend/gpu/launch.hpp>
#include <polylbm/backend/march.hpp>

#include <cstddef>

namespace polylbm::detail {

/// With two buffers in turn, one barrier for each layer suffices.
template <marching Body>
__global__ void __launch_bounds__(Body::threads, Body::resident)
    march_kernel(march_plan plan, int buffers, const __grid_constant__ Body body) {
  await_earlier_kernels();
  extern __shared__ __align__(16) std::byte march_memory[];
  const march_stretch stretch = plan.of_block(static_cast<int>(blockIdx.x));
  auto& inbox = *reinterpret_cast<typename Body::inbox*>(march_memory);
  auto* const turns = reinterpret_cast<typename Body::shared_buffer*>(march_memory + sizeof inbox);
  typename Body::thread_state state = body.start(stretch, static_cast<int>(threadIdx.x), inbox);
#pragma unroll 1
  for (int layer = stretch.first - 1; layer <= stretch.end; ++layer) {
    auto& buffer = turns[layer & (buffers - 1)];
    body.send(state, layer, buffer, inbox);
    __syncthreads();
    body.receive(state, layer, buffer);
    if (buffers == 1) __syncthreads();
  }
}

/// What a device can give a march.
struct march_room {
  int buffers;
  int bytes;
  int blocks_at_once;
};

inline march_room make_march_room(const void* kernel, int device, int threads, int inbox_bytes,
                                  int buffer_bytes) {
  const auto attribute = [&](cudaDeviceAttr which) {
    int value = 0;
    check_cuda(cudaDeviceGetAttribute(&value, which, device), "look up the device");
    return value;
  };
  const int buffers =
      inbox_bytes + 2 * buffer_bytes <= attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) ? 2 : 1;
  const int bytes = inbox_bytes + buffers * buffer_bytes;
  check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes),
             "give a kernel its shared memory");
  int resident = 0;
  check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, threads, bytes),
             "look up a kernel");
  return {buffers, bytes, resident * attribute(cudaDevAttrMultiProcessorCount)};
}

template <marching Body>
void march(gpu backend, const Body& body) {
  const auto* const kernel = reinterpret_cast<const void*>(march_kernel<Body>);
  // Asked at each launch, since a reset of the device takes the kernel's shared memory back.
  const march_room room = make_march_room(kernel, current_device(), Body::threads, sizeof(typename Body::inbox),
                                          sizeof(typename Body::shared_buffer));
  const march_plan plan =
      march_plan::fastest(body.columns(), body.first_layer(), body.end_layer(), room.blocks_at_once);
  launch_with(backend,
              {static_cast<unsigned>(plan.blocks()), Body::threads, room.bytes, can_start_early(kernel)},
              march_kernel<Body>, plan, room.buffers, body);
}

}  // namespace polylbm::detail
