#include "beads.hpp"
#include "colloids.hpp"
#include "ion_rows.hpp"
#include "machine.hpp"
#include "peer.hpp"
#include "porous.hpp"
#include "row.hpp"
#include "solvers.hpp"

#include <cmath>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {
namespace {

/// Many steps at a time, or the wait at the end of a timing would count as much as several of them.
measurement time_small_steps(const model& kind, bool replayed) {
  constexpr int steps = 50;
  const own_queue queue;
  plbm::any_fluid fluid = stirred(kind, {32, 32, 32}, queue.get());
  const std::function<void()> run = [&] { fluid.step(steps); };
  run();
  return measure(fluid, kind.cell_bytes(), 2, replayed ? queue.recorded(run) : run, queue.get())
      .for_one_of(steps);
}

measurement time_walls(const model& kind) {
  plbm::any_fluid fluid = stirred(kind);
  fluid.add_wall(middle_sphere());
  return time_steps(kind, std::move(fluid));
}

/// A duct along x, from an inflow to a fixed pressure, around a smooth sphere.
measurement time_channel(const model& kind) {
  plbm::any_fluid fluid = stirred(kind);
  const double length = side();
  fluid.add_wall(plbm::complement{plbm::cuboid{{0, 1, 1}, {length, length - 1, length - 1}}});
  fluid.add_wall(plbm::smooth{plbm::sphere{{length / 4, length / 2, length / 2}, length / 8}});
  fluid.add_opening(plbm::plane{{1, 0, 0}, {1, 0, 0}}, plbm::inflow{{0.01, 0, 0}});
  fluid.add_opening(plbm::plane{{length - 1, 0, 0}, {-1, 0, 0}}, plbm::fixed_pressure{});
  return time_steps(kind, std::move(fluid));
}

measurement time_shear(const model& kind) {
  plbm::any_fluid fluid = stirred(kind);
  fluid.set_shear({.flow = plbm::axis::x, .normal = plbm::axis::y}, plbm::steady_shear{.velocity = 0.0123});
  return time_steps(kind, std::move(fluid));
}

/// Calls `time(particles)` with beads in the precision that the fluid computes in.
template <std::invocable<plbm::particles> Time>
measurement with_beads(const model& kind, std::size_t count, double width, double lowest, double highest,
                       const Time& time) {
  if (kind.precision.ends_with("double")) return time(beads<double>(count, width, lowest, highest).arrays());
  return time(beads<float>(count, width, lowest, highest).arrays());
}

/// The coupling alone, of a million particles in 256³ cells, or as many for each cell in a smaller box.
measurement time_particles(const model& kind) {
  plbm::any_fluid fluid = stirred(kind);
  const std::size_t count = 1000000 * fluid.bounds().volume() / (256 * 256 * 256);
  return with_beads(kind, count, side(), 0, side(), [&](const plbm::particles& points) {
    return measure(fluid, kind.cell_bytes(), 1, [&] { plbm::couple(fluid, points); });
  });
}

/// A thermal step in a slit of 32³ cells with a thousand particles, launched plainly or replayed from a graph.
measurement time_small_box(const model& kind, bool replayed) {
  constexpr int steps = 20;
  const own_queue queue;
  plbm::any_fluid fluid = make_fluid(kind, {.cells = {32, 32, 32}, .viscosity = 0.1, .kT = 1e-5}, queue.get());
  fluid.add_wall(plbm::plane{.point = {0, 0, 1}, .normal = {0, 0, 1}});
  fluid.add_wall(plbm::plane{.point = {0, 0, 31}, .normal = {0, 0, -1}});
  return with_beads(kind, 1000, 32, 1, 31, [&](const plbm::particles& points) {
    const std::function<void()> run = [&] {
      for (int step = 0; step < steps; ++step) {
        plbm::couple(fluid, points);
        fluid.step();
      }
    };
    run();
    return measure(fluid, kind.cell_bytes(), 2, replayed ? queue.recorded(run) : run, queue.get())
        .for_one_of(steps);
  });
}

measurement time_sum(const model& kind, plbm::any_fluid::quantity which) {
  const plbm::any_fluid fluid = stirred(kind);
  return measure(fluid, kind.cell_bytes(), 1, [&] {
    if (!fluid.sum(which).allFinite()) throw std::runtime_error("the sum is not finite");
  });
}

row shaped_row(const std::string& name, const model& kind, plbm::extents cells = {256, 256, 256}) {
  return {name, [=] { return time_steps(kind, stirred(kind, scaled(cells))); }};
}

void append(std::vector<row>& all, const std::vector<row>& more) {
  all.insert(all.end(), more.begin(), more.end());
}

/// These are timed in both storages. Only the first few are timed in mixed precision.
std::vector<row> fluid_rows(const model& plain, const model& thermal) {
  std::vector<row> all{shaped_row("trt", plain),
                       shaped_row("thermal", thermal),
                       {"walls", [=] { return time_walls(plain); }},
                       {"channel", [=] { return time_channel(plain); }},
                       {"porous", [=] { return time_porous(plain); }},
                       {"lees_edwards", [=] { return time_shear(plain); }},
                       {"particles", [=] { return time_particles(thermal); }},
                       {"colloids", [=] { return time_colloids(thermal, 0.2); }},
                       {"colloids_dilute", [=] { return time_colloids(thermal, 0); }}};
  if (plain.is_mixed()) return all;
  append(all, {shaped_row("odd_cube", plain, {250, 250, 250}),
               shaped_row("brick", plain, {300, 200, 100}),
               shaped_row("slab", plain, {2048, 2048, 4}),
               shaped_row("flat", plain, {2048, 2048, 1}),
               shaped_row("thin", plain, {1, 2048, 2048}),
               {"trt_32", [=] { return time_small_steps(plain, false); }},
               {"porous_setup", [=] { return time_porous_setup(plain); }},
               {"sum", [=] { return time_sum(plain, plbm::momentum_density); }},
               {"sum_pressure", [=] { return time_sum(plain, plbm::pressure_tensor); }},
               {"small_box", [=] { return time_small_box(thermal, false); }}});
  if (plbm::detail::replayable<backend>) {
    append(all, {{"small_box_graph", [=] { return time_small_box(thermal, true); }},
                 {"trt_32_graph", [=] { return time_small_steps(plain, true); }}});
  }
  return all;
}

std::vector<row> moment_rows(const std::string& precision) {
  std::vector<row> all =
      fluid_rows({.precision = precision, .collision = "regularized", .keeps_moments = true},
                 {.precision = precision, .collision = "thermal_regularized", .keeps_moments = true});
  for (row& each : all)
    each.name = "moments" + (each.name.starts_with("trt") ? each.name.substr(3) : '_' + each.name);
  const model compact{
      .precision = precision, .collision = "regularized", .keeps_moments = true, .compact = true};
  all.push_back(shaped_row("moments_compact", compact));
  return all;
}

std::vector<row> policy_rows(const std::string& precision) {
  return {shaped_row("mrt", {precision, "mrt"}), shaped_row("scalar_policy", {precision, "scalar_smagorinsky"}),
          shaped_row("smagorinsky", {precision, "smagorinsky"}),
          shaped_row("trt_d3q27", {precision, "trt", "d3q27"}),
          shaped_row("trt_d2q9", {precision, "trt", "d2q9"}, {4096, 4096, 1})};
}

}  // namespace

std::vector<std::string> precision_names() { return plbm::names_of(all_precisions); }

std::vector<row> rows(const std::string& precision, const std::string& python) {
  const model plain{precision};
  std::vector<row> all = fluid_rows(plain, {precision, "thermal_mrt"});
  append(all, moment_rows(precision));
  if (plain.is_mixed()) return all;
  append(all, policy_rows(precision));
  append(all, ion_rows(plain));
  if (!python.empty()) {
    const std::vector<row> in_turns = peer_rows(plain, python);
    all.insert(all.erase(all.begin()), in_turns.begin(), in_turns.end());
  }
  return all;
}

}  // namespace bench
