// Brownian colloids under shear. In a time t they spread 1 + (rate t)²/3 times as much along the flow as across
// it.

#include "backend.hpp"

#include <polylbm/polylbm.hpp>

#include <cmath>
#include <cstddef>
#include <cstdio>
#include <exception>
#include <vector>

namespace plbm = polylbm;

constexpr int side = 32;
constexpr double rate = 2e-3;
constexpr int every = 100;
constexpr int frames = 200;
constexpr int lag = 10;
constexpr double strain = rate * every * lag;

plbm::vector3 mean_flow(const Eigen::Vector3d& at) { return {rate * (at.y() - side / 2.0), 0, 0}; }

std::vector<Eigen::Matrix3Xd> record_positions() {
  plbm::fluid<plbm::d3q19, float, plbm::thermal<plbm::trt>, example_backend> fluid(
      {.cells = {side, side, side}, .viscosity = 0.1, .kT = 1e-3, .seed = 1});
  fluid.set(plbm::velocity, mean_flow);
  fluid.set_shear({.flow = plbm::axis::x, .normal = plbm::axis::y}, plbm::steady_shear{rate * side});
  plbm::suspension colloids(fluid);
  for (const double x : {8, 24}) {
    for (const double y : {4, 12, 20, 28}) {
      for (const double z : {8, 24})
        colloids.add({.shape = plbm::sphere{{x, y, z + y}, 2}, .velocity = mean_flow({x, y, z})});
    }
  }

  std::vector<Eigen::Matrix3Xd> track;
  for (int frame = 0; frame < frames; ++frame) {
    plbm::step(fluid, colloids, every);
    track.push_back(colloids.get(plbm::position));
  }
  fluid.check();
  return track;
}

int main() try {
  const std::vector<Eigen::Matrix3Xd> track = record_positions();
  Eigen::Vector3d spread = Eigen::Vector3d::Zero();
  for (std::size_t first = 0; first + lag < track.size(); ++first) {
    Eigen::Matrix3Xd moves = track[first + lag] - track[first];
    // This is what the flow at the start would have carried.
    moves.row(0).array() -= strain * (track[first].row(1).array() - side / 2.0);
    spread += moves.rowwise().squaredNorm();
  }

  const double ratio = spread.x() / spread.tail(2).mean();
  const double expected = 1 + strain * strain / 3;
  const double standard_error = expected * std::sqrt(3.0 * lag / static_cast<double>(frames * track[0].cols()));
  std::printf("at a strain of %.1f: %.2f ± %.2f, expected %.2f\n", strain, ratio, standard_error, expected);
  return std::abs(ratio - expected) < 3 * standard_error ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
