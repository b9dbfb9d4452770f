#pragma once

// The benchmark of Schäfer and Turek: a cylinder in a channel that is 22 diameters long and 4.1 high,
// with a parabolic inflow.

#include <polylbm/polylbm.hpp>

#include <cmath>
#include <concepts>
#include <numbers>

/// `Fluid` is a planar `fluid` or an `any_fluid`.
template <std::movable Fluid>
class cylinder_channel {
 public:
  /// The diameter is in cells, and a multiple of 10. One layer of cells surrounds the channel.
  static polylbm::extents cells_for(int diameter) { return {22 * diameter + 2, 41 * diameter / 10 + 2}; }
  static double viscosity_for(int diameter, double peak, double reynolds) {
    return mean_of(peak) * diameter / reynolds;
  }

  /// Starts the flow gently, since a sudden start would ring.
  cylinder_channel(Fluid& fluid, int diameter, double peak) : fluid_(fluid), diameter_(diameter), peak_(peak) {
    const double length = 22.0 * diameter;
    fluid.add_wall(polylbm::complement{polylbm::cuboid{{0, 1, 0}, {length + 2, height() + 1, 1}}});
    post_ = fluid.add_wall(polylbm::smooth{
        polylbm::cylinder{.center = {2 * diameter + 1, 2 * diameter + 1, 0}, .radius = diameter / 2.0}});
    const polylbm::opening inlet = fluid.add_opening(polylbm::plane{{1, 0, 0}, {1, 0, 0}}, parabola(0));
    fluid.add_opening(polylbm::plane{{length + 1, 0, 0}, {-1, 0, 0}}, polylbm::outflow{});

    const int ramp = 200 * diameter;
    for (int step = 1; step <= ramp; ++step) {
      fluid.set_opening(inlet, parabola(peak * std::pow(std::sin(std::numbers::pi / 2 * step / ramp), 2)));
      fluid.step();
    }
  }

  /// The steps in which the mean flow passes the cylinder.
  [[nodiscard]] double passage() const { return diameter_ / mean_of(peak_); }

  /// Of drag and lift.
  [[nodiscard]] Eigen::Vector2d coefficients() const {
    return fluid_.force_on(post_).head(2) * 2 / (mean_of(peak_) * mean_of(peak_) * diameter_);
  }

  /// Between the cylinder's front and back, over ρ times the square of the peak velocity.
  [[nodiscard]] double pressure_drop() const {
    return (pressure_before(3 * diameter_ / 2, -1) - pressure_before(5 * diameter_ / 2 + 1, 1)) /
           (peak_ * peak_);
  }

 private:
  static double mean_of(double peak) { return 2 * peak / 3; }
  [[nodiscard]] double height() const { return cells_for(diameter_).y - 2; }

  [[nodiscard]] polylbm::inflow parabola(double peak) const {
    return {[peak, height = height()](const Eigen::Vector3d& at) {
      const double y = (at.y() - 1) / height;
      return polylbm::vector3{4 * peak * y * (1 - y), 0};
    }};
  }

  /// A parabola through three cells, from `x` on, gives the pressure half a cell before the first.
  [[nodiscard]] double pressure_before(int x, int step) const {
    const auto at = [&](int k) {
      const polylbm::box pair{{x + k * step, 2 * diameter_, 0}, {x + k * step + 1, 2 * diameter_ + 2, 1}};
      return fluid_.get(polylbm::pressure, pair).mean();
    };
    return (15 * at(0) - 10 * at(1) + 3 * at(2)) / 8;
  }

  Fluid& fluid_;
  int diameter_;
  double peak_;
  polylbm::wall post_;
};

/// Drag, lift and pressure drop of the steady case 2D-1, at a Reynolds number of 20.
inline Eigen::Array3d steady_cylinder_values() {
  return {5.57953523384, 0.010618948146, 0.11752016697 / (0.3 * 0.3)};
}
