#pragma once

#include <support/electrolytes.hpp>
#include <support/scratch.hpp>

#include <polylbm/checkpoint.hpp>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <memory>
#include <vector>

// Runs that use all that a checkpoint must hold. The stored sample file has what `observed` gave when it was
// written, so new observations belong in other tests.

namespace test {

inline constexpr plbm::extents study_cells{7, 8, 5};

/// A sheared flow with walls, or one with ions. It starts blank, with options that `furnish` does not use.
class study {
 public:
  explicit study(const variant& kind, plbm::extents cells = study_cells)
      : kind_(kind), cells_(kind.cells(cells.x, cells.y, cells.z)) {
    fluid = kind.make({.cells = cells_, .viscosity = 0.4});
  }

  explicit study(const ion_variant& kind, plbm::extents cells = study_cells)
      : study(kind.solvent(true), cells) {
    ion_kind_ = kind;
    ions = kind.make({.cells = cells, .kT = 1, .permittivity = 1});
  }

  study& furnish() {
    furnish_fluid();
    if (ions) furnish_ions();
    return *this;
  }

  /// Ends with a force that waits for the next step.
  study& advance(int steps) {
    for (int step = 0; step < steps; ++step) {
      ions ? plbm::step(*fluid, *ions, 1) : fluid->step(1);
      beads += fluid->friction_on(beads, 0 * beads, 0.1);
    }
    return *this;
  }

  plbm::checkpoint kept_in(const path& file) {
    plbm::checkpoint state(file);
    state.keep(*fluid);
    if (ions) state.keep(*ions);
    state.keep("beads", beads);
    return state;
  }

  /// Reads the potential last, since solving for it moves the start of the next iteration.
  [[nodiscard]] std::vector<array> observed() const {
    std::vector<array> found{flat(fluid->steps()), flat(fluid->shear().offset), fluid->force_on(rod),
                             fluid->torque_on(rod, {1, 2, 3}), fluid->force_on(block)};
    for (const any_quantity& each :
         std::vector<any_quantity>{plbm::populations, plbm::velocity, plbm::is_wall, plbm::lasting_force,
                                   plbm::queued_force, plbm::applied_force})
      found.push_back(fluid->get(each));
    if (!ions) return found;
    for (int id = 1; id <= 3; ++id) found.push_back(ions->density({id}));
    found.insert(found.end(),
                 {flat(ions->steps()), ions->get(plbm::permittivity), ions->get(plbm::charge_density),
                  ions->get(plbm::potential), ions->force_on(ball), flat(ions->current(plbm::axis::y, 3))});
    return found;
  }

  // The first wall and the first boundary are removed again.
  static constexpr plbm::wall rod{2};
  static constexpr plbm::wall block{3};
  static constexpr plbm::boundary ball{2};

  std::unique_ptr<tested_fluid> fluid;
  std::unique_ptr<tested_ions> ions;
  Eigen::Matrix3Xd beads;

 private:
  void furnish_fluid() {
    fluid = kind_.make({.cells = cells_,
                        .viscosity = 0.17,
                        .density = 1.3,
                        .body_force = kind_.vector(2e-4, -1e-4, 3e-4),
                        .kT = kind_.thermal ? 1e-5 : 0,
                        .seed = 0xFEDCBA9876543210,
                        .collision = {.bulk_rate = 1.1, .odd_rate = 1.5, .even_rate = 0.8}});
    const std::int64_t volume = fluid->bounds().volume();
    fluid->set(plbm::populations, kind_.random_populations(volume, 1.3, 1));
    fluid->set(plbm::lasting_force, kind_.random_vectors(volume, 1e-3, 2));
    const plbm::wall gone = fluid->add_wall(plbm::cuboid{{4, 4, 0}, {5, 5, 1}});
    fluid->add_wall(plbm::cylinder{.center = {0.3, 3.5, 0}, .radius = 1.7}, [](const Eigen::Vector3d& at) {
      return plbm::vector3{-0.004 * (at.y() - 3.5), 0.004 * at.x()};
    });
    fluid->add_wall(plbm::cuboid{{1, 3, -1}, {4, 5, 2}}, kind_.vector(0.01, 0, 0.02));
    fluid->remove_wall(gone);
    if (!ions) fluid->set_shear({}, plbm::oscillating_shear{.amplitude = 0.2, .period = 30});
    beads = by_cell(random_array(3 * 11, 0, 20, 3), 3);
    if (kind_.among.rank() > 0) beads.resize(3, 0);
  }

  void furnish_ions() {
    ions = ion_kind_.make({.cells = cells_,
                           .kT = 0.02,
                           .permittivity = 1000,
                           .external_field = {1e-3, -2e-3, 3e-3},
                           .seed = 5,
                           .poisson = ion_kind_.exact()});
    const auto random = [&](double centre, double spread, int seed) {
      return random_array(ions->volume(), centre, spread, seed);
    };
    const plbm::species a = ions->add_species(
        {.name = "Na+", .diffusion = 0.08, .valency = 1, .advection = false}, random(1, 0.3, 4));
    const plbm::species b = ions->add_species(
        {.name = "SO₄ \"²/⁻\"", .diffusion = 0.002, .valency = -2, .friction = false, .noise = true},
        random(1, 0.3, 5));
    const plbm::species c =
        ions->add_species({.name = "dye", .diffusion = 0.03, .blocked_by_walls = false}, random(1, 0.3, 6));
    const plbm::boundary gone = ions->add_boundary(plbm::cuboid{{0, 0, 0}, {1, 1, 1}}, plbm::no_flux{c});
    ions->add_boundary(plbm::sphere{{6.2, 7.1, 4.3}, 1.4}, plbm::surface_charge{.per_face = 0.1, .total = 3});
    ions->add_boundary(plbm::cuboid{{3, 0, -1}, {5, 2, 1}}, plbm::fixed_flux{a, {1e-3, 0, 2e-3}});
    ions->add_boundary(plbm::cuboid{{3, 6, 2}, {5, 7, 4}},
                       plbm::fixed_density{b, [](const Eigen::Vector3d& at) { return 0.2 * at.x(); }});
    ions->add_boundary(plbm::cuboid{{2, 0, 2}, {3, 2, 3}},
                       plbm::volume_charge{.per_cell = -0.3, .permeable = true});
    ions->remove_boundary(gone);
    ions->add_reaction({0.01, {{a, -1, 1.5}, {c, 1, 1}}});
    ions->add_reaction({0.02, {{c, -1, 1}}}, layer(1, 4, 6));
    if (ion_kind_.poisson == "iterative_poisson") {
      ions->set(plbm::permittivity, random(1000, 800, 7));
      ions->add_boundary(plbm::cuboid{{4, 2, 2}, {5, 3, 4}}, plbm::electrode{0.01});
    }
    if (!ion_kind_.solves()) ions->set(plbm::potential, random(0, 0.005, 7));
    ions->place_charges(beads, random_array(beads.cols(), 0, 0.5, 8), {});
  }

  variant kind_;
  ion_variant ion_kind_;
  plbm::extents cells_;
};

/// The largest of the observations' distances.
inline double distance(const std::vector<array>& actual, const std::vector<array>& expected) {
  double largest = actual.size() == expected.size() ? 0 : std::numeric_limits<double>::infinity();
  for (std::size_t k = 0; k < std::min(actual.size(), expected.size()); ++k)
    largest = std::max(largest, distance(actual[k], expected[k]));
  return largest;
}

inline array joined(const std::vector<array>& parts) {
  array all;
  for (const array& each : parts) all = (array(all.size() + each.size()) << all, each).finished();
  return all;
}

/// Of the sample file, and one that all builds have.
inline ion_variant sample_kind() {
  return ion_variants({"d3q27", "float", "central", "iterative_poisson"}).at(0);
}
inline variant flow_kind() { return variants({"d3q19", "float", "mrt", true}).at(0); }

}  // namespace test
