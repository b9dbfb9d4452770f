#pragma once

#include <polylbm/core/config.hpp>

#include <concepts>
#include <cstddef>

// A backend is a small value. Its primitives are overloads in `detail`, found through the base class:
//
//   allocate, deallocate   raw memory
//   copy                   between host and backend memory, either way; done when it returns
//   send                   from the host's ordinary memory, which is free again when it returns
//   wait                   until all queued work is done
//   reaches                whether kernels can use the caller's pointer
//   require_addressed      refuses a pointer that they cannot use, even slowly
//   take_device            makes a device of the node the current one
//   queue_id               tells apart the streams that the work goes to
//   capture_id             the graph capture that the work goes to, or 0
//   row_pitch              how many values a stored row of cells should take
//   plane_skew             how many bytes off a multiple of 4 KiB planes should lie
//   for_each_cell          independent calls over a box
//   sweep_cells            the same for a hot, straight-line body, which the CPU vectorises
//   sweep_grid             the same for a body that reads its neighbours in a periodic box
//   march                  on the GPU only: blocks that take columns of cells layer by layer
//   for_each_index         independent calls over a range
//   for_each_turn          the same for calls that `add_in_turn` to shared reals; the CPU keeps their order
//   for_each_batch         independent batches, whose items a GPU shares among the lanes of a block
//   sum_batches            the same, with a sum over the lanes of each
//   list_batches           the same, where the lanes of each write a list together, in their order
//   reduce                 combines a term of each cell, in an order that repeats
//   count_selected         counts the cells that have a value, and then `write_selected` lists those values
//   sort_by_key            a stable sort of numbers by small keys
//   sum_segments           a sum for each of several stretches of a list
//
// The last three leave their results and their counts in the backend's memory, and do not wait.

namespace polylbm {
namespace detail {

struct backend_base {
  std::size_t* bytes_held = nullptr;  ///< where buffers count their memory, in the copy that a solver keeps
};

/// One of those who share a batch.
struct batch_lane {
  int lane;
  int lanes;
};

/// What a batch reads again and again. A CPU's stores cannot alias a copy, and a GPU has no registers for one.
#ifdef __CUDA_ARCH__
template <class T>
using at_hand = const T&;
#else
template <class T>
using at_hand = const T;
#endif

/// A batch fills a GPU's block if it has this many items.
inline constexpr int batch_size = 128;

struct plus {
  template <class T>
  POLYLBM_HOST_DEVICE constexpr T operator()(const T& left, const T& right) const {
    return left + right;
  }
};

struct greater_of {
  POLYLBM_HOST_DEVICE double operator()(double left, double right) const { return left < right ? right : left; }
};

}  // namespace detail

/// Defined when nvcc compiles the file.
class gpu;

/// Where a field lives and its kernels run: `cpu` or `gpu`.
template <class B>
concept backend = requires { sizeof(B); } && std::derived_from<B, detail::backend_base>;

namespace detail {

/// The same backend, with its buffers counted in `bytes_held`, or not at all if that is null.
template <backend B>
B counted_in(B backend, std::size_t* bytes_held) {
  backend.bytes_held = bytes_held;
  return backend;
}

/// Whether queued work can be captured in a graph and replayed.
template <class B>
inline constexpr bool replayable = std::same_as<B, gpu>;

/// A side branch of a capture, which cannot end between `open` and `join`.
template <backend B>
struct capture_fork {
  void open(B /*backend*/) {}
  void join(B /*backend*/) {}
};

/// Brings stretches of a buffer within reach of MPI and back. Host memory is there already.
template <backend B>
class relay {
 public:
  relay() = default;
  /// If `direct`, MPI takes the backend's own memory.
  relay(B /*backend*/, std::byte* memory, std::size_t /*bytes*/, bool /*direct*/) : memory_(memory) {}

  /// After the work queued so far, and beside any that is queued later.
  void to_host(std::size_t /*first*/, std::size_t /*bytes*/) {}
  /// Waits for that, and returns the buffer as MPI sees it.
  [[nodiscard]] std::byte* arrived() const { return memory_; }
  /// Before the work queued from now on.
  void from_host(std::size_t /*first*/, std::size_t /*bytes*/) {}

 private:
  std::byte* memory_ = nullptr;
};

}  // namespace detail
}  // namespace polylbm
