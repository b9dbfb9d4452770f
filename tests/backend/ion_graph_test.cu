#include <support/backend.hpp>
#include <support/catch.hpp>
#include <support/graph.hpp>

#include <polylbm/fft.hpp>
#include <polylbm/polylbm.hpp>

#include <cuda_runtime.h>

#include <stdexcept>
#include <string_view>

namespace test {
namespace {

/// A charged body among three species, under oscillating shear, on a stream of its own.
template <class Poisson = plbm::fft_poisson, class Links = plbm::d3q27, class Scheme = plbm::central>
struct captured_ions : recording_stream {
  explicit captured_ions(bool is_busy) {
    ions.add_species({.name = "+", .diffusion = 0.05, .valency = 1, .density = 1, .noise = true});
    ions.add_species({.name = "-", .diffusion = 0.08, .valency = -1, .density = 1});
    ions.add_species({.name = "dye", .diffusion = 0.01, .density = 1, .noise = true});
    if (is_busy) {
      fluid.set_shear({}, plbm::oscillating_shear{.amplitude = 0.3, .period = 37});
      bodies.add({.shape = plbm::sphere{{0.2, 0.3, 0.4}, 2}, .charge = 5});
    }
    advance(1);
  }

  void advance(int steps) { plbm::step(fluid, bodies, ions, steps); }

  void check_equals(const captured_ions& other) const {
    CHECK(ions.steps() == other.ions.steps());
    CHECK(distance(fluid.get(plbm::velocity), other.fluid.get(plbm::velocity)) == 0);
    CHECK(distance(ions.get(plbm::potential), other.ions.get(plbm::potential)) == 0);
    for (const plbm::species each : ions.all_species())
      CHECK(distance(ions.get(plbm::density_of(each)), other.ions.get(plbm::density_of(each))) == 0);
  }

  plbm::fluid<plbm::d3q19, float, plbm::thermal<plbm::trt>, plbm::gpu> fluid{
      {.cells = {9, 8, 7}, .viscosity = 0.1, .kT = 1e-5}, plbm::gpu{stream}};
  plbm::suspension bodies{fluid};
  plbm::electrolyte<Links, float, Scheme, Poisson, plbm::gpu> ions{
      {.cells = fluid.cells(), .kT = 0.001, .permittivity = 1e4, .external_field = {1e-4, 0, 0}},
      plbm::gpu{stream}};
};

using captured_to_second_order =
    captured_ions<plbm::fft_poisson, plbm::d3q7, plbm::second_order<plbm::central>>;

TEMPLATE_TEST_CASE("gpu/a graph replays a coupled step bit for bit, also with shear and a charged body", "",
                   captured_ions<>, captured_to_second_order) {
  for (const bool is_busy : {false, true}) {
    TestType plain(is_busy);
    TestType replayed(is_busy);
    replayed.check_equals(plain);
    CHECK(replayed.capture([&] { replayed.advance(3); }) == cudaErrorStreamCaptureUnjoined);
    REQUIRE(replayed.capture([&] { replayed.advance(2); }) == cudaSuccess);
    for (int round = 0; round < 3; ++round) {
      replayed.replay(2);
      plain.advance(4);
      replayed.check_equals(plain);
      replayed.advance(2);
      plain.advance(2);
    }
    replayed.check_equals(plain);
  }
}

TEST_CASE("gpu/what a graph cannot replay of an electrolyte is refused at capture") {
  const auto refused = [](auto& system, const auto& work, std::string_view fragment) {
    CHECK(system.capture([&] { check_refused<std::logic_error>(work, {fragment}); }) == cudaSuccess);
  };
  captured_ions<plbm::iterative_poisson> iterating(false);
  refused(
      iterating, [&] { iterating.advance(2); }, "use fft_poisson");
  captured_ions<> changed(false);
  refused(
      changed, [&] { (void)changed.ions.sum(plbm::potential); }, "only the steps");
  changed.ions.add_boundary(plbm::sphere{{4, 4, 4}, 1}, plbm::no_flux{});
  refused(
      changed, [&] { changed.advance(2); }, "one step before the capture");
  CHECK(changed.fluid.steps() == 1);
}

}  // namespace
}  // namespace test
