#pragma once

#include "beads.hpp"
#include "ion_rows.hpp"
#include "machine.hpp"
#include "row.hpp"
#include "stirred.hpp"

#include <polylbm/polylbm.hpp>

#include <cmath>
#include <concepts>
#include <numbers>
#include <stdexcept>
#include <vector>

namespace bench {

template <class Fluid>
measurement time_steps(Fluid fluid) {
  return measure(fluid, 2, [&] { fluid.step(); });
}

template <std::floating_point Real>
measurement time_walls() {
  auto fluid = stirred<plbm::d3q19, Real, plbm::trt>();
  const double radius = side * std::cbrt(3 * 0.125 / (4 * std::numbers::pi));
  fluid.add_wall(plbm::sphere{.center = {side / 2, side / 2, side / 2}, .radius = radius});
  return time_steps(std::move(fluid));
}

template <std::floating_point Real>
measurement time_shear() {
  auto fluid = stirred<plbm::d3q19, Real, plbm::trt>();
  fluid.set_shear({.flow = plbm::axis::x, .normal = plbm::axis::y}, plbm::steady_shear{.velocity = 0.0123});
  return time_steps(std::move(fluid));
}

/// The coupling alone, of a million particles in 256³ cells, or as many for each cell in a smaller box.
template <std::floating_point Real>
measurement time_particles() {
  auto fluid = stirred<plbm::d3q19, Real, plbm::thermal<plbm::mrt>>({}, 1e-5);
  const beads<Real> points(1000000 * fluid.bounds().volume() / (256 * 256 * 256), side, 0, side);
  return measure(fluid, 1, [&] { plbm::couple(fluid, points.arrays()); });
}

/// A thermal step in a slit of 32³ cells with a thousand particles, launched plainly or replayed from a graph.
template <std::floating_point Real>
measurement time_small_box(bool replayed) {
  const own_queue queue;
  plbm::fluid<plbm::d3q19, Real, plbm::thermal<plbm::mrt>, backend> fluid(
      {.cells = {32, 32, 32}, .viscosity = 0.1, .kT = 1e-5}, queue.get());
  fluid.add_wall(plbm::plane{.point = {0, 0, 1}, .normal = {0, 0, 1}});
  fluid.add_wall(plbm::plane{.point = {0, 0, 31}, .normal = {0, 0, -1}});
  const beads<Real> points(1000, 32, 1, 31);
  constexpr int steps = 20;
  const std::function<void()> run = [&] {
    for (int step = 0; step < steps; ++step) {
      plbm::couple(fluid, points.arrays());
      fluid.step();
    }
  };
  run();
  measurement result = measure(fluid, 2, replayed ? queue.recorded(run) : run);
  result.seconds /= steps;
  return result;
}

template <std::floating_point Real, auto Quantity>
measurement time_sum() {
  const auto fluid = stirred<plbm::d3q19, Real, plbm::trt>();
  return measure(fluid, 1, [&] {
    if (!fluid.sum(Quantity).allFinite()) throw std::runtime_error("the sum is not finite");
  });
}

template <std::floating_point Real>
std::vector<row> rows() {
  constexpr plbm::mrt four_rates{.bulk_rate = 1.2, .odd_rate = 1.4, .even_rate = 1.1};
  std::vector<row> all{
      {"trt", [] { return time_steps(stirred<plbm::d3q19, Real, plbm::trt>()); }},
      {"mrt", [=] { return time_steps(stirred<plbm::d3q19, Real, plbm::mrt>(four_rates)); }},
      {"trt_d3q27", [] { return time_steps(stirred<plbm::d3q27, Real, plbm::trt>()); }},
      {"walls", time_walls<Real>},
      {"sum", time_sum<Real, plbm::momentum_density>},
      {"sum_pressure", time_sum<Real, plbm::pressure_tensor>},
      {"thermal",
       [=] { return time_steps(stirred<plbm::d3q19, Real, plbm::thermal<plbm::mrt>>(four_rates, 1e-5)); }},
      {"lees_edwards", time_shear<Real>},
      {"particles", time_particles<Real>},
      {"small_box", [] { return time_small_box<Real>(false); }}};
  if (plbm::detail::replayable<backend>)
    all.push_back({"small_box_graph", [] { return time_small_box<Real>(true); }});
  for (row& each : ion_rows<Real>()) all.push_back(std::move(each));
  return all;
}

}  // namespace bench
