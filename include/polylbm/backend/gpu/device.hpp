#pragma once

#ifndef __CUDACC__
#error "polylbm's GPU backend needs a CUDA compiler: build this file with nvcc"
#endif

#include <polylbm/backend/backend.hpp>
#include <polylbm/core/errors.hpp>

#include <cuda_runtime.h>

#include <cstdint>
#include <stdexcept>
#include <string_view>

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

/// Leaves no error for the caller's next check.
inline void discard(cudaError_t status) noexcept {
  if (status != cudaSuccess) cudaGetLastError();
}

inline void check_cuda(cudaError_t status, std::string_view action) {
  if (status == cudaSuccess) return;
  discard(status);
  const bool absent = status == cudaErrorNoDevice || status == cudaErrorInsufficientDriver;
  fail<std::runtime_error>(absent ? "no usable GPU: " : "", "CUDA could not ", action, ": ",
                           cudaGetErrorString(status), " (", cudaGetErrorName(status), ")");
}

inline std::uintptr_t queue_id(gpu backend) { return reinterpret_cast<std::uintptr_t>(backend.stream()); }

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

inline void wait(gpu backend) {
  require_no_capture(backend);
  check_cuda(cudaStreamSynchronize(backend.stream()), "finish the queued work");
}

inline int current_device() {
  int device = 0;
  check_cuda(cudaGetDevice(&device), "find the current device");
  return device;
}

inline void take_device(gpu /*backend*/, int turn) {
  int devices = 0;
  check_cuda(cudaGetDeviceCount(&devices), "count the devices");
  check_cuda(cudaSetDevice(turn % devices), "choose a device");
}

}  // namespace detail
}  // namespace polylbm
