#include <support/each_electrolyte.hpp>
#include <support/each_variant.hpp>

#include <omp.h>

#include <tuple>
#include <vector>

namespace test {
namespace {

/// The same collision on populations, given that the ghosts' rates are 1. It stands for 16 bits in float.
variant twin_of(const variant& kind) {
  return variants({.stencil = kind.stencil,
                   .precision = kind.mixed() ? "float" : std::string_view(kind.precision),
                   .collision = kind.collision == "regularized" ? "regularized" : "mrt",
                   .thermal = kind.thermal,
                   .storage = "populations"})
      .at(0);
}

/// `run(fluid, kind)` returns what else it has observed.
template <class Run>
void check_twins(const variant& kind, plbm::extents cells, const Run& run) {
  setup options = awkward_setup(kind, cells);
  options.kT = kind.thermal ? 1e-5 : 0;
  options.collision.odd_rate = options.collision.even_rate = 1;
  const auto observe = [&](const variant& each) {
    const auto fluid = random_fluid(each, options);
    std::vector<array> found = run(*fluid, each);
    for (const any_quantity& which :
         std::vector<any_quantity>{plbm::density, plbm::velocity, plbm::pressure_tensor,
                                   plbm::raw_pressure_tensor, plbm::applied_force, plbm::queued_force})
      found.insert(found.end(), {fluid->get(which), fluid->sum(which) / fluid->bounds().volume()});
    return found;
  };
  const std::vector<array> found = observe(kind);
  const std::vector<array> expected = observe(twin_of(kind));
  for (std::size_t k = 0; k < found.size(); ++k) {
    INFO(options.cells << ", result " << k);
    CHECK(distance(found[k], expected[k]) <= kind.rounding());
  }
}

template <class Body>
void for_each_variant_of_moments(const Body& body) {
  for (const auto& [name, kind] : enrolled()) {
    INFO(name);
    if (kind.keeps_moments() && kind.backend == POLYLBM_TEST_BACKEND) body(kind);
  }
}

TEST_CASE("storage/moments give the flow of populations, while walls and shear come and go") {
  const auto run = [](tested_fluid& fluid, const variant& kind) {
    const Eigen::Matrix3Xd beads = by_cell(random_array(3 * 50, 0, 30, 7), 3);
    std::vector<array> found;
    const auto advance = [&] {
      for (int step = 0; step < 3; ++step) {
        found.emplace_back(fluid.friction_on(beads, 0 * beads, 0.1).reshaped());
        fluid.step();
      }
    };
    fluid.step();
    const plbm::wall ball =
        fluid.add_wall(plbm::sphere{.center = {1, 5, 0.5}, .radius = 2.6}, kind.vector(0.01, 0, 0.02));
    advance();
    fluid.set_shear({}, plbm::oscillating_shear{.amplitude = 0.2, .period = 30});
    fluid.set(plbm::lasting_force, kind.random_vectors(fluid.bounds().volume(), 1e-3, 2));
    advance();
    found.insert(found.end(), {fluid.force_on(ball), fluid.torque_on(ball, {1, 2, 0})});
    fluid.remove_wall(ball);
    fluid.set_viscosity(0.2);
    advance();
    fluid.stop_shear();
    advance();
    return found;
  };
  for_each_variant_of_moments([&](const variant& kind) {
    for (const plbm::extents cells : {plbm::extents{37, 11, 6}, {7, 19, 5}}) check_twins(kind, cells, run);
  });
}

TEST_CASE("storage/moments give that flow in boxes of several tiles, with any number of threads") {
  const int usual = omp_get_max_threads();
  const auto run = [](tested_fluid& fluid, const variant& /*kind*/) {
    for (const int threads : {1, 5, 2}) {
      omp_set_num_threads(threads);
      fluid.step();
    }
    return std::vector<array>{};
  };
  for_each_variant_of_moments([&](const variant& kind) {
    for (const plbm::extents cells : {plbm::extents{230, 70, 3}, {2, 40, 300}, {20, 33, 41}, {500, 90, 1}})
      check_twins(kind, cells, run);
  });
  omp_set_num_threads(usual);
}

TEST_CASE("storage/compact moments give the same bits, in less of a GPU's memory") {
  const auto run = [](const variant& kind, plbm::extents cells, bool compact) {
    setup options = awkward_setup(kind, cells);
    options.kT = kind.thermal ? 1e-5 : 0;
    options.compact = compact;
    const auto fluid = random_fluid(kind, options);
    const plbm::wall ball =
        fluid->add_wall(plbm::sphere{.center = {1, 5, 0.5}, .radius = 2.6}, kind.vector(0.01, 0, 0.02));
    fluid->step(3);
    fluid->set_shear({}, plbm::oscillating_shear{.amplitude = 0.2, .period = 30});
    fluid->set(plbm::lasting_force, kind.random_vectors(fluid->bounds().volume(), 1e-3, 2));
    fluid->set(plbm::queued_force, kind.random_vectors(fluid->bounds().volume(), 1e-3, 3));
    fluid->step(4);
    return std::tuple(array(fluid->get(plbm::populations)), array(fluid->force_on(ball)), fluid->bytes());
  };
  for_each_variant_of_moments([&](const variant& kind) {
    for (const plbm::extents cells : {plbm::extents{37, 11, 6}, {7, 19, 9}, {70, 41, 33}}) {
      INFO(cells);
      const auto [populations, force, bytes] = run(kind, cells, true);
      const auto [usual_populations, usual_force, usual_bytes] = run(kind, cells, false);
      CHECK(distance(populations, usual_populations) == 0);
      CHECK(distance(force, usual_force) == 0);
      const bool overlaps = kind.backend == "gpu" && (kind.dimensions == 3 ? cells.z : cells.y) >= 8;
      CHECK((overlaps ? bytes <= usual_bytes : bytes == usual_bytes));
      // Planes take whole pages, so the small boxes may save nothing.
      if (overlaps && cells.x == 70) CHECK(bytes < usual_bytes);
    }
  });
}

TEST_CASE("storage/moments carry ions as populations do") {
  const auto run = [&](tested_fluid& fluid, const variant& kind) {
    const ion_variant salt = ion_variants({.poisson = "fft_poisson"}).at(0);
    const auto ions = salt.make({.cells = fluid.cells(),
                                 .kT = 0.02,
                                 .permittivity = 1000,
                                 .external_field = kind.vector(1e-3, -2e-3, 3e-3)});
    const plbm::species charged = ions->add_species({.name = "a", .diffusion = 0.1, .valency = 1},
                                                    random_array(ions->volume(), 0.1, 0.03, 1));
    fluid.add_wall(plbm::sphere{.center = {1, 5, 0.5}, .radius = 2.6});
    plbm::step(fluid, *ions, 5);
    return std::vector<array>{ions->density(charged)};
  };
  for_each_variant({.storage = "moments"}, [&](const variant& kind) { check_twins(kind, {9, 8, 7}, run); });
}

}  // namespace
}  // namespace test
