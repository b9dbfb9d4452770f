#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/cpu/loops.hpp>
#include <polylbm/backend/cpu/memory.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/plain_data.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace polylbm::detail {

/// Owns uninitialised bytes in the backend's memory, and counts them for the solver that the backend belongs
/// to.
template <backend Backend>
class allocation {
 public:
  allocation() = default;

  POLYLBM_OUT_OF_LINE allocation(Backend backend, std::size_t bytes)
      : backend_(backend), data_(bytes == 0 ? nullptr : allocate(backend, bytes)), bytes_(bytes) {
    if (backend_.bytes_held) *backend_.bytes_held += bytes_;
  }

  allocation(allocation&& other) noexcept
      : backend_(other.backend_),
        data_(std::exchange(other.data_, nullptr)),
        bytes_(std::exchange(other.bytes_, 0)) {}

  POLYLBM_OUT_OF_LINE allocation& operator=(allocation&& other) noexcept {
    allocation taken(std::move(other));
    std::swap(backend_, taken.backend_);
    std::swap(data_, taken.data_);
    std::swap(bytes_, taken.bytes_);
    return *this;
  }

  POLYLBM_OUT_OF_LINE ~allocation() {
    if (data_ == nullptr) return;
    deallocate(backend_, data_);
    if (backend_.bytes_held) *backend_.bytes_held -= bytes_;
  }

  [[nodiscard]] Backend backend() const { return backend_; }
  [[nodiscard]] void* data() const { return data_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  Backend backend_{};
  void* data_ = nullptr;
  std::size_t bytes_ = 0;
};

/// Owns an uninitialised array in the backend's memory.
template <plain_data T, backend Backend>
class buffer {
 public:
  buffer() = default;
  buffer(Backend backend, std::size_t size) : memory_(backend, size * sizeof(T)) {}

  buffer(Backend backend, std::span<const T> host) : buffer(backend, host.size()) {
    if (!host.empty()) copy(backend, data(), host.data(), host.size_bytes());
  }

  /// The same without a wait. Only work that is queued on this backend may use it.
  static buffer queued_from(Backend backend, const std::vector<T>& host) {
    buffer made(backend, host.size());
    if (!host.empty()) send(backend, made.data(), host.data(), host.size() * sizeof(T));
    return made;
  }

  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.data()); }
  [[nodiscard]] std::size_t size() const { return memory_.bytes() / sizeof(T); }

  void download(std::span<T> host, std::size_t offset = 0) const {
    if (!host.empty()) copy(memory_.backend(), host.data(), data() + offset, host.size_bytes());
  }

  /// Waits for one value.
  [[nodiscard]] T read(std::size_t index = 0) const {
    T value{};
    download({&value, 1}, index);
    return value;
  }

  /// Keeps the memory if it holds that many values. Otherwise the old values are lost.
  void make_room(Backend backend, std::size_t count) {
    if (count > size()) *this = buffer(backend, count);
  }

 private:
  allocation<Backend> memory_;
};

template <plain_data T>
struct fill_values {
  T* values;
  T value;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const { values[index] = value; }
};

/// Only queues the work.
template <backend Backend, plain_data T>
void queue_fill(Backend backend, T* values, std::int64_t count, const std::type_identity_t<T>& value) {
  for_each_index(backend, count, fill_values<T>{values, value});
}

}  // namespace polylbm::detail
