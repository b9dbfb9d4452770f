#pragma once

#ifndef __CUDACC__
#error "polylbm/backend/gpu.hpp needs a CUDA compiler: build this file with nvcc"
#endif

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/buffer.hpp>
#include <polylbm/backend/thread_layout.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/errors.hpp>

#include <cuda_runtime.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <cub/block/block_reduce.cuh>
#include <cub/device/device_select.cuh>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace polylbm {

/// Memory and kernels on the current CUDA device. All work is queued on `stream`, which the caller owns.
class gpu : public detail::backend_base {
 public:
  static constexpr std::string_view name = "gpu";

  gpu() = default;
  explicit gpu(cudaStream_t stream) : stream_(stream) {}

  [[nodiscard]] cudaStream_t stream() const { return stream_; }
  friend bool operator==(gpu left, gpu right) { return left.stream_ == right.stream_; }

 private:
  cudaStream_t stream_ = nullptr;
};

namespace detail {

inline void check_cuda(cudaError_t status, std::string_view action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // it is reported here; do not leave it for the caller's next check
  const bool absent = status == cudaErrorNoDevice || status == cudaErrorInsufficientDriver;
  fail<std::runtime_error>(absent ? "no usable GPU: " : "", "CUDA could not ", action, ": ",
                           cudaGetErrorString(status), " (", cudaGetErrorName(status), ")");
}

inline std::uint64_t capture_id(gpu backend) {
  auto status = cudaStreamCaptureStatusNone;
  unsigned long long id = 0;
  check_cuda(cudaStreamGetCaptureInfo(backend.stream(), &status, &id), "query the stream");
  return status == cudaStreamCaptureStatusNone ? 0 : id;
}

/// Refuses before CUDA does, which would ruin the caller's capture.
inline void require_no_capture(gpu backend) {
  if (capture_id(backend) == 0) return;
  fail<std::logic_error>(
      "this call allocates or waits, so a graph cannot capture it; a first step or coupling does so too, so "
      "run one before the capture");
}

inline cudaMemoryType memory_type(const void* memory) {
  cudaPointerAttributes attributes{};
  check_cuda(cudaPointerGetAttributes(&attributes, memory), "look up a pointer");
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
    cudaGetLastError();
    std::size_t free = 0;
    std::size_t total = 0;
    cudaMemGetInfo(&free, &total);
    fail<out_of_memory>("cannot allocate ", bytes, " bytes of GPU memory; ", free, " of ", total, " are free");
  }
  check_cuda(status, "allocate memory");
  return memory;
}

/// `cudaFree` waits for the kernels that still use the memory.
inline void deallocate(gpu /*backend*/, void* memory) noexcept { cudaFree(memory); }

inline void wait(gpu backend) {
  require_no_capture(backend);
  check_cuda(cudaStreamSynchronize(backend.stream()), "finish the queued work");
}

inline void queue_copy(gpu backend, void* to, const void* from, std::size_t bytes) {
  check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, backend.stream()), "copy memory");
}

inline void copy(gpu backend, void* to, const void* from, std::size_t bytes) {
  require_no_capture(backend);
  queue_copy(backend, to, from, bytes);
  wait(backend);
}

struct unpin {
  void operator()(std::byte* memory) const noexcept { cudaFreeHost(memory); }
};
using pinned_memory = std::unique_ptr<std::byte, unpin>;

inline pinned_memory pin(std::size_t bytes) {
  void* memory = nullptr;
  check_cuda(cudaHostAlloc(&memory, bytes, cudaHostAllocPortable | cudaHostAllocMapped), "pin host memory");
  return pinned_memory(static_cast<std::byte*>(memory));
}

inline void take_device(gpu /*backend*/, int turn) {
  int devices = 0;
  check_cuda(cudaGetDeviceCount(&devices), "count the devices");
  check_cuda(cudaSetDevice(turn % devices), "choose a device");
}

inline int row_pitch(gpu /*backend*/, int cells) { return padded_to_warps(cells); }

/// Its cache hashes addresses, and a skew of a few lines costs 1 %.
constexpr int plane_skew(gpu /*backend*/) { return 0; }

inline constexpr unsigned block_size = 128;

/// Enough blocks to keep an H100's memory busy, and few enough for the host to add up their results at once.
inline constexpr unsigned reduction_blocks = 4096;

constexpr unsigned blocks_for(std::int64_t threads) {
  return static_cast<unsigned>((threads + block_size - 1) / block_size);
}

template <unsigned Threads = block_size, class... Parameters, plain_data... Arguments>
void launch_with(gpu backend, bool early, void (*kernel)(Parameters...), unsigned blocks,
                 const Arguments&... arguments) {
  if (blocks == 0) return;
  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config{};
  config.gridDim = blocks;
  config.blockDim = Threads;
  config.stream = backend.stream();
  config.attrs = &overlap;
  config.numAttrs = early ? 1 : 0;
  check_cuda(cudaLaunchKernelEx(&config, kernel, arguments...), "launch a kernel");
}

template <unsigned Threads = block_size, class... Parameters, plain_data... Arguments>
void launch(gpu backend, void (*kernel)(Parameters...), unsigned blocks, const Arguments&... arguments) {
  launch_with<Threads>(backend, false, kernel, blocks, arguments...);
}

/// The first statement of a kernel that `launch_early` starts.
__device__ inline void await_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
  cudaGridDependencySynchronize();
#endif
}

/// Starts while the kernel before it ends, which saves a microsecond. Only code that was compiled for
/// Hopper or later can wait for that one, and graphs record it from CUDA 12.3 on.
template <auto Kernel, plain_data... Arguments>
void launch_early(gpu backend, unsigned blocks, const Arguments&... arguments) {
  static const bool waits = [] {
    cudaFuncAttributes attributes{};
    check_cuda(cudaFuncGetAttributes(&attributes, Kernel), "look up a kernel");
    return attributes.ptxVersion >= 90 && CUDART_VERSION >= 12030;
  }();
  launch_with(backend, waits, Kernel, blocks, arguments...);
}

template <plain_data Body>
__global__ void __launch_bounds__(block_size)
    index_kernel(std::int64_t count, const __grid_constant__ Body body) {
  await_earlier_kernels();
  const std::int64_t index = std::int64_t{blockIdx.x} * block_size + threadIdx.x;
  if (index < count) body(index);
}

template <plain_data Body>
__global__ void __launch_bounds__(block_size)
    cell_kernel(thread_layout layout, bool backwards, const __grid_constant__ Body body) {
  await_earlier_kernels();
  const unsigned block = backwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
  const cell at = layout.cell_of(block * block_size + threadIdx.x);
  if (layout.has(at)) body(at);
}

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

template <std::invocable<std::int64_t> Body>
void for_each_index(gpu backend, std::int64_t count, const Body& body) {
  launch_early<index_kernel<Body>>(backend, blocks_for(count), count, body);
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
  sweep_cells(backend, region, body);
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

/// A second stream beside a backend's.
class side_stream {
 public:
  side_stream() {
    cudaStream_t stream = nullptr;
    cudaEvent_t event = nullptr;
    check_cuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "create an event");
    event_.reset(event);
    check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
    stream_.reset(stream);
  }

  [[nodiscard]] gpu backend() const { return gpu{stream_.get()}; }
  void follow(gpu main) const { order(main, backend()); }
  void precede(gpu main) const { order(backend(), main); }

 private:
  void order(gpu first, gpu then) const {
    check_cuda(cudaEventRecord(event_.get(), first.stream()), "record an event");
    check_cuda(cudaStreamWaitEvent(then.stream(), event_.get()), "wait for an event");
  }

  std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)> stream_{nullptr, cudaStreamDestroy};
  std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)> event_{nullptr, cudaEventDestroy};
};

/// CUDA refuses to end a capture in which another stream's work has not been waited for.
template <>
class capture_fork<gpu> {
 public:
  void open(gpu backend) {
    if (!side_) side_.emplace();
    side_->follow(backend);
    for_each_index(side_->backend(), 1, idle{});
  }

  void join(gpu backend) { side_->precede(backend); }

  struct idle {
    POLYLBM_HOST_DEVICE void operator()(std::int64_t /*index*/) const {}
  };

 private:
  std::optional<side_stream> side_;
};

/// Copies through pinned memory, on a stream of its own, so that kernels run meanwhile.
template <>
class relay<gpu> {
 public:
  relay() = default;
  relay(gpu backend, std::byte* memory, std::size_t bytes, bool direct)
      : backend_(backend), memory_(memory), side_(std::in_place) {
    if (!direct) pinned_ = pin(bytes);
  }

  void to_host(std::size_t first, std::size_t bytes) {
    if (!side_) return;
    side_->follow(backend_);
    if (pinned_) queue_copy(side_->backend(), pinned_.get() + first, memory_ + first, bytes);
  }

  [[nodiscard]] std::byte* arrived() const {
    if (side_) wait(side_->backend());
    return pinned_ ? pinned_.get() : memory_;
  }

  void from_host(std::size_t first, std::size_t bytes) {
    if (!pinned_) return;
    queue_copy(side_->backend(), memory_ + first, pinned_.get() + first, bytes);
    side_->precede(backend_);
  }

 private:
  gpu backend_;
  std::byte* memory_ = nullptr;
  std::optional<side_stream> side_;
  pinned_memory pinned_;
};

struct has_value {
  template <plain_data T>
  POLYLBM_HOST_DEVICE bool operator()(const T& value) const {
    return static_cast<bool>(value);
  }
};

template <std::invocable<cell> Make>
struct value_of_thread {
  thread_layout layout;
  Make make;

  POLYLBM_HOST_DEVICE std::invoke_result_t<Make, cell> operator()(unsigned thread) const {
    const cell at = layout.cell_of(thread);
    return layout.has(at) ? make(at) : std::invoke_result_t<Make, cell>{};
  }
};

template <std::invocable<cell> Make>
struct count_values {
  Make make;

  POLYLBM_HOST_DEVICE int operator()(cell at) const { return has_value{}(make(at)) ? 1 : 0; }
};

template <std::invocable<cell> Make, plain_data T = std::invoke_result_t<Make, cell>>
std::vector<T> collect(gpu backend, const box& region, const Make& make) {
  std::vector<T> all;
  for_each_launch(region, [&](const thread_layout& layout) {
    const int count = reduce(backend, layout.region(), 0, count_values<Make>{make}, plus{});
    if (count == 0) return;
    const buffer<T, gpu> found(backend, count);
    const buffer<int, gpu> selected(backend, 1);
    const auto candidates = thrust::make_transform_iterator(thrust::counting_iterator<unsigned>(0),
                                                            value_of_thread<Make>{layout, make});
    std::size_t scratch_bytes = 0;
    const auto select = [&](void* scratch) {
      check_cuda(cub::DeviceSelect::If(scratch, scratch_bytes, candidates, found.data(), selected.data(),
                                       static_cast<int>(layout.threads()), has_value{}, backend.stream()),
                 "select cells");
    };
    select(nullptr);
    const buffer<std::byte, gpu> scratch(backend, scratch_bytes);
    select(scratch.data());
    all.resize(all.size() + count);
    found.download(std::span(all).last(count));
  });
  return all;
}

}  // namespace detail
}  // namespace polylbm
