#pragma once

#include "row.hpp"

#include <polylbm/polylbm.hpp>

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>

namespace bench {

#ifdef __CUDACC__

using backend = polylbm::gpu;
inline constexpr int side = 256;
inline constexpr int repeats = 40;  // in one timing
inline constexpr int turns = 7;

/// The ceiling: a device copy, which reads and writes `bytes`.
class memory_traffic {
 public:
  explicit memory_traffic(std::size_t bytes) : from_(backend{}, bytes), to_(backend{}, bytes) {
    polylbm::detail::check_cuda(cudaMemset(from_.data(), 0x5a, bytes), "fill memory");
  }

  void move() {
    polylbm::detail::check_cuda(cudaMemcpyAsync(to_.data(), from_.data(), to_.size(), cudaMemcpyDeviceToDevice),
                                "copy memory");
  }

 private:
  polylbm::detail::buffer<std::byte, backend> from_;
  polylbm::detail::buffer<std::byte, backend> to_;
};

/// A stream of its own, since the default one cannot be captured.
class own_queue {
 public:
  own_queue() {
    cudaStream_t stream = nullptr;
    polylbm::detail::check_cuda(cudaStreamCreate(&stream), "create a stream");
    stream_.reset(stream, cudaStreamDestroy);
  }

  [[nodiscard]] backend get() const { return backend{stream_.get()}; }

  [[nodiscard]] std::function<void()> recorded(const std::function<void()>& work) const {
    using polylbm::detail::check_cuda;
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t runnable = nullptr;
    check_cuda(cudaStreamBeginCapture(stream_.get(), cudaStreamCaptureModeGlobal), "begin a capture");
    work();
    check_cuda(cudaStreamEndCapture(stream_.get(), &graph), "end a capture");
    check_cuda(cudaGraphInstantiate(&runnable, graph), "instantiate a graph");
    cudaGraphDestroy(graph);
    return [kept = std::shared_ptr<CUgraphExec_st>(runnable, cudaGraphExecDestroy), stream = stream_] {
      check_cuda(cudaGraphLaunch(kept.get(), stream.get()), "launch a graph");
    };
  }

 private:
  std::shared_ptr<CUstream_st> stream_;
};

#else

using backend = polylbm::cpu;
inline constexpr int side = 128;
inline constexpr int repeats = 2;
inline constexpr int turns = 25;

/// The CPU runs its work at once, and records nothing.
struct own_queue {
  // NOLINTBEGIN(readability-convert-member-functions-to-static): they stand for the GPU's
  [[nodiscard]] backend get() const { return {}; }
  [[nodiscard]] std::function<void()> recorded(const std::function<void()>& work) const { return work; }
  // NOLINTEND(readability-convert-member-functions-to-static)
};

/// The ceiling: all threads update `bytes` in place, so they read and write that much.
class memory_traffic {
 public:
  explicit memory_traffic(std::size_t bytes) : values_(backend{}, bytes / sizeof(float)) {
    update([](float /*old*/) { return 1.0F; });
  }

  void move() {
    update([](float old) { return old + 1; });
  }

 private:
  template <std::invocable<float> Change>
  void update(Change change) {
    float* const values = values_.data();
    const std::size_t size = values_.size();
#pragma omp parallel for simd schedule(static)
    for (std::size_t k = 0; k < size; ++k) values[k] = change(values[k]);
  }

  polylbm::detail::buffer<float, backend> values_;
};

#endif

template <std::invocable Work>
double seconds_for(backend where, const Work& work) {
  polylbm::detail::wait(where);
  const auto start = std::chrono::steady_clock::now();
  for (int k = 0; k < repeats; ++k) work();
  polylbm::detail::wait(where);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / repeats;
}

/// Times the work and the ceiling in turns, and keeps the best of each: other load on the machine only slows
/// them. `passes` is how often the work must move a cell's `values`: twice in a step, once in a sum.
template <class Solver, std::invocable Work>
measurement measure(const Solver& solver, int values, int passes, const Work& work) {
  using stored = polylbm::detail::storage_t<typename Solver::precision_type>;
  const std::int64_t cells = solver.bounds().volume();
  const std::size_t bytes = cells * values * sizeof(stored);
  memory_traffic traffic(bytes);
  double best_work = std::numeric_limits<double>::infinity();
  double best_traffic = best_work;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(8);
  for (int turn = 0; turn < turns && std::chrono::steady_clock::now() < deadline; ++turn) {
    best_traffic = std::min(best_traffic, seconds_for(backend{}, [&] { traffic.move(); }));
    best_work = std::min(best_work, seconds_for(solver.backend(), work));
  }
  solver.check();
  return {.backend = std::string(backend::name),
          .cells = cells,
          .seconds = best_work,
          .bytes_moved = passes * static_cast<double>(bytes),
          .memory_rate = 2 * static_cast<double>(bytes) / best_traffic,
          .bytes_held = static_cast<double>(solver.bytes())};
}

template <polylbm::detail::any_fluid Fluid, std::invocable Work>
measurement measure(const Fluid& fluid, int passes, const Work& work) {
  return measure(fluid, polylbm::directions<typename Fluid::stencil_type>, passes, work);
}

}  // namespace bench
