#pragma once

#include "colloids.hpp"
#include "machine.hpp"
#include "row.hpp"
#include "solvers.hpp"

#include <polylbm/polylbm.hpp>

#include <cmath>
#include <functional>
#include <numbers>
#include <string>
#include <vector>

namespace bench {

/// Each ion has its own waves, so there is charge everywhere.
inline void add_salt(plbm::any_electrolyte& ions) {
  const double k = 2 * std::numbers::pi / ions.cells().y;
  for (const double valency : {1, -1}) {
    const plbm::species ion =
        ions.add_species({.name = valency > 0 ? "+" : "-", .diffusion = 0.05, .valency = valency});
    ions.set(plbm::density_of(ion), [&](const Eigen::Vector3d& at) {
      return 1 + 1e-3 * std::sin(k * at.dot(Eigen::Vector3d(4 + valency, 2, 3 * valency)));
    });
  }
}

inline plbm::any_electrolyte driven_salt(const model& kind, plbm::extents cells, const std::string& scheme) {
  plbm::any_electrolyte ions =
      make_salt_water(kind.precision, scheme, "fft_poisson",
                      {.cells = cells, .kT = 0.01, .permittivity = 3200, .external_field = {1e-4, 0, 0}});
  add_salt(ions);
  return ions;
}

inline measurement time_coupled(const model& kind, const plbm::any_fluid& fluid,
                                const plbm::any_electrolyte& ions, const std::function<void()>& step) {
  step();
  measurement result = measure(ions, kind.cell_bytes() + 2 * kind.value_bytes(), 2, step);
  result.bytes_held += static_cast<double>(fluid.bytes());
  return result;
}

enum class setting { periodic, sheared, around_sphere };

inline measurement time_electrokinetics(const model& kind, plbm::extents cells,
                                        const std::string& scheme = "central",
                                        setting where = setting::periodic) {
  plbm::any_fluid fluid = stirred(kind, cells);
  if (where == setting::sheared) fluid.set_shear({}, plbm::steady_shear{.velocity = 0.0123});
  if (where == setting::around_sphere) fluid.add_wall(middle_sphere());
  plbm::any_electrolyte ions = driven_salt(kind, cells, scheme);
  measurement result = time_coupled(kind, fluid, ions, [&] { plbm::step(fluid, ions); });
  fluid.check();
  return result;
}

/// The fluid and both ions fluctuate. Half of the spheres have each sign.
inline measurement time_charged_colloids(const model& kind) {
  plbm::any_fluid fluid = stirred(kind);
  plbm::suspension colloids(fluid);
  add_spheres(colloids, 0.1, 20);
  plbm::any_electrolyte ions =
      make_salt_water(kind.precision, "central", "fft_poisson",
                      {.cells = cube(), .kT = 1e-5, .permittivity = 1e8, .external_field = {1e-7, 0, 0}});
  for (const double valency : {1, -1})
    ions.add_species(
        {.name = valency > 0 ? "+" : "-", .diffusion = 0.08, .valency = valency, .density = 30, .noise = true});
  measurement result = time_coupled(kind, fluid, ions, [&] { plbm::step(fluid, colloids, ions); });
  fluid.check();
  return result;
}

/// A membrane with a fortieth of the water's permittivity and a pore, between two electrodes.
inline plbm::any_electrolyte membrane(const model& kind, int cells, double voltage) {
  plbm::any_electrolyte ions =
      make_salt_water(kind.precision, "central", "iterative_poisson",
                      {.cells = {cells, cells, cells}, .kT = 0.01, .permittivity = 3200});
  const auto solid = [&](const Eigen::Vector3d& at) {
    const Eigen::Vector3d off = at / cells - Eigen::Vector3d::Constant(0.5);
    return std::abs(off.z()) < 0.11 && off.head<2>().norm() > 0.2;
  };
  ions.set(plbm::permittivity, [&](const Eigen::Vector3d& at) { return solid(at) ? 80.0 : 3200.0; });
  ions.add_boundary(solid, plbm::no_flux{});
  ions.add_boundary(plbm::plane{.point = {0, 0, 1}, .normal = {0, 0, 1}}, plbm::electrode{voltage});
  ions.add_boundary(plbm::plane{.point = {0, 0, cells - 1}, .normal = {0, 0, -1}}, plbm::electrode{0});
  return ions;
}

/// The charges change sign each time, so the last answer is of no use.
inline measurement time_cold_solution(const model& kind, int cells) {
  auto ions = membrane(kind, cells, 0);
  const Eigen::Matrix3Xd positions = cells * Eigen::Matrix3Xd::Random(3, 1000);
  Eigen::VectorXd charges = Eigen::VectorXd::Random(1000);
  measurement result = measure(ions, kind.value_bytes(), 2, [&] {
    charges = -charges;
    plbm::place_charges(ions, positions, charges);
    ions.step();
  });
  result.iterations = ions.poisson_iterations();
  return result;
}

/// While the salt screens a voltage that was just switched on.
inline measurement time_warm_step(const model& kind, int cells) {
  auto ions = membrane(kind, cells, 0.02);
  add_salt(ions);
  ions.step(5);
  measurement result = measure(ions, 2 * kind.value_bytes(), 2, [&] { ions.step(); });
  result.iterations = ions.poisson_iterations();
  return result;
}

inline std::vector<row> ion_rows(const model& kind) {
  const model moments{.precision = kind.precision, .collision = "regularized", .keeps_moments = true};
  return {
      {"electrokinetics", [=] { return time_electrokinetics(kind, cube()); }},
      {"moments_electrokinetics", [=] { return time_electrokinetics(moments, cube()); }},
      {"moments_second_order", [=] { return time_electrokinetics(moments, cube(), "second_order_central"); }},
      {"walls_second_order",
       [=] { return time_electrokinetics(kind, cube(), "second_order_central", setting::around_sphere); }},
      {"sheared_ions", [=] { return time_electrokinetics(kind, cube(), "central", setting::sheared); }},
      {"charged_colloids",
       [=] {
         return time_charged_colloids({kind.precision, "thermal_mrt"});
       }},
      {"flat_ions",
       [=] {
         return time_electrokinetics(kind, scaled({2048, 2048, 1}));
       }},
      {"thin_ions",
       [=] {
         return time_electrokinetics(kind, scaled({1, 2048, 2048}));
       }},
      {"poisson_64", [=] { return time_cold_solution(kind, 64); }},
      {"poisson_128", [=] { return time_cold_solution(kind, 128); }},
      {"membrane_64", [=] { return time_warm_step(kind, 64); }},
      {"membrane_128", [=] { return time_warm_step(kind, 128); }}};
}

}  // namespace bench
