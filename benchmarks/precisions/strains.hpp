#pragma once

#include "problems.hpp"
#include "trials.hpp"

#include <cmath>
#include <vector>

// Where each format stops being right. Each function returns a relative error.

namespace bench {

/// Couette flow across 14 cells.
template <format F>
double slow_flow(double speed) {
  typename flow_problem<F>::flow fluid({.cells = {16, 16, 1}, .viscosity = F::viscosity_at_walls});
  fluid.add_wall(plbm::plane{.point = {0, 1, 0}, .normal = {0, 1, 0}});
  fluid.add_wall(plbm::plane{.point = {0, 15, 0}, .normal = {0, -1, 0}}, {speed, 0, 0});
  fluid.step(settling<F>(1000));
  fluid.check();
  return error_of_flow(
      fluid, [&](const Eigen::Vector3d& at) { return Eigen::Vector3d(speed * (at.y() - 1) / 14, 0, 0); });
}

inline constexpr double drift_speed = 0.01;

template <format F, plbm::collision_for<plbm::d3q19, float> Collision = typename F::collision>
auto drifting(const typename flow_problem<F, Collision>::flow::options& options) {
  typename flow_problem<F, Collision>::flow fluid(options);
  fluid.fill(plbm::velocity, {drift_speed, 0, 0});
  return fluid;
}

/// The momentum that a drifting fluid gains.
template <format F>
double weak_force(double force) {
  constexpr int steps = 4000;
  auto fluid = drifting<F>({.cells = {32, 16, 16}, .viscosity = 0.1, .body_force = {force, 0, 0}});
  const double before = fluid.sum(plbm::momentum_density).x();
  fluid.step(steps);
  fluid.check();
  const double gained = fluid.sum(plbm::momentum_density).x() - before;
  return std::abs(gained / (force * steps * static_cast<double>(fluid.bounds().volume())) - 1);
}

/// The temperature of a drifting fluid, whose standard error is 0.2 %.
template <format F>
double small_kT(double kT) {
  constexpr int samples = 20;
  auto fluid = drifting<F, warm<F>>({.cells = {32, 16, 16}, .viscosity = 0.1, .kT = kT});
  fluid.step(300);
  double variance = 0;
  for (int sample = 0; sample < samples; ++sample) {
    fluid.step(20);
    const Eigen::Matrix3Xd flow = fluid.get(plbm::velocity).reshaped(3, Eigen::AutoSize);
    variance += (flow.colwise() - flow.rowwise().mean()).array().square().mean() / samples;
  }
  fluid.check();
  return std::abs(variance / kT - 1);
}

/// The momentum of a small, warm, drifting fluid.
template <format F>
double long_run(int steps) {
  auto fluid = drifting<F, warm<F>>({.cells = {16, 4, 4}, .viscosity = 0.1, .kT = 1e-6});
  const Eigen::Vector3d before = fluid.sum(plbm::momentum_density);
  fluid.step(steps);
  fluid.check();
  return (fluid.sum(plbm::momentum_density) - before).norm() / before.norm();
}

template <format F>
std::vector<strain> strains() {
  using plbm::detail::text;
  std::vector<strain> all;
  for (const double speed : {1e-2, 1e-6, 1e-8, 1e-9, 1e-10})
    all.push_back({text("wall speed ", speed), [=] { return slow_flow<F>(speed); }});
  for (const double force : {1e-6, 1e-8, 1e-9, 1e-10, 1e-12})
    all.push_back({text("force ", force), [=] { return weak_force<F>(force); }});
  for (const double kT : {1e-6, 1e-9, 1e-10, 1e-12, 1e-16, 1e-20})
    all.push_back({text("kT ", kT), [=] { return small_kT<F>(kT); }});
  for (const int steps : {10000, 1000000})
    all.push_back({text(steps, " steps"), [=] { return long_run<F>(steps); }});
  return all;
}

}  // namespace bench
