#pragma once

#include "row.hpp"

#include <polylbm/polylbm.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <numbers>
#include <string>
#include <vector>

namespace bench {

#ifdef __CUDACC__

using backend = polylbm::gpu;
inline constexpr int usual_side = 256;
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
inline constexpr int usual_side = 128;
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

inline int side() { return chosen_side > 0 ? chosen_side : usual_side; }
inline polylbm::extents cube() { return {side(), side(), side()}; }

/// It takes an eighth of the cube.
inline polylbm::sphere middle_sphere() {
  return {.center = {side() / 2.0, side() / 2.0, side() / 2.0},
          .radius = side() * std::cbrt(3 * 0.125 / (4 * std::numbers::pi))};
}

/// Sides are given as they are beside a cube of 256³, and shrink and grow with it.
inline polylbm::extents scaled(polylbm::extents cells) {
  const auto length = [](int usual) { return usual <= 4 ? usual : usual * side() / 256; };
  return {length(cells.x), length(cells.y), length(cells.z)};
}

template <std::invocable Work>
double seconds_for(backend where, const Work& work) {
  polylbm::detail::wait(where);
  const auto start = std::chrono::steady_clock::now();
  for (int k = 0; k < repeats; ++k) work();
  polylbm::detail::wait(where);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / repeats;
}

/// Calls the timers and the ceiling in turns. `passes` is how often the work must move a cell's `cell_bytes`:
/// twice in a step, once in a sum.
template <polylbm::detail::solver Solver>
std::vector<measurement> measure_in_turns(const Solver& solver, std::size_t cell_bytes, int passes,
                                          const std::vector<std::function<double()>>& timers) {
  const std::int64_t cells = solver.bounds().volume();
  const std::size_t bytes = cells * cell_bytes;
  // The ceiling leaves room for the largest box.
  const std::size_t ceiling_bytes = std::min<std::size_t>(bytes, std::size_t{5} << 29U);
  memory_traffic traffic(ceiling_bytes);
  std::vector<measurement> found(timers.size(), {.backend = std::string(backend::name),
                                                 .cells = cells,
                                                 .turns = {},
                                                 .bytes_moved = passes * static_cast<double>(bytes)});
  double best_traffic = std::numeric_limits<double>::infinity();
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(5 * timers.size());
  for (int turn = 0; turn < turns && std::chrono::steady_clock::now() < deadline; ++turn) {
    best_traffic = std::min(best_traffic, seconds_for(backend{}, [&] { traffic.move(); }));
    for (std::size_t k = 0; k < timers.size(); ++k) found[k].turns.push_back(timers[k]());
  }
  solver.check();
  for (measurement& each : found) {
    std::ranges::sort(each.turns);
    each.bytes_held = static_cast<double>(solver.bytes());
    each.memory_rate = 2 * static_cast<double>(ceiling_bytes) / best_traffic;
  }
  return found;
}

/// `where` is the solver's backend.
template <polylbm::detail::solver Solver>
measurement measure(const Solver& solver, std::size_t cell_bytes, int passes, const std::function<void()>& work,
                    backend where = {}) {
  return measure_in_turns(solver, cell_bytes, passes, {[&] { return seconds_for(where, work); }})[0];
}

}  // namespace bench
