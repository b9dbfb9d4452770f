#pragma once

// Small studies of openings, free bodies and solutes, for the demo. Each draws a picture and returns its error.

#include "../../examples/cylinder_channel.hpp"
#include "../machine.hpp"

#include <polylbm/png.hpp>
#include <polylbm/polylbm.hpp>

#include <cmath>
#include <numbers>
#include <string>

namespace bench {

using toured_fluid = polylbm::fluid<polylbm::d3q19, float, polylbm::trt, backend>;

inline double cylinder_drag_error(const std::string& picture) {
  using channel = cylinder_channel<toured_fluid>;
  constexpr int diameter = 20;
  constexpr double peak = 0.05;
  toured_fluid fluid(
      {.cells = channel::cells_for(diameter), .viscosity = channel::viscosity_for(diameter, peak, 20)});
  const channel flow(fluid, diameter, peak);
  fluid.step(6000);
  polylbm::write_png(picture, {fluid, polylbm::velocity});
  return std::abs(flow.coefficients()[0] / steady_cylinder_values()[0] - 1);
}

inline double swimmer_speed_error(const std::string& picture) {
  constexpr int side = 32;
  constexpr double radius = 6;
  constexpr double b1 = 0.003;
  toured_fluid fluid({.cells = {side, side, side}, .viscosity = 0.5});
  polylbm::suspension swimmers(fluid);
  const polylbm::body swimmer = swimmers.add(
      {.shape = polylbm::sphere{{12, 16.2, 16.3}, radius}, .swimming = polylbm::squirmer{b1, -b1, {1, 0, 0}}});
  polylbm::step(fluid, swimmers, 500);

  constexpr int steps = 2000;
  const double start = swimmers.get(polylbm::position, swimmer).x();
  polylbm::step(fluid, swimmers, steps);
  polylbm::write_png(picture, {fluid, polylbm::velocity});
  const double fraction = 4 * std::numbers::pi / 3 * std::pow(radius / side, 3);
  return std::abs(
      (swimmers.get(polylbm::position, swimmer).x() - start) / steps / (2 * b1 / 3 * (1 - fraction)) - 1);
}

inline double dye_variance_error(const std::string& picture) {
  constexpr int steps = 2000;
  constexpr double diffusion = 0.01;
  constexpr double speed = 0.05;
  polylbm::electrolyte<polylbm::d3q7, float, polylbm::second_order<polylbm::central>, polylbm::no_poisson,
                       backend>
      water({.cells = {192, 64}});
  const polylbm::species dye = water.add_species({.name = "dye", .diffusion = diffusion});
  water.fill(polylbm::solvent_velocity, {speed, 0, 0});
  water.set(polylbm::density_of(dye), [](const Eigen::Vector3d& at) {
    return std::exp(-(at.head(2) - Eigen::Vector2d(32, 32)).squaredNorm() / (2 * 16));
  });
  water.step(steps);
  polylbm::write_png(picture, {water, polylbm::density_of(dye)});
  const Eigen::ArrayXd along = polylbm::profile(water, polylbm::density_of(dye), polylbm::axis::x);
  const Eigen::ArrayXd way = Eigen::ArrayXd::LinSpaced(192, 0.5, 191.5) - (32 + speed * steps);
  return std::abs((along * way.square()).sum() / along.sum() / (16 + 2 * diffusion * steps) - 1);
}

}  // namespace bench
