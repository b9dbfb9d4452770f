#pragma once

#include "machine.hpp"
#include "row.hpp"
#include "stirred.hpp"

#include <polylbm/fft.hpp>
#include <polylbm/polylbm.hpp>

#include <cmath>
#include <concepts>
#include <numbers>
#include <vector>

namespace bench {

template <std::floating_point Real, plbm::poisson_for<Real, backend> Poisson>
using salt_water = plbm::electrolyte<plbm::d3q27, Real, plbm::central, Poisson, backend>;

/// Each ion has its own waves, so there is charge everywhere.
template <plbm::detail::any_electrolyte Ions>
void add_salt(Ions& ions) {
  const double k = 2 * std::numbers::pi / ions.cells().x;
  for (const double valency : {1, -1}) {
    const plbm::species ion =
        ions.add_species({.name = valency > 0 ? "+" : "-", .diffusion = 0.05, .valency = valency});
    ions.set(plbm::density_of(ion), [&](const Eigen::Vector3d& at) {
      return 1 + 1e-3 * std::sin(k * at.dot(Eigen::Vector3d(4 + valency, 2, 3 * valency)));
    });
  }
}

template <std::floating_point Real>
measurement time_electrokinetics() {
  auto fluid = stirred<plbm::d3q19, Real, plbm::trt>();
  salt_water<Real, plbm::fft_poisson> ions(
      {.cells = fluid.cells(), .kT = 0.01, .permittivity = 3200, .external_field = {1e-4, 0, 0}});
  add_salt(ions);
  measurement result = measure(ions, plbm::directions<plbm::d3q19> + 2, 2, [&] { plbm::step(fluid, ions); });
  fluid.check();
  result.bytes_held += static_cast<double>(fluid.bytes());
  return result;
}

/// A membrane with a fortieth of the water's permittivity and a pore, between two electrodes.
template <std::floating_point Real>
salt_water<Real, plbm::iterative_poisson> membrane(int cells, double voltage) {
  salt_water<Real, plbm::iterative_poisson> ions(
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
template <std::floating_point Real>
measurement time_cold_solution(int cells) {
  auto ions = membrane<Real>(cells, 0);
  const Eigen::Matrix3Xd positions = cells * Eigen::Matrix3Xd::Random(3, 1000);
  Eigen::VectorXd charges = Eigen::VectorXd::Random(1000);
  measurement result = measure(ions, 1, 2, [&] {
    charges = -charges;
    plbm::place_charges(ions, positions, charges);
    ions.step();
  });
  result.iterations = ions.poisson_iterations();
  return result;
}

/// While the salt screens a voltage that was just switched on.
template <std::floating_point Real>
measurement time_warm_step(int cells) {
  auto ions = membrane<Real>(cells, 0.02);
  add_salt(ions);
  ions.step(5);
  measurement result = measure(ions, 2, 2, [&] { ions.step(); });
  result.iterations = ions.poisson_iterations();
  return result;
}

template <std::floating_point Real>
std::vector<row> ion_rows() {
  return {{"electrokinetics", time_electrokinetics<Real>},
          {"poisson_64", [] { return time_cold_solution<Real>(64); }},
          {"poisson_128", [] { return time_cold_solution<Real>(128); }},
          {"membrane_64", [] { return time_warm_step<Real>(64); }},
          {"membrane_128", [] { return time_warm_step<Real>(128); }}};
}

}  // namespace bench
