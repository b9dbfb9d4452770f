#pragma once

#include <polylbm/backend/gpu/launch.hpp>
#include <polylbm/backend/gpu/memory.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

namespace polylbm::detail {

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

}  // namespace polylbm::detail
