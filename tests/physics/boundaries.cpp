#include "../../examples/cylinder_channel.hpp"

#include <physics/cases.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <string>
#include <vector>

namespace test {
namespace {

using post_channel = cylinder_channel<plbm::any_fluid>;

variant planar_trt() { return variants({"d2q9", "double", "trt"}).at(0); }

std::unique_ptr<tested_fluid> fluid_around_post(int diameter, double peak, double reynolds) {
  return planar_trt().make({.cells = post_channel::cells_for(diameter),
                            .viscosity = post_channel::viscosity_for(diameter, peak, reynolds)});
}

/// The peak falls with the cell's size, so that the error of compressibility falls as the others do.
Eigen::Array3d steady_cylinder_errors(int diameter) {
  const double peak = 1.0 / diameter;
  const auto fluid = fluid_around_post(diameter, peak, 20);
  const post_channel flow(*fluid, diameter, peak);
  fluid->step(std::lround(40 * flow.passage()));
  return Eigen::Array3d(flow.coefficients()[0], flow.coefficients()[1], flow.pressure_drop()) /
             steady_cylinder_values() -
         1;
}

double smooth_drag(const variant& kind, const Eigen::Vector3d& offset, double viscosity) {
  constexpr int side = 16;
  constexpr double radius = 4;
  constexpr double volume = side * side * side;
  const auto fluid =
      kind.make({.cells = {side, side, side}, .viscosity = viscosity, .body_force = {1e-6 * viscosity, 0, 0}});
  const plbm::wall ball = fluid->add_wall(plbm::smooth{plbm::sphere{offset.array() + side / 2, radius}});
  fluid->step(std::lround(300 / viscosity));
  // A pressure gradient in the body force's place would push on the sphere's own volume too.
  const double drag = fluid->force_on(ball)[0] / (1 - 4 * std::numbers::pi / 3 * std::pow(radius, 3) / volume);
  return drag / (6 * std::numbers::pi * viscosity * radius * fluid->sum(plbm::momentum_density)[0] / volume);
}

/// The root mean square over some positions of the axis.
double torque_error(const variant& kind, int inner) {
  constexpr double viscosity = 1;
  constexpr int positions = 3;
  const int side = 4 * inner + 4;
  const double spin = 1e-4 / inner;
  const double exact = 4 * std::numbers::pi * viscosity * spin * inner * inner * 4 / 3;
  double squares = 0;
  for (int seed = 0; seed < positions; ++seed) {
    const Eigen::Vector3d centre = random_array(3, side / 2.0, 0.5, seed);
    const auto fluid = kind.make({.cells = {side, side}, .viscosity = viscosity});
    const plbm::wall rod = fluid->add_wall(
        plbm::smooth{plbm::cylinder{.center = centre, .radius = 1.0 * inner}},
        [&](const Eigen::Vector3d& at) { return Eigen::Vector3d(0, 0, spin).cross(at - centre); });
    fluid->add_wall(plbm::smooth{plbm::complement{plbm::cylinder{.center = centre, .radius = 2.0 * inner}}});
    fluid->step(2 * inner * inner + 400);
    squares += std::pow(fluid->torque_on(rod, centre)[2] / exact + 1, 2);
  }
  return std::sqrt(squares / positions);
}

}  // namespace

results steady_cylinder(depth /*how*/) {
  const Eigen::Array3d coarse = steady_cylinder_errors(20);
  const Eigen::Array3d fine = steady_cylinder_errors(40);
  const Eigen::Array3d allowed(0.01, 0.05, 0.02);
  results found;
  for (int k = 0; const std::string name : {"drag", "lift", "pressure drop"}) {
    found.push_back(
        {"cylinder 2D-1: error of the " + name + ", 20 cells", planar_trt().name(), 0, coarse[k], allowed[k]});
    found.push_back({"cylinder 2D-1: error of the " + name + ", 40 cells", planar_trt().name(), 0, fine[k],
                     allowed[k] / 4});
    ++k;
  }
  return found;
}

results shedding_cylinder(depth /*how*/) {
  constexpr int diameter = 40;
  constexpr double peak = 0.05;
  const auto fluid = fluid_around_post(diameter, peak, 100);
  const post_channel flow(*fluid, diameter, peak);
  fluid->step(std::lround(70 * flow.passage()));
  Eigen::Vector2d last = flow.coefficients();
  Eigen::Vector2d greatest = last;
  std::vector<double> rises;
  for (int step = 0; step < 14 * flow.passage(); ++step) {
    fluid->step();
    const Eigen::Vector2d now = flow.coefficients();
    if (last[1] < 0 && now[1] >= 0) rises.push_back(step);
    greatest = greatest.cwiseMax(now);
    last = now;
  }
  const double strouhal = rises.size() < 2 ? 0
                                           : flow.passage() * static_cast<double>(rises.size() - 1) /
                                                 (rises.back() - rises.front());
  // Within 2 % of the published ranges.
  const auto in_range = [](const std::string& what, double measured, double lowest, double highest) {
    const double middle = (lowest + highest) / 2;
    return result{"cylinder 2D-2: " + what, planar_trt().name(), middle, measured,
                  highest - middle + 0.02 * middle};
  };
  return {in_range("greatest drag", greatest[0], 3.22, 3.24),
          in_range("greatest lift", greatest[1], 0.99, 1.01),
          in_range("Strouhal number", strouhal, 0.295, 0.305)};
}

results smooth_sphere(depth how) {
  constexpr double exact = 2.8420;  // of a cubic array at this volume fraction
  std::vector<Eigen::Vector3d> offsets{{0, 0, 0}, {0.5, 0.5, 0.5}, {0.5, 0, 0}, {0, 0.5, 0.5}};
  for (int seed = 0; seed < (how == depth::brief ? 1 : 40); ++seed)
    offsets.emplace_back(random_array(3, 0, 0.5, seed));
  results found;
  for (const variant& kind : variants({.stencil = "d3q19", .collision = "trt"})) {
    array factors(offsets.size());
    std::ranges::transform(offsets, factors.begin(),
                           [&](const auto& offset) { return smooth_drag(kind, offset, 0.5); });
    found.push_back({"smooth sphere: largest error of the drag", kind.name(), 0,
                     distance(factors / exact, array::Ones(factors.size())), 0.01});
    found.push_back({"smooth sphere: viscosity 1/12 against 1/2", kind.name(), 0,
                     smooth_drag(kind, offsets.back(), 1.0 / 12) / factors(Eigen::last) - 1, 1e-4});
  }
  return found;
}

results taylor_couette(depth how) {
  const variant kind = planar_trt();
  const int inner = how == depth::brief ? 24 : 32;
  const double order = std::log2(torque_error(kind, inner) / torque_error(kind, 2 * inner));
  return {{"Taylor-Couette: error of the torque, radii 6 and 12", kind.name(), 0, torque_error(kind, 6), 0.005},
          {"Taylor-Couette: order of that error on finer grids", kind.name(), 1.8, order, 0, true}};
}

results slip_channel(depth how) {
  constexpr int width = 16;
  constexpr double viscosity = 0.5;
  constexpr double force = 1e-6;
  results found;
  for (const variant& kind : variants({.precision = how == depth::brief ? "double" : "", .collision = "trt"})) {
    double worst = 0;
    for (const double length : {0.5, 2.0, 16.0}) {
      const auto fluid =
          kind.make({.cells = {2, width + 1}, .viscosity = viscosity, .body_force = {force, 0, 0}});
      fluid->add_wall(plbm::plane{{0, 1, 0}, {0, 1, 0}}, plbm::slip{length});
      fluid->step(5000);
      const double exact = 2 * force * std::pow(width, 3) / (12 * viscosity) * (1 + 6 * length / width);
      worst = std::max(worst, distance(fluid->sum(plbm::momentum_density)[0] / exact, 1));
    }
    found.push_back({"slip channel: error of the flow, lengths 0.5 to 16", kind.name(), 0, worst, 0.005});
  }
  return found;
}

results pressure_duct(depth how) {
  constexpr int width = 12;
  constexpr int length = 4 * width;
  constexpr double viscosity = 0.25;
  constexpr double drop = 1e-4;
  constexpr double exact =
      0.0351442537 * drop / length * width * width * width * width / viscosity;  // Boussinesq
  results found;
  for (const variant& kind : variants({.stencil = how == depth::brief ? "d3q19" : "", .collision = "trt"})) {
    if (kind.dimensions < 3) continue;
    const auto fluid = kind.make({.cells = {length + 2, width + 2, width + 2}, .viscosity = viscosity});
    fluid->add_wall(plbm::complement{plbm::cuboid{{0, 1, 1}, {length + 2, width + 1, width + 1}}});
    const plbm::opening in =
        fluid->add_opening(plbm::plane{{1, 0, 0}, {1, 0, 0}}, plbm::fixed_pressure{1 + 3 * drop});
    const plbm::opening out =
        fluid->add_opening(plbm::plane{{length + 1, 0, 0}, {-1, 0, 0}}, plbm::fixed_pressure{});
    fluid->step(4000);
    found.push_back(
        {"duct between two pressures: flow", kind.name(), exact, fluid->flow_through(out), 0.01 * exact});
    found.push_back({"duct between two pressures: share that stays", kind.name(), 0,
                     1 + fluid->flow_through(out) / fluid->flow_through(in), kind.single() ? 1e-4 : 1e-8});
  }
  return found;
}

results leaving_sound(depth /*how*/) {
  constexpr int length = 300;
  constexpr double height = 1e-3;
  results found;
  for (const variant& kind : variants({.collision = "trt"})) {
    const auto fluid = kind.make({.cells = {length, 1}, .viscosity = 0.002});
    fluid->add_wall(plbm::plane{{1, 0, 0}, {1, 0, 0}});
    fluid->add_opening(plbm::plane{{length - 1, 0, 0}, {-1, 0, 0}}, plbm::outflow{});
    const auto pulse = [](const Eigen::Vector3d& at) {
      return height * std::exp(-std::pow((at.x() - 200) / 10, 2));
    };
    fluid->set(plbm::density, sampled(fluid->bounds(), pulse).array() + 1);
    fluid->set(plbm::velocity, sampled(fluid->bounds(), [&](const Eigen::Vector3d& at) {
                 return Eigen::Vector3d(pulse(at) / std::numbers::sqrt3, 0, 0);
               }));
    fluid->step(330);
    found.push_back({"sound at an outflow: share that comes back", kind.name(), 0,
                     3 * fluid->get(plbm::pressure).lpNorm<Eigen::Infinity>() / height, 0.03});
  }
  return found;
}

results boundary_temperature(depth how) {
  constexpr double kT = 1e-4;
  const plbm::cuboid slab{{0, 0, 0}, {2, 8, 8}};
  results found;
  for (const variant& kind : variants({.stencil = how == depth::brief ? "d3q19" : "",
                             .precision = "float",
                             .collision = "mrt",
                             .thermal = true})) {
    for (const std::string name : {"an inflow", "a fixed pressure", "an outflow", "a slip wall"}) {
      const auto fluid = kind.make({.cells = kind.cells(10, 8, 8), .viscosity = 0.1, .kT = kT, .seed = 3});
      if (name == "an inflow") fluid->add_opening(slab, plbm::inflow{});
      if (name == "a fixed pressure") fluid->add_opening(slab, plbm::fixed_pressure{});
      if (name == "an outflow") fluid->add_opening(slab, plbm::outflow{});
      if (name == "a slip wall") fluid->add_wall(slab, plbm::slip{0.3});
      const plbm::box layer{{2, 0, 0}, {3, 8, fluid->cells().z}};
      estimate across;
      estimate along;
      fluid->step(500);
      for (int sample = 0; sample < 32'000 / fluid->cells().z; ++sample) {
        fluid->step(3);
        const Eigen::ArrayXd squares =
            by_cell(fluid->get(plbm::velocity, layer), 3).array().square().rowwise().mean();
        across.add(squares[0] / kT);
        along.add(squares[1] / kT);
      }
      found.push_back(across.beside(1, 0.05, "kT beside " + name + ", across it", kind.name()));
      found.push_back(along.beside(1, 0.05, "kT beside " + name + ", along it", kind.name()));
    }
  }
  return found;
}

}  // namespace test
