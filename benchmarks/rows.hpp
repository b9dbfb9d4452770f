#pragma once

#include "machine.hpp"
#include "row.hpp"

#include <polylbm/polylbm.hpp>

#include <cmath>
#include <concepts>
#include <numbers>
#include <stdexcept>
#include <vector>

namespace bench {

namespace plbm = polylbm;

/// A forced flow that differs from cell to cell: memory full of zeros would flatter the machine.
template <plbm::stencil S, std::floating_point Real, plbm::collision_for<S, Real> Collision>
plbm::fluid<S, Real, Collision, backend> stirred(const Collision& collision = {}) {
  plbm::fluid<S, Real, Collision, backend> fluid(
      {.cells = {side, side, side}, .viscosity = 0.1, .body_force = {1e-6, 0, 0}, .collision = collision});
  std::vector<double> wave(side);
  for (int k = 0; k < side; ++k) wave[k] = 0.01 * std::sin(2 * std::numbers::pi * (k + 0.5) / side);
  fluid.set(plbm::velocity, [&](const Eigen::Vector3d& position) {
    const Eigen::Vector3i at = position.cast<int>();
    return plbm::vector3{wave[at.y()], wave[at.z()], wave[at.x()]};
  });
  return fluid;
}

template <class Fluid>
measurement time_steps(Fluid fluid) {
  return measure(fluid, 2, [&] { fluid.step(); });
}

template <std::floating_point Real>
measurement time_walls() {
  auto fluid = stirred<plbm::d3q19, Real, plbm::trt>();
  const double radius = side * std::cbrt(3 * 0.125 / (4 * std::numbers::pi));
  fluid.add_wall(plbm::sphere{.center = {side / 2, side / 2, side / 2}, .radius = radius});
  return time_steps(std::move(fluid));
}

template <std::floating_point Real, auto Quantity>
measurement time_sum() {
  const auto fluid = stirred<plbm::d3q19, Real, plbm::trt>();
  return measure(fluid, 1, [&] {
    if (!fluid.sum(Quantity).allFinite()) throw std::runtime_error("the sum is not finite");
  });
}

template <std::floating_point Real>
std::vector<row> rows() {
  constexpr plbm::mrt four_rates{.bulk_rate = 1.2, .odd_rate = 1.4, .even_rate = 1.1};
  return {{"trt", [] { return time_steps(stirred<plbm::d3q19, Real, plbm::trt>()); }},
          {"mrt", [=] { return time_steps(stirred<plbm::d3q19, Real>(four_rates)); }},
          {"trt_d3q27", [] { return time_steps(stirred<plbm::d3q27, Real, plbm::trt>()); }},
          {"walls", time_walls<Real>},
          {"sum", time_sum<Real, plbm::momentum_density>},
          {"sum_pressure", time_sum<Real, plbm::pressure_tensor>}};
}

}  // namespace bench
