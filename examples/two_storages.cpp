// Taylor and Green's vortex breaks down under Smagorinsky's model, once in each storage. The flow is the same,
// and a step with moments moves half as many bytes.

#include "backend.hpp"
#include "smagorinsky.hpp"

#include <polylbm/polylbm.hpp>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <exception>
#include <numbers>

namespace plbm = polylbm;

constexpr int side = 48;
constexpr int steps = 400;
constexpr double speed = 0.05;

template <class Storage>
Eigen::VectorXd flow_in() {
  plbm::fluid<plbm::d3q19, float, plbm::ghost_free<smagorinsky>, example_backend, Storage> fluid(
      {.cells = {side, side, side}, .viscosity = 1e-3, .collision = {.constant = 0.17F}});
  fluid.set(plbm::velocity, [](const Eigen::Vector3d& position) {
    const Eigen::Array3d phase = 2 * std::numbers::pi / side * position;
    const Eigen::Array3d sine = phase.sin();
    const Eigen::Array3d cosine = phase.cos();
    return plbm::vector3{speed * sine.x() * cosine.y() * cosine.z(),
                         -speed * cosine.x() * sine.y() * cosine.z()};
  });
  const double energy = fluid.get(plbm::velocity).squaredNorm();

  const auto start = std::chrono::steady_clock::now();
  fluid.step(steps);
  fluid.synchronize();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

  Eigen::VectorXd flow = fluid.get(plbm::velocity);
  constexpr double volume = side * side * side;
  std::printf("%-12s %12.6f %13.1f %7.0f\n", Storage::name.data(), flow.squaredNorm() / energy,
              static_cast<double>(fluid.bytes()) / volume, volume * steps / elapsed.count() / 1e6);
  return flow;
}

int main() try {
  std::printf("%-12s %12s %13s %7s\n", "storage", "energy left", "bytes a cell", "MLUPS");
  const Eigen::VectorXd of_populations = flow_in<plbm::store_populations>();
  const Eigen::VectorXd of_moments = flow_in<plbm::store_moments>();
  const double difference = (of_moments - of_populations).lpNorm<Eigen::Infinity>() / speed;
  std::printf("The velocities differ by %.1e of the first speed.\n", difference);
  return difference < 1e-5 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
