#include <support/backend.hpp>
#include <support/catch.hpp>
#include <support/charged_colloids.hpp>
#include <support/each_variant.hpp>

#include <polylbm/fft.hpp>
#include <polylbm/polylbm.hpp>

#include <cuda_runtime.h>

#include <algorithm>
#include <new>
#include <vector>

namespace test {
namespace {

TEST_CASE("gpu/it agrees with the CPU within rounding") {
  const auto check = [](const variant& kind) {
    const std::vector<array> on_gpu = busy_run(kind);
    const std::vector<array> on_cpu = busy_run(
        variants({kind.stencil, kind.precision, kind.collision, kind.thermal, "cpu", kind.storage}).at(0));
    for (std::size_t k = 0; k < on_cpu.size(); ++k) CHECK(distance(on_gpu[k], on_cpu[k]) <= kind.rounding());
  };
  for_each_variant(check);
  for_each_thermal_variant(check);
}

TEST_CASE("gpu/its ions agree with the CPU's within rounding") {
  for_each_electrolyte([](const ion_variant& kind) {
    const ion_variant twin = ion_variants({kind.links, kind.precision, kind.scheme, kind.poisson, "cpu"}).at(0);
    const auto check = [&](const auto& run, double tolerance) {
      const std::vector<array> on_gpu = run(kind);
      const std::vector<array> on_cpu = run(twin);
      for (std::size_t k = 0; k < on_cpu.size(); ++k) CHECK(distance(on_gpu[k], on_cpu[k]) <= tolerance);
    };
    check(busy_ion_run, kind.rounding());
    // These solve for the potential as the runs on several ranks do, and so have their tolerance.
    const double tolerance = kind.single() ? 5 * kind.rounding() : 1e-9;
    check([](const ion_variant& own) { return charged_colloids(own).furnish().shear().advance(4).observed(); },
          tolerance);
    check([](const ion_variant& own) { return salt_channel(own).furnish().advance(4).observed(); }, tolerance);
  });
}

TEST_CASE("gpu/all work goes to the caller's stream") {
  // Work on the default stream would fail, because it would have to wait for a stream that is being captured.
  cudaStream_t own = nullptr;
  cudaStream_t captured = nullptr;
  REQUIRE(cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking) == cudaSuccess);
  REQUIRE(cudaStreamCreate(&captured) == cudaSuccess);
  const auto make_ions = [](plbm::gpu where) {
    plbm::electrolyte<plbm::d3q7, float, plbm::central, plbm::fft_poisson, plbm::gpu> ions(
        {.cells = {40, 30}, .kT = 0.01, .permittivity = 1e3, .external_field = {1e-3, 0}}, where);
    ions.add_species({.name = "ion", .diffusion = 0.1, .valency = 1, .density = 1});
    return ions;
  };
  const auto solve = [](auto& ions) {
    plbm::fluid<plbm::d2q9, float, plbm::trt, plbm::gpu> fluid({.cells = {40, 30}, .viscosity = 0.1},
                                                               ions.backend());
    fluid.fill(plbm::queued_force, {1e-3, 0});
    fluid.add_wall(plbm::sphere{.radius = 6}, {0, 0.01});
    plbm::step(fluid, ions, 20);
    return fluid.get(plbm::velocity);
  };
  {
    auto on_own_stream = make_ions(plbm::gpu{own});  // cuFFT plans on the default stream
    auto on_default_stream = make_ions(plbm::gpu{});
    REQUIRE(cudaStreamBeginCapture(captured, cudaStreamCaptureModeRelaxed) == cudaSuccess);
    const array velocity = solve(on_own_stream);
    cudaGraph_t graph = nullptr;
    CHECK(cudaStreamEndCapture(captured, &graph) == cudaSuccess);
    CHECK(distance(velocity, solve(on_default_stream)) == 0);
    cudaGraphDestroy(graph);
  }
  cudaStreamDestroy(captured);
  cudaStreamDestroy(own);
}

TEST_CASE("gpu/a halo is packed into pinned memory and in a graph, and never into plain host memory") {
  const owned<float, 1> field(plbm::box(plbm::extents{2, 2, 2}), plbm::layout::flat, 1);
  plbm::fill(backend{}, field.view, 3.0);
  std::vector<float> plain(4);
  check_refused(
      [&] {
        plbm::kernel::pack(backend{}, field.view, {1, 0, 0}, plain);
      },
      {"cannot reach the buffer", "pinned"});

  float* pinned = nullptr;
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  REQUIRE(cudaMallocHost(&pinned, 4 * sizeof(float)) == cudaSuccess);
  REQUIRE(cudaStreamCreate(&stream) == cudaSuccess);
  REQUIRE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
  plbm::kernel::pack(plbm::gpu{stream}, field.view, {1, 0, 0}, {pinned, 4 * sizeof(float)});
  REQUIRE(cudaStreamEndCapture(stream, &graph) == cudaSuccess);
  REQUIRE(cudaGraphInstantiate(&runnable, graph) == cudaSuccess);
  std::fill_n(pinned, 4, 0.0F);
  CHECK(cudaGraphLaunch(runnable, stream) == cudaSuccess);
  CHECK(cudaStreamSynchronize(stream) == cudaSuccess);
  CHECK(std::count(pinned, pinned + 4, 3.0F) == 4);
  cudaGraphExecDestroy(runnable);
  cudaGraphDestroy(graph);
  cudaStreamDestroy(stream);
  cudaFreeHost(pinned);
}

TEST_CASE("gpu/a failed CUDA call is a clear error") {
  cudaStream_t stream = nullptr;
  REQUIRE(cudaStreamCreate(&stream) == cudaSuccess);
  const plbm::field<float, 1, plbm::gpu> values(
      plbm::extents{4});  // the default stream cannot run beside a capture
  REQUIRE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed) == cudaSuccess);
  check_refused<std::runtime_error>([&] { (void)values.sum(); },
                                    {"CUDA could not", "cudaErrorStreamCaptureImplicit"});
  cudaGraph_t graph = nullptr;
  cudaStreamEndCapture(stream, &graph);
  cudaGetLastError();
  CHECK(values.sum() == 0);
  cudaStreamDestroy(stream);
}

TEST_CASE("gpu/huge: a fluid of more than 2^32 values") {
  const variant kind = variants({"d3q19", "float", "trt"}).at(0);
  const auto disturb = [&](plbm::extents cells) {
    const auto fluid = kind.make(awkward_setup(kind, cells));
    const plbm::cell corner = fluid->bounds().upper;
    const plbm::box last{corner - plbm::cell{8, 8, 8}, corner};
    fluid->set(plbm::velocity, last, kind.random_vectors(last.volume(), 0.05, 1));
    const plbm::wall ball =
        fluid->add_wall(plbm::sphere{.center = {-1, -1, -1}, .radius = 2.5}, plbm::vector3{0.01, 0, 0});
    fluid->step(3);
    fluid->check();
    const double fluid_cells = static_cast<double>(fluid->bounds().volume()) - fluid->sum(plbm::is_wall)[0];
    return std::vector<array>{fluid->get(plbm::populations, last),
                              fluid->get(plbm::populations, {{0, 0, 0}, {4, 4, 4}}), fluid->force_on(ball),
                              fluid->sum(plbm::density) / fluid_cells};
  };
  const auto huge = disturb({613, 612, 611});
  const auto small = disturb({24, 24, 24});
  CHECK(distance(huge[0], small[0]) == 0);
  CHECK(distance(huge[1], small[1]) == 0);
  CHECK(distance(huge[2], small[2]) <= 1e-13);
  CHECK(distance(huge[3][0], 1.3) <= 1e-8);
}

TEST_CASE("gpu/huge: a field of more than 2^32 cells") {
  plbm::field<float, 1, plbm::gpu> values(plbm::extents{1700, 1601, 1603});
  const plbm::cell last = values.cells().upper - plbm::cell{1, 1, 1};
  values.fill(1);
  values.add(last, 2);
  CHECK(values.get(last) == 3);
  CHECK(values.sum() == static_cast<double>(values.cells().volume() + 2));
}

}  // namespace
}  // namespace test
