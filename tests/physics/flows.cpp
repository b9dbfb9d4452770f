#include <physics/cases.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>
#include <utility>

namespace test {
namespace {

using std::numbers::pi;

double vortex_error(const variant& kind, int side) {
  constexpr double viscosity = 0.05;
  const double speed = 0.64 / side;
  const double k = 2 * pi / side;
  const auto fluid = kind.make({.cells = {side, side}, .viscosity = viscosity});
  const array start = sampled(fluid->bounds(), [&](const Eigen::Vector3d& r) {
    return Eigen::Vector3d(-speed * std::cos(k * r.x()) * std::sin(k * r.y()),
                           speed * std::sin(k * r.x()) * std::cos(k * r.y()), 0);
  });
  fluid->set(plbm::density, sampled(fluid->bounds(), [&](const Eigen::Vector3d& r) {
               return 1 - 0.75 * speed * speed * (std::cos(2 * k * r.x()) + std::cos(2 * k * r.y()));
             }));
  fluid->set(plbm::velocity, start);
  const double rate = 2 * viscosity * k * k;
  const std::int64_t steps = std::lround(1 / rate);
  fluid->step(steps);
  const array exact = std::exp(-rate * static_cast<double>(steps)) * start;
  return (fluid->get(plbm::velocity) - exact).norm() / exact.norm();
}

/// A channel of 16 fluid cells across `normal`, and its two plates.
struct channel {
  static constexpr int width = 16;
  static constexpr int area = 2;

  channel(const variant& kind, int normal, setup options) {
    const Eigen::Vector3d across = Eigen::Vector3d::Unit(normal);
    const Eigen::Vector3i size = Eigen::Vector3i::Ones() + (width + 1) * Eigen::Vector3i::Unit(normal) +
                                 (area - 1) * Eigen::Vector3i::Unit((normal + 1) % kind.dimensions);
    options.cells = {size.x(), size.y(), size.z()};
    fluid = kind.make(options);
    lower = fluid->add_wall(plbm::plane{.point = across, .normal = across});
    upper = fluid->add_wall(plbm::plane{.point = (width + 1) * across, .normal = -across});
  }

  std::unique_ptr<tested_fluid> fluid;
  plbm::wall lower;
  plbm::wall upper;
};

/// In this step and the next.
Eigen::Vector2d permeability(const variant& kind, double viscosity) {
  constexpr int side = 24;
  constexpr double volume = side * side * side;
  const double force = 1e-5 * viscosity;
  const auto fluid =
      kind.make({.cells = {side, side, side}, .viscosity = viscosity, .body_force = {force, 0, 0}});
  for (std::uint64_t seed = 1; fluid->sum(plbm::is_wall)[0] < 0.7 * volume; ++seed) {
    fluid->add_wall(plbm::sphere{.center = random_array(3, side / 2.0, side / 2.0, seed), .radius = 3});
  }
  Eigen::Vector2d both;
  for (const int k : {0, 1}) {
    fluid->step(k == 0 ? 8000 : 1);
    both[k] = viscosity * fluid->sum(plbm::momentum_density)[0] / (force * volume);
  }
  return both;
}

}  // namespace

results taylor_green(depth how) {
  results found;
  for (const variant& kind : variants({.stencil = how == depth::brief ? "d2q9" : ""})) {
    const double errors[] = {vortex_error(kind, 16), vortex_error(kind, 32), vortex_error(kind, 64)};
    const double order = std::log2(std::min(errors[0] / errors[1], errors[1] / errors[2]));
    found.push_back({"Taylor-Green: least order, N = 16, 32, 64", kind.name(), 1.9, order, 0, true});
  }
  return found;
}

results poiseuille(depth /*how*/) {
  constexpr double viscosity = 1.0 / 6;
  constexpr double force = 1e-5;
  constexpr double peak = force * channel::width * channel::width / (8 * viscosity);
  results found;
  for (const variant& kind : variants({.collision = "trt"})) {
    double worst = 0;
    for (int normal = 0; normal < kind.dimensions; ++normal) {
      const int along = (normal + 1) % kind.dimensions;
      const channel slit(kind, normal,
                         {.viscosity = viscosity, .body_force = force * Eigen::Vector3d::Unit(along)});
      slit.fluid->step(5000);
      const array u = plbm::profile(*slit.fluid, plbm::velocity, static_cast<plbm::axis>(normal))
                          .col(along)
                          .segment(1, channel::width);
      const Eigen::ArrayXd y = Eigen::ArrayXd::LinSpaced(channel::width, 0.5, channel::width - 0.5);
      worst = std::max(worst, distance(u, force / (2 * viscosity) * y * (channel::width - y)) / peak);
    }
    found.push_back(
        {"Poiseuille: largest error over the peak", kind.name(), 0, worst, kind.single() ? 5e-5 : 1e-10});
  }
  return found;
}

results couette(depth how) {
  constexpr double speed = 0.02;
  const setup options{.viscosity = 0.25, .density = 1.5};
  const double exact = options.density * options.viscosity * speed * channel::area / channel::width;
  results found;
  for (const variant& kind : variants({.collision = how == depth::brief ? "trt" : ""})) {
    double worst = 0;
    for (int normal = 0; normal < kind.dimensions; ++normal) {
      const int along = (normal + 1) % kind.dimensions;
      const channel slit(kind, normal, options);
      slit.fluid->set_wall_velocity(slit.upper, speed * Eigen::Vector3d::Unit(along));
      slit.fluid->step(5000);
      const Eigen::Vector2d forces(slit.fluid->force_on(slit.lower)[along],
                                   -slit.fluid->force_on(slit.upper)[along]);
      worst = std::max(worst, distance(forces / exact, array::Ones(2)));
    }
    found.push_back(
        {"Couette: relative error of the wall forces", kind.name(), 0, worst, kind.single() ? 5e-5 : 1e-10});
  }
  return found;
}

results sphere_array(depth how) {
  constexpr int side = 32;
  constexpr double viscosity = 0.5;
  constexpr double force = 1e-6;
  constexpr double published = 4.292;  // Zick and Homsy (1982)
  const double radius = side * std::cbrt(3 * 0.125 / (4 * pi));
  results found;
  for (const variant& kind : variants({.stencil = how == depth::brief ? "d3q19" : "", .collision = "trt"})) {
    if (kind.dimensions < 3) continue;
    const auto fluid =
        kind.make({.cells = {side, side, side}, .viscosity = viscosity, .body_force = {force, 0, 0}});
    fluid->add_wall(plbm::sphere{.center = {side / 2, side / 2, side / 2}, .radius = radius});
    fluid->step(1500);
    const double drag =
        force * std::pow(side, 6) / (6 * pi * viscosity * radius * fluid->sum(plbm::momentum_density)[0]);
    found.push_back({"sphere array: drag factor K", kind.name(), published, drag, 0.01 * published});
  }
  return found;
}

results porous_medium(depth /*how*/) {
  results found;
  std::vector<double> by_precision;
  for (const variant& kind : variants({.stencil = "d3q19", .collision = "trt"})) {
    const Eigen::Vector2d thin = permeability(kind, 1.0 / 6);
    const Eigen::Vector2d thick = permeability(kind, 1);
    const double flicker = std::max(std::abs(thin[1] / thin[0] - 1), std::abs(thick[1] / thick[0] - 1));
    found.push_back({"permeability: change in a step", kind.name(), 0, flicker, 1e-4});
    found.push_back(
        {"permeability: viscosity 1 against 1/6", kind.name(), 0, std::abs(thick[0] / thin[0] - 1), 1e-4});
    by_precision.insert(by_precision.end(), {thin[0], thick[0]});
  }
  const double gap = std::max(std::abs(by_precision.at(2) / by_precision.at(0) - 1),
                              std::abs(by_precision.at(3) / by_precision.at(1) - 1));
  found.push_back({"permeability: float against double", "d3q19 trt " POLYLBM_TEST_BACKEND, 0, gap, 1e-4});
  return found;
}

results cavity(depth how) {
  constexpr int side = 128;
  constexpr double speed = 0.1;
  // Ghia, Ghia and Shin (1982), Re = 100: the height in cells, and u/U on the vertical centre line.
  constexpr std::pair<int, double> published[] = {
      {125, 0.84123}, {109, 0.23151}, {64, -0.20581}, {58, -0.21090}, {22, -0.10150}};
  results found;
  for (const variant& kind : variants({.stencil = "d2q9", .collision = how == depth::brief ? "trt" : ""})) {
    const auto fluid = kind.make({.cells = {side + 2, side + 2}, .viscosity = speed * side / 100});
    fluid->add_wall(plbm::complement{plbm::cuboid{.lower = {1, 1, 0}, .upper = {side + 1, side + 1, 1}}});
    fluid->add_wall(plbm::plane{.point = {0, side + 1}, .normal = {0, -1}}, plbm::vector3{speed, 0});
    fluid->step(20000);
    Eigen::VectorXd errors(std::size(published));
    for (int k = 0; const auto& [height, expected] : published) {
      const plbm::box around{{side / 2, height, 0}, {side / 2 + 2, height + 2, 1}};
      errors[k++] = fluid->sum(plbm::velocity, around)[0] / (4 * speed) - expected;
    }
    found.push_back(
        {"cavity at Re 100: largest error of u/U", kind.name(), 0, distance(errors, 0 * errors), 0.01});
  }
  return found;
}

}  // namespace test
