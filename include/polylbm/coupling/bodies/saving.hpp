#pragma once

// How a checkpoint holds bodies: an array for each member of their state, with a row for each.

#include <polylbm/core/on_demand.hpp>
#include <polylbm/coupling/bodies/admission.hpp>
#include <polylbm/coupling/bodies/options.hpp>
#include <polylbm/coupling/bodies/state.hpp>
#include <polylbm/field/state/fields.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace polylbm::detail {

struct saved_bodies {
  suspension_options options;
  std::vector<body_state> states{};
  std::uint64_t last_id = 0;
  bool walls_checked = false;  ///< whether a step has found the bodies clear of the present walls
};

inline std::vector<std::pair<const char*, std::span<double>>> columns_of(body_state& state) {
  const auto one = [](double& value) { return std::span(&value, 1); };
  return {{"radii", state.radii.elements},
          {"mass", one(state.mass)},
          {"volume", one(state.volume)},
          {"squirming", state.modes.elements},
          {"own_heading", state.own_heading.elements},
          {"charge", one(state.charge)},
          {"driven", one(state.driven)},
          {"external_load", state.external.elements},
          {"position", state.position.elements},
          {"periods", state.periods.elements},
          {"orientation", state.orientation.elements},
          {"motion", state.motion.elements},
          {"footing/position", state.footing.position.elements},
          {"footing/orientation", state.footing.orientation.elements},
          {"footing/motion", state.footing.motion.elements},
          {"footing/shear", state.footing.shear.elements},
          {"density_around", one(state.density_around)},
          {"mass_owed", one(state.mass_owed)},
          {"solute_load", state.solute_load.elements},
          {"hydrodynamic_load", state.hydrodynamic.elements},
          {"virial", state.virial.elements}};
}

template <on_demand = void>
void describe_bodies(state_writer& out, saved_bodies all) {
  out.put("suspension/gravity", all.options.gravity);
  out.put("suspension/balance_forces", as_flag(all.options.balance_forces));
  out.put("suspension/repulsion", all.options.repulsion);
  out.put("suspension/lubrication", as_flag(all.options.lubrication));
  out.put("suspension/last_id", all.last_id);
  if (all.states.empty()) return;
  out.put("suspension/walls_checked", as_flag(all.walls_checked));

  const auto names = columns_of(all.states[0]);
  std::vector<std::vector<double>> tables(names.size());
  std::vector<std::uint64_t> ids;
  for (body_state& each : all.states) {
    ids.push_back(each.id);
    for (std::size_t k = 0; const auto& [name, values] : columns_of(each))
      std::ranges::copy(values, std::back_inserter(tables[k++]));
  }
  out.put("suspension/id", ids);
  for (std::size_t k = 0; k < names.size(); ++k)
    out.put(text("suspension/", names[k].first), tables[k], names[k].second.size());
}

/// Kernels find cells from these numbers.
template <on_demand = void>
void require_placeable(const body_state& state, const body_box& frame) {
  require_fit(state, frame);
  const vec<double, 4>& shear = state.footing.shear;
  bool is_sound = shear[0] >= -1 && shear[0] < frame.dimensions && shear[1] >= 0 && shear[1] < frame.dimensions;
  for (int a = 0; a < 3; ++a) {
    for (const double place : {state.position[a], state.footing.position[a]})
      is_sound = is_sound && place >= 0 && place <= frame.part.whole.upper[a];
  }
  if (!is_sound) fail("body ", state.id, " does not lie in the box");
}

/// Options that the state does not have stay as they are.
template <on_demand = void>
saved_bodies read_bodies(const state_reader& in, const suspension_options& present, const body_box& frame) {
  if (!in.has("suspension/last_id")) return {present};
  saved_bodies found{{in.vector("suspension/gravity"), in.flag("suspension/balance_forces"),
                      in.value<double>("suspension/repulsion"), in.flag("suspension/lubrication")},
                     {},
                     in.value<std::uint64_t>("suspension/last_id")};
  require_sound(found.options, frame.dimensions);
  if (!in.has("suspension/id")) return found;
  found.walls_checked = in.flag("suspension/walls_checked");

  const std::uint64_t count = in.rows("suspension/id");
  const std::vector<std::uint64_t> ids = in.numbers<std::uint64_t>("suspension/id", {count});
  std::vector<std::vector<double>> tables;
  body_state state{};
  const auto columns = columns_of(state);
  for (const auto& [name, values] : columns) {
    tables.push_back(in.numbers<double>(text("suspension/", name), values.size() == 1
                                                                       ? array_shape{count}
                                                                       : array_shape{count, values.size()}));
    for (const double value : tables.back()) require_finite(name, value);
  }
  for (std::size_t row = 0; row < count; ++row) {
    if (ids[row] <= state.id || ids[row] > found.last_id) fail("the bodies' ids are out of order");
    state.id = ids[row];
    for (std::size_t k = 0; const auto& [name, values] : columns)
      std::copy_n(&tables[k++][row * values.size()], values.size(), values.data());
    require_placeable(state, frame);
    found.states.push_back(state);
  }
  return found;
}

}  // namespace polylbm::detail
