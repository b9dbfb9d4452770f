#include <support/backend.hpp>
#include <support/catch.hpp>

#include <polylbm/polylbm.hpp>

#include <cmath>
#include <limits>
#include <vector>

namespace test {
namespace {

/// Ions crowd each other out above a density.
struct crowded {
  double full = 1;

  template <class Real>
  POLYLBM_HOST_DEVICE Real flux(Real from, Real to, Real drop) const {
    const Real mean = (from + to) / 2;
    return from - to + drop * mean * (1 - mean / static_cast<Real>(full));
  }
};

struct crowded_on_packs : crowded {
  static constexpr bool takes_packs = true;
};
static_assert(crowded_on_packs::takes_packs);  // on a GPU nothing else reads it, and nvcc would warn

/// Screens each cell's charge within the cell.
struct local_potential {
  double factor = 1;

  struct local_solver {
    backend where;
    double factor;

    void solve(const plbm::poisson_problem<float>& problem) const {
      const plbm::box& all = problem.charge.cells();
      plbm::set(where, problem.potential, all,
                array(factor / problem.permittivity * plbm::get(where, problem.charge, all)));
    }
  };

  [[nodiscard]] local_solver solver(backend where, const plbm::poisson_problem<float>& /*problem*/) const {
    return {where, factor};
  }
};

using own_electrolyte = plbm::electrolyte<plbm::d3q7, float, crowded, local_potential, backend>;

TEST_CASE("own policies/a flux scheme and a Poisson solver") {
  own_electrolyte ions({.cells = {3, 2, 2},
                        .kT = 0.5,
                        .permittivity = 8,
                        .external_field = {0.1, 0, 0},
                        .scheme = {4},
                        .poisson = {2}});
  const plbm::species ion = ions.add_species({.name = "ion", .diffusion = 0.1, .valency = 2, .density = 1});
  CHECK(distance(ions.current(plbm::axis::x, 1), 4 * 2 * 0.1 * 0.4 * 0.75) <= rounding<float>);
  CHECK(distance(plbm::profile(ions, plbm::potential, plbm::axis::x), array::Constant(3, 0.5)) <=
        rounding<float>);
  CHECK(ions.options_of(ions.all_species().at(0)).name == "ion");

  // With ψ = 0.4 ± 0.4 along x and 0.4 along y and z, the cell loses the sum of these fluxes.
  ions.add(plbm::density_of(ion), plbm::cell{1, 0, 0}, 0.2);
  ions.step();
  const double migration = 0.4 * 1.1 * (1 - 1.1 / 4);
  CHECK(distance(ions.get(plbm::density_of(ion), plbm::cell{1, 0, 0}), 1.2 - 0.1 * 6 * (0.2 + migration)) <=
        rounding<float>);
}

template <class Scheme>
array drifted_wave(plbm::extents cells) {
  plbm::electrolyte<plbm::d3q7, float, Scheme, local_potential, backend> ions(
      {.cells = cells, .kT = 1, .permittivity = 8, .external_field = {0.1, 0.2, 0.3}});
  const plbm::species ion = ions.add_species({.name = "ion", .diffusion = 0.1, .valency = 1});
  ions.set(plbm::density_of(ion), [](const Eigen::Vector3d& r) { return 0.5 + 0.2 * std::sin(r.sum()); });
  ions.step(5);
  return ions.get(plbm::density_of(ion));
}

TEST_CASE("own policies/a flux scheme moves the same on packs as without them") {
  for (const plbm::extents cells : {plbm::extents{21, 3, 2}, {1, 2, 70}})
    CHECK(distance(drifted_wave<crowded_on_packs>(cells), drifted_wave<crowded>(cells)) <= rounding<float>);
}

TEST_CASE("point charges/in the backend's memory, with a bad one thrown by the next call that waits") {
  own_electrolyte ions({.cells = {4, 3, 2}, .permittivity = 2});
  const caller_array<float> records(std::vector<float>{1.5F, 0.5F, 0.5F, 3, -0.5F, 2, 1.5F, -1});
  const plbm::particle_vectors positions(records.data(), 2, 4 * sizeof(float));
  const caller_array<float> potentials(2);
  plbm::place_charges(ions, positions, {records.data() + 3, 2, 4 * sizeof(float)});
  plbm::interpolate(ions, plbm::potential, positions, potentials.span());
  CHECK(potentials.on_host() == std::vector<float>{1.5F, -0.25F});

  const caller_array<float> bad(std::vector<float>{1, std::numeric_limits<float>::infinity()});
  check_refused(
      [&] {
        plbm::place_charges(ions, positions, bad.span());
        ions.synchronize();
      },
      {"particle 1", "charge"});
  CHECK(ions.sum(plbm::charge_density) == 2);
}

}  // namespace
}  // namespace test
