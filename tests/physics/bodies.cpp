#include "../../examples/packing.hpp"

#include <physics/cases.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <numbers>
#include <string>
#include <vector>

namespace test {
namespace {

using plbm::detail::text;
using std::numbers::pi;

variant plain_spatial(const char* precision = "float") { return variants({"d3q19", precision, "trt"}).at(0); }
variant noisy_spatial() { return variants({"d3q19", "float", "mrt", true}).at(0); }

double volume_of(double radius) { return 4 * pi / 3 * std::pow(radius, 3); }

/// A cube in the steady flow u = γ (y − side/2), which drifts along y.
class sheared_cube {
 public:
  sheared_cube(const variant& kind, int side, double viscosity, double rate, double drift = 0)
      : fluid(kind.make({.cells = {side, side, side}, .viscosity = viscosity})),
        bodies(*fluid),
        side_(side),
        rate_(rate),
        drift_(drift) {
    fluid->set(plbm::velocity,
               sampled(fluid->bounds(), [&](const Eigen::Vector3d& at) { return flow_at(at); }));
    fluid->set_shear({}, plbm::steady_shear{rate * side});
  }

  template <class Shape>
  plbm::body add(const Shape& solid) {
    const Eigen::Vector3d centre = plbm::detail::to_result(solid.center);
    return bodies.add({.shape = solid, .velocity = flow_at(centre), .angular_velocity = {0, 0, -rate_ / 2}});
  }

  void step(int count) { plbm::step(*fluid, bodies, count); }
  [[nodiscard]] double relative_viscosity() const {
    return plbm::mean_stress(*fluid, bodies)(0, 1) / (rate_ * fluid->viscosity());
  }

  std::unique_ptr<tested_fluid> fluid;
  plbm::suspension bodies;

 private:
  [[nodiscard]] Eigen::Vector3d flow_at(const Eigen::Vector3d& at) const {
    return {rate_ * (at.y() - side_ / 2.0), drift_, 0};
  }

  int side_;
  double rate_;
  double drift_;
};

/// The mean velocity of all cells, those in bodies too.
Eigen::Vector3d mean_flow(const tested_fluid& fluid) {
  return by_cell(fluid.get(plbm::velocity), 3).rowwise().mean();
}

double least_gap(const sheared_cube& cube, double radius) {
  const Eigen::Matrix3Xd centres = cube.bodies.get(plbm::position);
  const double side = cube.fluid->cells().x;
  const double offset = cube.fluid->shear().offset;
  double least = side;
  for (int k = 0; k < centres.cols(); ++k) {
    for (int other = 0; other < k; ++other) {
      Eigen::Array3d apart = centres.col(k) - centres.col(other);
      apart[0] -= offset * std::round(apart[1] / side);
      least = std::min(least, (apart - side * (apart / side).round()).matrix().norm() - 2 * radius);
    }
  }
  return least;
}

/// F/(6πηaU) on a sphere that is driven towards a wall, or towards its mirror image.
double squeezing_force(const variant& kind, double gap_in_radii, bool has_wall, int side,
                       const Eigen::Vector3d& shift) {
  constexpr double radius = 4;
  constexpr double viscosity = 0.5;
  constexpr double speed = 1e-8;
  const auto fluid = kind.make({.cells = {side, side, side}, .viscosity = viscosity});
  plbm::suspension bodies(*fluid);
  const Eigen::Vector3d middle = shift.array() + side / 2.0;
  const double height =
      has_wall ? 1 + radius * (1 + gap_in_radii) : middle.z() + radius * (1 + gap_in_radii / 2);
  const auto add = [&](double z, double velocity) {
    return bodies.add({.shape = plbm::sphere{{middle.x(), middle.y(), z}, radius},
                       .velocity = {0, 0, velocity},
                       .driven = true});
  };
  const plbm::body ball = add(height, -speed);
  if (has_wall) fluid->add_wall(plbm::plane{{0, 0, 1}, {0, 0, 1}});
  if (!has_wall) add(2 * middle.z() - height, speed);
  plbm::step(*fluid, bodies, side * side / 4);
  return bodies.get(plbm::hydrodynamic_force, ball).z() / (6 * pi * viscosity * radius * speed);
}

}  // namespace

results settling_sphere(depth how) {
  struct experiment {
    const char* reynolds;
    double viscosity, gravity, density, peak;
    int steps;
  };
  results found;
  for (const experiment& run : {experiment{"32", 0.01133, 1.5967e-3, 1.16667, 0.03820, 2100},
                                experiment{"1.5", 0.12143, 4.5291e-3, 1.15464, 0.01894, 3000}}) {
    const variant kind = plain_spatial();
    const auto fluid = kind.make({.cells = {61, 61, 97}, .viscosity = run.viscosity});
    fluid->add_wall(plbm::complement{plbm::cuboid{{1, 1, 1}, {61, 61, 97}}});
    plbm::suspension bodies(*fluid, {.gravity = {0, 0, -run.gravity}});
    const plbm::body ball =
        bodies.add({.shape = plbm::sphere{{31, 31, 1 + 72 + 4.5}, 4.5}, .density = run.density});
    // The staircase makes the speed ripple from cell to cell, so it is taken over about two of them.
    const int stretch = static_cast<int>(2 / run.peak);
    double peak = 0;
    while (fluid->steps() < static_cast<std::uint64_t>(run.steps)) {
      const double before = bodies.get(plbm::position, ball).z();
      plbm::step(*fluid, bodies, stretch);
      peak = std::max(peak, (before - bodies.get(plbm::position, ball).z()) / stretch);
    }
    found.push_back({text("ten Cate's sphere at Re ", run.reynolds, ": peak speed"), kind.name(), run.peak,
                     peak, 0.05 * run.peak});
    if (how == depth::brief) break;
  }
  return found;
}

results spinning_sphere(depth how) {
  const int side = how == depth::full ? 48 : 32;
  constexpr double rate = 2e-4;
  constexpr double drift = 0.005;
  const variant kind = plain_spatial();
  results found;
  for (const bool crosses : {false, true}) {
    // The sphere drifts through eight cells, which average its staircase.
    sheared_cube cube(kind, side, 0.5, rate, drift);
    const plbm::body ball = cube.add(plbm::sphere{{7.3, crosses ? side - 5.5 : side / 2.0 - 5.5, 9.8}, 4});
    cube.step(300);
    const Eigen::Quaterniond before = cube.bodies.orientation(ball);
    const int steps = static_cast<int>(8 / drift);
    cube.step(steps);
    const Eigen::AngleAxisd turn(cube.bodies.orientation(ball) * before.inverse());
    found.push_back({text("a sphere's spin over the shear rate", crosses ? ", across the plane" : ""),
                     kind.name(), 0.5, -turn.angle() * turn.axis().z() / (steps * rate), 0.005});
  }
  return found;
}

results jeffery_orbit(depth how) {
  constexpr double rate = 1e-3;
  const int side = how == depth::full ? 48 : 32;
  const variant kind = plain_spatial();
  sheared_cube cube(kind, side, 0.5, rate);
  const plbm::body grain =
      cube.add(plbm::ellipsoid{{side / 2.0, side / 2.0, side / 2.0 + 0.3}, {6, 3, 3}, {-0.3, 1, 0}});
  // It turns fastest across the flow, so the times of those passages are sharp.
  std::vector<double> passages;
  for (double last = -1; passages.size() < 2 && cube.fluid->steps() < 20000;) {
    cube.step(10);
    const double along = cube.bodies.get(plbm::heading, grain).x() * (passages.empty() ? 1 : -1);
    if (last < 0 && along >= 0)
      passages.push_back(static_cast<double>(cube.fluid->steps()) - 10 * along / (along - last));
    last = along >= 0 ? -1 : along;
  }
  return {{"Jeffery's orbit, aspect ratio 2: period times rate", kind.name(), 5 * pi,
           2 * rate * (passages.at(1) - passages[0]), 0.03 * 5 * pi}};
}

results body_temperature(depth how) {
  constexpr double kT = 1e-4;
  constexpr int side = 14;
  const variant kind = noisy_spatial();
  results found;
  for (const auto& [radius, density] : {std::pair{2.5, 1.0}, {4, 1}, {2.5, 0.1}}) {
    const auto fluid = kind.make({.cells = {side, side, side}, .viscosity = 1.0 / 6, .kT = kT, .seed = 3});
    plbm::suspension bodies(*fluid);
    const plbm::body ball = bodies.add({.shape = plbm::sphere{{3.3, 7.1, 13.6}, radius}, .density = density});
    const double mass = bodies.mass(ball);
    const double whole_mass = mass + side * side * side - volume_of(radius);  // which stays at rest
    plbm::step(*fluid, bodies, 500);
    estimate moving;
    estimate turning;
    for (int sample = 0; sample < (how == depth::full ? 20000 : 6000); ++sample) {
      plbm::step(*fluid, bodies, 3);
      moving.add(mass * bodies.get(plbm::velocity, ball).squaredNorm() / (3 * kT * (1 - mass / whole_mass)));
      turning.add(0.4 * mass * radius * radius * bodies.get(plbm::angular_velocity, ball).squaredNorm() /
                  (3 * kT));
    }
    const std::string name = text("a body of radius ", radius, ", density ", density);
    const double bound = how == depth::full ? 0.03 : 0.06;
    found.push_back(moving.beside(1, bound, name + ": T/kT, moving", kind.name()));
    found.push_back(turning.beside(1, bound, name + ": T/kT, turning", kind.name()));
    if (how == depth::brief) break;
  }
  return found;
}

results body_diffusion(depth how) {
  constexpr double kT = 3e-4;
  constexpr double force = 0.05;
  constexpr int lag = 50;
  const int side = how == depth::full ? 16 : 12;
  const variant kind = noisy_spatial();
  const auto fluid = kind.make({.cells = {side, side, side}, .viscosity = 0.5, .seed = 5});
  plbm::suspension bodies(*fluid, {.balance_forces = true});
  const Eigen::Vector3d pull = force * Eigen::Vector3d(0.8, 0.48, 0.36);
  const plbm::body ball = bodies.add({.shape = plbm::sphere{{3.3, 7.1, 9.6}, 3}, .force = pull});
  const auto moved_in = [&](int steps) -> Eigen::Vector3d {
    const Eigen::Vector3d before = bodies.get(plbm::position, ball);
    plbm::step(*fluid, bodies, steps);
    return bodies.get(plbm::position, ball) - before;
  };
  moved_in(300);
  const double mobility = moved_in(5000).dot(pull) / (5000 * force * force);

  bodies.set(plbm::external_force, ball, {});
  fluid->set_kT(kT);
  Eigen::Vector3d earlier = moved_in(500);
  estimate ratio;
  for (int sample = 0; sample < (how == depth::full ? 8000 : 1000); ++sample) {
    // From one lag to two the mean square grows by 6D times the lag, whatever inertia has taken from it.
    const Eigen::Vector3d later = moved_in(lag);
    if (sample > 0) ratio.add((later.squaredNorm() + 2 * later.dot(earlier)) / (6 * lag * kT * mobility));
    earlier = later;
  }
  return {ratio.beside(1, how == depth::full ? 0.05 : 0.15, "a body's diffusion over kT times its mobility",
                       kind.name())};
}

results squirmer_speed(depth how) {
  constexpr double b1 = 0.003;
  constexpr double radius = 6;
  constexpr int side = 32;
  const variant kind = plain_spatial();
  const Eigen::Vector3d way = Eigen::Vector3d(3, 1, 2).normalized();
  results found;
  for (const double beta : {-3, 3, 0}) {
    const auto fluid = kind.make({.cells = {side, side, side}, .viscosity = 1.0 / 6});
    plbm::suspension bodies(*fluid);
    const plbm::body swimmer = bodies.add(
        {.shape = plbm::sphere{{16, 16, 16}, radius}, .swimming = plbm::squirmer{b1, beta * b1, way}});
    plbm::step(*fluid, bodies, 400);
    const Eigen::Vector3d start = bodies.get(plbm::position, swimmer);
    constexpr int steps = 1200;
    plbm::step(*fluid, bodies, steps);
    const double speed = ((bodies.get(plbm::position, swimmer) - start) / steps - mean_flow(*fluid)).dot(way);
    const double exact = 2 * b1 / 3 * (1 - volume_of(radius) / (side * side * side));
    found.push_back(
        {text("a squirmer with B2/B1 = ", beta, ": speed"), kind.name(), exact, speed, 0.03 * exact});
    if (how == depth::brief) break;
  }
  return found;
}

results lubrication_force(depth how) {
  constexpr std::array gaps{0.01, 0.02, 0.05, 0.1, 0.2, 0.5};
  constexpr std::array at_wall{101.896, 51.761, 21.586, 11.459, 6.341, 3.205};
  constexpr std::array between{53.422, 28.114, 12.711, 7.413, 4.626, 2.772};
  const variant kind = plain_spatial("double");
  results found;
  for (const bool has_wall : {true, false}) {
    for (int k = 0; k < std::ssize(gaps); k += how == depth::full ? 1 : 3) {
      const double exact = has_wall ? at_wall[k] : between[k];
      // A thin gap holds a layer of fluid cells or none, so the places are spread evenly across a cell.
      const int places = how == depth::full ? 8 : 4;
      double force = 0;
      for (int place = 0; place < places; ++place) {
        Eigen::Vector3d shift = random_array(3, 0, 0.5, place);
        shift.z() = (place + 0.5) / (2 * places);
        force += squeezing_force(kind, gaps[k], has_wall, how == depth::full ? 48 : 32, shift) / places;
      }
      found.push_back(
          {text("Brenner's force ", has_wall ? "at a wall" : "between spheres", ", gap ", gaps[k], " radii"),
           kind.name(), exact, force, 0.1 * exact});
    }
  }
  return found;
}

results suspension_viscosity(depth how) {
  const variant kind = plain_spatial("double");
  const int places = how == depth::full ? 8 : 2;
  double increment = 0;
  double crowded = 0;
  for (int seed = 0; seed < places; ++seed) {
    sheared_cube dilute(kind, 40, 1.0 / 6, 1e-6);
    dilute.add(plbm::sphere{Eigen::Vector3d(random_array(3, 20, 20, seed)), 5});
    dilute.step(600);
    increment += (dilute.relative_viscosity() - 1) / (volume_of(5) / (40 * 40 * 40)) / places;
    if (how == depth::brief && seed > 0) continue;

    sheared_cube dense(kind, 48, 1.0 / 6, 1e-6);
    const packing spheres(3, 48, 103, 4, seed, 1000);
    for (const auto& centre : spheres.centres().colwise()) dense.add(plbm::sphere{centre, 4});
    dense.step(how == depth::full ? 600 : 300);
    crowded += dense.relative_viscosity() / (how == depth::full ? places : 1);
  }
  return {{"Einstein's increment of the viscosity, over phi", kind.name(), 2.5, increment, 0.05 * 2.5},
          {"relative viscosity at phi = 0.25", kind.name(), 2.17, crowded, 0.05 * 2.17}};
}

results dense_shear(depth how) {
  constexpr double radius = 4;
  constexpr double rate = 1e-3;
  const int side = how == depth::full ? 40 : 24;
  const int strain = how == depth::full ? 10 : 2;
  const variant kind = plain_spatial();
  sheared_cube cube(kind, side, 1.0 / 6, rate);
  const packing spheres(3, side, static_cast<int>(std::ceil(0.45 * std::pow(side, 3) / volume_of(radius))),
                        radius, 1);
  for (const auto& centre : spheres.centres().colwise()) cube.add(plbm::sphere{centre, radius});
  double least = side;
  while (static_cast<double>(cube.fluid->steps()) * rate < strain) {
    cube.step(5);
    least = std::min(least, least_gap(cube, radius));
  }
  cube.fluid->check();
  return {{text("phi = 0.45 up to a strain of ", strain, ": least gap"), kind.name(), 0, least, 0, true}};
}

}  // namespace test
