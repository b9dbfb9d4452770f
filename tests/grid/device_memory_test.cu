#include <grid/runs.hpp>

#include <polylbm/backend/gpu.hpp>

#include <memory>
#include <vector>

namespace test {

/// Stands in for a CUDA-aware MPI. Like one, it copies on a stream that is ordered with no other.
class device_messenger final : public plbm::detail::messenger {
 public:
  int device_buffers = 0;

  [[nodiscard]] seat place() const override { return host_.place(); }
  void all_gather(const void* own, void* all, std::size_t bytes) override { host_.all_gather(own, all, bytes); }
  void broadcast(void* data, std::size_t bytes, int root) override { host_.broadcast(data, bytes, root); }
  void agree(plbm::detail::function_ref<void()> action) override { host_.agree(action); }
  void require_same(plbm::detail::text_parts call) override { host_.require_same(call); }
  void add_up(std::span<double> values) override { host_.add_up(values); }
  void post(const plbm::detail::mail& batch) override { host_.post(staged(batch)); }

  void all_to_all(const plbm::detail::mail& batch) override {
    host_.all_to_all(staged(batch));
    complete();
  }

  void complete() override {
    host_.complete();
    if (!in_.empty()) copy(lane_.backend(), target_, in_.data(), in_.size());
    in_.clear();
  }

 private:
  plbm::detail::mail staged(const plbm::detail::mail& batch) {
    const auto bytes_of = [&](auto list) {
      return list.empty() ? 0 : (list.back().first + list.back().count) * batch.element_bytes;
    };
    out_.resize(bytes_of(batch.sends));
    in_.resize(bytes_of(batch.receives));
    target_ = batch.in;
    if (!out_.empty()) copy(lane_.backend(), out_.data(), batch.out, out_.size());
    if (!out_.empty() && reaches(lane_.backend(), batch.out)) ++device_buffers;
    return {batch.element_bytes, out_.data(), batch.sends, in_.data(), batch.receives};
  }

  plbm::detail::mpi_messenger host_{all_ranks(), true};
  plbm::detail::side_stream lane_;
  std::vector<std::byte> out_;
  std::vector<std::byte> in_;
  std::byte* target_ = nullptr;
};

}  // namespace test

template <>
struct polylbm::detail::connector<std::shared_ptr<test::device_messenger>> {
  static auto connect(std::shared_ptr<test::device_messenger> given, const communicator_options&) {
    return given;
  }
};

namespace test {
namespace {

TEST_CASE("mpi/buffers go straight to an MPI that takes device memory") {
  const auto wire = std::make_shared<device_messenger>();
  const ion_variant kind = ion_variants({.precision = "float", .poisson = "fft_poisson"}).at(0);
  check_same(charged_mixture(kind.on(wire), {13, 11, 9}), charged_mixture(kind.on(everyone()), {13, 11, 9}), 0);
  CHECK(wire->device_buffers > 0);
}

TEST_CASE("mpi/a graph cannot capture a split fluid") {
  const plbm::detail::side_stream queue;
  plbm::fluid<plbm::d2q9, float, plbm::bgk, plbm::gpu> fluid({.cells = {16, 16}, .viscosity = 0.1},
                                                             queue.backend(), everyone());
  cudaGraph_t graph = nullptr;
  CHECK(cudaStreamBeginCapture(queue.backend().stream(), cudaStreamCaptureModeThreadLocal) == cudaSuccess);
  check_refused<std::logic_error>([&] { fluid.step(2); }, {"several ranks"});
  CHECK(cudaStreamEndCapture(queue.backend().stream(), &graph) == cudaSuccess);
  cudaGraphDestroy(graph);
  fluid.step(2);
  CHECK(distance(fluid.sum(plbm::density), 256) < 1e-6);
}

}  // namespace
}  // namespace test
