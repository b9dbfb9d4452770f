#pragma once

#include "../machine.hpp"
#include "trial.hpp"

#include <polylbm/fft.hpp>
#include <polylbm/polylbm.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>

// Problems with a known answer. Each is posed in its `tile`, and repeats periodically in a larger box.

namespace bench {

namespace plbm = polylbm;

template <format F>
using warm = plbm::thermal<typename F::collision>;

/// The steps that a flow between walls needs, given those at a viscosity of 1.
template <format F>
constexpr int settling(int steps) {
  return static_cast<int>(steps / F::viscosity_at_walls);
}

template <format F, plbm::collision_for<plbm::d3q19, float> Collision = typename F::collision>
struct flow_problem {
  using flow = plbm::fluid<plbm::d3q19, typename F::precision, Collision, backend, typename F::storage>;

  flow fluid;

  void step(int count) { fluid.step(count); }
  [[nodiscard]] std::size_t bytes() const { return fluid.bytes(); }
};

/// max|u − exact| / max|exact| over the fluid cells.
template <plbm::detail::fluid_solver Fluid, plbm::detail::function_of_position<3> Exact>
double error_of_flow(const Fluid& fluid, const Exact& exact) {
  const Eigen::Matrix3Xd found = fluid.get(plbm::velocity).reshaped(3, Eigen::AutoSize);
  const Eigen::VectorXd walls = fluid.get(plbm::is_wall);
  double worst = 0;
  double peak = 0;
  Eigen::Index index = 0;
  plbm::detail::in_flat_order(fluid.bounds(), [&](plbm::cell at) {
    if (walls[index] == 0) {
      const Eigen::Vector3d expected = exact(plbm::detail::position_of(at));
      worst = std::max(worst, (found.col(index) - expected).norm());
      peak = std::max(peak, expected.norm());
    }
    ++index;
  });
  return worst / peak;
}

/// The first and the last row of each `period` along y.
inline auto plates_every(int period) {
  return [=](const Eigen::Vector3d& at) { return std::fmod(at.y() + 1, period) < 2; };
}

/// Poiseuille's parabola.
template <format F>
struct channel : flow_problem<F> {
  static constexpr plbm::extents tile{16, 32, 1};
  static constexpr int steps = settling<F>(4000);
  static constexpr double viscosity = F::viscosity_at_walls;
  static constexpr double force = 2e-5 * viscosity;

  explicit channel(plbm::extents cells)
      : flow_problem<F>{
            typename channel::flow({.cells = cells, .viscosity = viscosity, .body_force = {force, 0, 0}})} {
    this->fluid.add_wall(plates_every(tile.y));
  }

  double error() {
    return error_of_flow(this->fluid, [](const Eigen::Vector3d& at) {
      return Eigen::Vector3d(force / (2 * viscosity) * (at.y() - 1) * (tile.y - 1 - at.y()), 0, 0);
    });
  }
};

/// Taylor and Green's vortex, until it has decayed to a third.
template <format F>
struct vortex : flow_problem<F> {
  static constexpr plbm::extents tile{128, 128, 1};
  static constexpr int steps = 2500;
  static constexpr double viscosity = 0.1;
  static constexpr double k = 2 * std::numbers::pi / tile.x;

  static auto at_time(double time) {
    return [speed = 0.002 * std::exp(-2 * viscosity * k * k * time)](const Eigen::Vector3d& at) {
      return Eigen::Vector3d(speed * std::sin(k * at.x()) * std::cos(k * at.y()),
                             -speed * std::cos(k * at.x()) * std::sin(k * at.y()), 0);
    };
  }

  explicit vortex(plbm::extents cells)
      : flow_problem<F>{typename vortex::flow({.cells = cells, .viscosity = viscosity})} {
    this->fluid.set(plbm::velocity, at_time(0));
  }

  double error() { return error_of_flow(this->fluid, at_time(steps)); }
};

/// The drag in a cubic array of spheres of volume fraction 1/8, against Zick and Homsy's (1982) table.
template <format F>
struct sphere_array : flow_problem<F> {
  static constexpr int period = 32;
  static constexpr plbm::extents tile{period, period, period};
  static constexpr int steps = settling<F>(750);
  static constexpr double viscosity = F::viscosity_at_walls;
  static constexpr double force = 2e-6 * viscosity;
  static constexpr double published = 4.292;

  double radius = period * std::cbrt(3 / (32 * std::numbers::pi));

  explicit sphere_array(plbm::extents cells)
      : flow_problem<F>{typename sphere_array::flow(
            {.cells = cells, .viscosity = viscosity, .body_force = {force, 0, 0}})} {
    const plbm::box copies(plbm::extents{cells.x / period, cells.y / period, cells.z / period});
    plbm::detail::in_flat_order(copies, [&](plbm::cell copy) {
      this->fluid.add_wall(plbm::sphere{.center = period * plbm::detail::position_of(copy), .radius = radius});
    });
  }

  double error() {
    constexpr double volume = period * period * period;
    const double superficial_velocity = this->fluid.sum(plbm::momentum_density).x() / volume;
    const double stokes = 6 * std::numbers::pi * viscosity * radius * superficial_velocity;
    return std::abs(force * volume / stokes / published - 1);
  }
};

/// The temperature of the velocity across the shear. Its standard error is 0.06 %, and interpolating at the
/// plane takes a little heat away.
template <format F>
struct sheared_thermal_box : flow_problem<F, warm<F>> {
  static constexpr plbm::extents tile{32, 32, 32};
  static constexpr int steps = 1500;
  static constexpr double kT = 1e-6;

  explicit sheared_thermal_box(plbm::extents cells)
      : flow_problem<F, warm<F>>{
            typename sheared_thermal_box::flow({.cells = cells, .viscosity = 0.2, .kT = kT})} {
    this->fluid.set_shear({}, plbm::steady_shear{.velocity = 0.02});
  }

  double error() {
    constexpr int samples = 200;
    double variance = 0;
    for (int sample = 0; sample < samples; ++sample) {
      this->step(3);
      const Eigen::VectorXd flow = this->fluid.get(plbm::velocity);
      variance += flow.reshaped(3, Eigen::AutoSize).row(2).array().square().mean() / samples;
    }
    return std::abs(variance / kT - 1);
  }
};

/// Electro-osmosis of counter-ions, with a Gouy-Chapman length of a quarter of the width.
template <format F>
struct slit : flow_problem<F> {
  static constexpr plbm::extents tile{16, 64, 1};
  static constexpr int steps = settling<F>(6000);
  static constexpr double width = tile.y - 2;
  static constexpr double viscosity = F::viscosity_at_walls;
  static constexpr double kT = 0.01;
  static constexpr double permittivity = 25600;
  static constexpr double field = 8e-6 * viscosity;
  static constexpr double sigma = -8 * permittivity * kT / width;

  plbm::electrolyte<plbm::d3q27, typename F::precision, plbm::central, plbm::fft_poisson, backend> ions;

  explicit slit(plbm::extents cells)
      : flow_problem<F>{typename slit::flow({.cells = cells, .viscosity = viscosity})},
        ions({.cells = cells, .kT = kT, .permittivity = permittivity, .external_field = {field, 0, 0}}) {
    this->fluid.add_wall(plates_every(tile.y));
    ions.add_boundary(plates_every(tile.y), plbm::surface_charge{sigma});
    ions.add_species({.name = "counter-ion", .diffusion = 0.2, .valency = 1, .density = -2 * sigma / width});
  }

  void step(int count) { plbm::step(this->fluid, ions, count); }
  [[nodiscard]] std::size_t bytes() const { return this->fluid.bytes() + ions.bytes(); }

  double error() {
    constexpr double b = 2 * 1.0768739863 / width;  // (bd/2) tan(bd/2) = −σd/(4εkT) = 2
    return error_of_flow(this->fluid, [](const Eigen::Vector3d& at) {
      const double shape = std::log(std::cos(b * (at.y() - tile.y / 2.0)) / std::cos(b * width / 2));
      return Eigen::Vector3d(2 * field * permittivity * kT / viscosity * shape, 0, 0);
    });
  }
};

}  // namespace bench
