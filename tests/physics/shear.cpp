#include <physics/cases.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace test {
namespace {

constexpr int couette_rows = 64;
constexpr double couette_viscosity = 1.0 / 6;

/// u/U at the rows' centres, a time after the jump was switched on.
array couette_series(double time) {
  const Eigen::ArrayXd y = Eigen::ArrayXd::LinSpaced(couette_rows, 0.5, couette_rows - 0.5) / couette_rows;
  Eigen::ArrayXd u = y - 0.5;
  for (int n = 1; n <= 100; ++n) {
    const double k = 2 * std::numbers::pi * n;
    u += 2 / k * std::exp(-couette_viscosity * k * k * time / (couette_rows * couette_rows)) * (k * y).sin();
  }
  return u;
}

}  // namespace

results shear_start_up(depth how) {
  constexpr double speed = 0.05;
  results found;
  for (const variant& kind : variants({.collision = how == depth::brief ? "trt" : ""})) {
    double profile_error = 0;
    double stress_error = 0;
    for (const plbm::shear_axes axes : all_shear_axes(kind)) {
      const int flow = static_cast<int>(axes.flow);
      const int normal = static_cast<int>(axes.normal);
      const plbm::cell size =
          plbm::detail::replaced(plbm::detail::replaced({1, 1, 1}, flow, 3), normal, couette_rows);
      for (const int sign : {1, -1}) {  // the reversed flow also starts late
        const auto fluid =
            kind.make({.cells = {size.x, size.y, size.z}, .viscosity = couette_viscosity, .density = 1.5});
        fluid->step(sign > 0 ? 0 : 100);
        fluid->set_shear(axes, plbm::steady_shear{sign * speed});
        for (int time = 500; time <= 2000; time += 500) {
          fluid->step(500);
          const array u = plbm::profile(*fluid, plbm::velocity, axes.normal).col(flow) / (sign * speed);
          profile_error = std::max(profile_error, distance(u, couette_series(time)));
        }
        if (sign < 0) continue;
        fluid->step(8000);
        const double stress = fluid->sum(plbm::pressure_tensor)[3 * flow + normal] /
                              static_cast<double>(fluid->bounds().volume());
        stress_error =
            std::max(stress_error, distance(stress / (-1.5 * couette_viscosity * speed / couette_rows), 1));
      }
    }
    found.push_back({"start-up of shear: largest error of u/U, all axes", kind.name(), 0, profile_error, 1e-4});
    found.push_back({"steady shear: relative error of the stress", kind.name(), 0, stress_error, 1e-4});
  }
  return found;
}

results thermal_shear(depth how) {
  constexpr int rows = 15;
  constexpr double area = 15 * 15;
  constexpr double kT = 1e-5;
  constexpr double speed = 0.0313;
  const array mean_flow = speed * array::LinSpaced(rows, 0.5 / rows - 0.5, 0.5 - 0.5 / rows);
  results found;
  for (const variant& kind : variants({"d3q19", "", "mrt", true})) {
    const auto fluid = kind.make({.cells = {15, rows, 15}, .viscosity = 1.0 / 6, .kT = kT});
    fluid->set_shear({}, plbm::steady_shear{speed});
    fluid->step(600);
    estimate slope;
    std::array<estimate, 3> temperature;
    constexpr std::array<int, 3> depths{0, 1, rows / 2};
    for (int sample = 0; sample < (how == depth::brief ? 300 : 3000); ++sample) {
      fluid->step(7);
      slope.add(plbm::profile(*fluid, plbm::velocity, plbm::axis::y).col(0).dot(mean_flow) /
                mean_flow.squaredNorm());
      for (int k = 0; k < 3; ++k) {
        Eigen::MatrixXd u =
            by_cell(fluid->get(plbm::velocity, plbm::box{{0, depths[k], 0}, {15, depths[k] + 1, 15}}), 3);
        u.row(0).array() -= mean_flow[depths[k]];
        temperature[k].add(u.squaredNorm() / (3 * area * kT));
      }
    }
    found.push_back({"thermal shear: drift of the mean density", kind.name(), 0,
                     fluid->sum(plbm::density)[0] / (area * rows) - 1, kind.rounding()});
    found.push_back(slope.beside(1, 0.01, "thermal shear: slope of the mean profile", kind.name()));
    found.push_back(temperature[2].within(1, 0.01, "thermal shear: temperature, middle row", kind.name()));
    // Interpolation keeps 2/3 of the variance of what crosses, on average; that holds half of a row's momentum
    // in y and a sixth in x and z. So one crossing loses 5/54 of the temperature, and the neighbours' loss adds
    // to it.
    found.push_back(
        {"thermal shear: temperature, row at the plane", kind.name(), 0.85, temperature[0].mean(), 0, true});
    found.push_back({"thermal shear: temperature, next row", kind.name(), temperature[0].mean(),
                     temperature[1].mean(), 0, true});
  }
  return found;
}

}  // namespace test
