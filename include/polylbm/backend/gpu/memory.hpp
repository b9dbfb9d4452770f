#pragma once

#include <polylbm/backend/gpu/device.hpp>
#include <polylbm/backend/thread_layout.hpp>
#include <polylbm/core/errors.hpp>

#include <cstddef>
#include <memory>
#include <string_view>

namespace polylbm::detail {

inline cudaMemoryType memory_type(const void* memory) {
  cudaPointerAttributes attributes{};
  check_cuda(cudaPointerGetAttributes(&attributes, memory), "look up a pointer");
  if (attributes.type == cudaMemoryTypeDevice && attributes.devicePointer == nullptr)
    fail("an array lies on GPU ", attributes.device, ", which the current one cannot reach");
  return attributes.type;
}

inline bool reaches(gpu /*backend*/, const void* memory) {
  const cudaMemoryType type = memory_type(memory);
  return type == cudaMemoryTypeDevice || type == cudaMemoryTypeManaged;
}

inline void require_addressed(gpu /*backend*/, std::string_view name, const void* memory) {
  if (memory == nullptr || memory_type(memory) == cudaMemoryTypeUnregistered)
    fail("the GPU cannot reach the ", name, "; it must lie in device, managed or pinned memory");
}

inline void* allocate(gpu backend, std::size_t bytes) {
  require_no_capture(backend);
  void* memory = nullptr;
  const cudaError_t status = cudaMalloc(&memory, bytes);
  if (status == cudaErrorMemoryAllocation) {
    discard(status);
    std::size_t free = 0;
    std::size_t total = 0;
    cudaMemGetInfo(&free, &total);
    fail<out_of_memory>("cannot allocate ", bytes, " bytes of GPU memory; ", free, " of ", total, " are free");
  }
  check_cuda(status, "allocate memory");
  return memory;
}

/// `cudaFree` waits for the kernels that still use memory from `cudaMalloc`.
inline void deallocate(gpu /*backend*/, void* memory) noexcept { discard(cudaFree(memory)); }

inline void queue_copy(gpu backend, void* to, const void* from, std::size_t bytes) {
  check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, backend.stream()), "copy memory");
}

inline void copy(gpu backend, void* to, const void* from, std::size_t bytes) {
  require_no_capture(backend);
  queue_copy(backend, to, from, bytes);
  wait(backend);
}

/// CUDA stages ordinary host memory before it returns.
inline void send(gpu backend, void* to, const void* from, std::size_t bytes) {
  require_no_capture(backend);
  queue_copy(backend, to, from, bytes);
}

struct unpin {
  void operator()(std::byte* memory) const noexcept { discard(cudaFreeHost(memory)); }
};
using pinned_memory = std::unique_ptr<std::byte, unpin>;

inline pinned_memory pin(std::size_t bytes) {
  void* memory = nullptr;
  check_cuda(cudaHostAlloc(&memory, bytes, cudaHostAllocPortable | cudaHostAllocMapped), "pin host memory");
  return pinned_memory(static_cast<std::byte*>(memory));
}

inline int row_pitch(gpu /*backend*/, int cells) { return padded_to_warps(cells); }

/// Its cache hashes addresses, and a skew of a few lines costs 1 %.
constexpr int plane_skew(gpu /*backend*/) { return 0; }

}  // namespace polylbm::detail
