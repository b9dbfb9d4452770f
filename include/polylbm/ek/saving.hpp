#pragma once

#include <polylbm/core/policy.hpp>
#include <polylbm/ek/boundaries/saving.hpp>
#include <polylbm/ek/solution_definitions.hpp>
#include <polylbm/ek/species/saving.hpp>
#include <polylbm/field/state/fields.hpp>

#include <algorithm>
#include <any>
#include <cmath>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

// How an electrolyte hands its state to a checkpoint, and takes it back.

namespace polylbm::detail {

template <on_demand = void>
void describe_options(state_writer& out, const solution_options& options) {
  put_cells(out, "electrolyte", options.cells);
  out.put("electrolyte/kT", options.kT);
  out.put("electrolyte/permittivity", options.permittivity);
  out.put("electrolyte/external_field", options.external_field);
  out.put("electrolyte/seed", options.seed);
  out.put("electrolyte/fitted_walls", as_flag(options.fitted_walls));
  if (const auto* const goal = std::any_cast<iterative_poisson>(&options.poisson)) {
    out.put("electrolyte/iterative_poisson/tolerance", goal->tolerance.value_or(0));
    out.put("electrolyte/iterative_poisson/most_iterations", goal->most_iterations);
  }
}

/// Constants that the state does not have stay as they are.
template <on_demand = void>
solution_options read_options(const state_reader& in, solution_options options) {
  options.kT = in.value<double>("electrolyte/kT");
  options.permittivity = in.value<double>("electrolyte/permittivity");
  options.external_field = in.vector("electrolyte/external_field");
  options.seed = in.value<std::uint64_t>("electrolyte/seed");
  if (in.has("electrolyte/fitted_walls")) options.fitted_walls = in.flag("electrolyte/fitted_walls");
  auto* const goal = std::any_cast<iterative_poisson>(&options.poisson);
  if (goal != nullptr && in.has("electrolyte/iterative_poisson/tolerance")) {
    const auto tolerance = in.value<double>("electrolyte/iterative_poisson/tolerance");
    *goal = {tolerance == 0 ? std::nullopt : std::optional(tolerance),
             in.value<int>("electrolyte/iterative_poisson/most_iterations")};
  }
  return options;
}

template <native_real Real, backend Backend>
std::string solution<Real, Backend>::policy_names() const {
  return text(own_name<Real>(), ' ', models_.transport->scheme_name, ' ', models_.poisson->name);
}

/// Does not solve for the potential, which would move the start of the next iteration.
template <native_real Real, backend Backend>
void solution<Real, Backend>::describe(state_writer& out) {
  refresh();
  describe_options(out, options_);
  out.put("electrolyte/links", models_.transport->limits.links);
  out.put_text("electrolyte/policies", policy_names());
  out.put("electrolyte/steps", steps());
  out.put("electrolyte/limits_checked", as_flag(limits_checked_));
  out.put("electrolyte/most_pressure", most_pressure_.value_or(0));
  out.put("electrolyte/charged", as_flag(electric_.solves()));
  out.put("electrolyte/solved", as_flag(electric_.is_solved()));

  const stored_fields<Backend> stored{backend_, parts_};
  stored.put(out, "electrolyte/solvent_velocity", velocity_.view());
  stored.put(out, "electrolyte/solvent_excess", projection_.excess());
  stored.put(out, "electrolyte/potential", electric_.potential());
  stored.put(out, "electrolyte/iterate", electric_.iterate());
  stored.put(out, "electrolyte/varying_permittivity", electric_.varying_permittivity());
  stored.put(out, "electrolyte/point_charges", electric_.placed_charges());
  stored.put(out, "electrolyte/bodies/room", bodies_.room.view());
  stored.put(out, "electrolyte/bodies/charge", electric_.charges_of_bodies());
  if (const auto sheared = plane()) {
    out.put("electrolyte/shear/axes", std::vector{sheared->flow, sheared->normal});
    out.put("electrolyte/shear/offset", offset_.read());
  }
  describe_species(out, backend_, parts_, mixture_.list());
  describe_boundaries(out, backend_, parts_, boundaries_);
  describe_reactions(out, backend_, parts_, mixture_.all_reactions());
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::admit(const state_reader& in) const {
  admit_cells(in, "electrolyte", options_.cells);
  const int own = models_.transport->limits.links;
  if (const int found = in.value<int>("electrolyte/links"); found != own)
    in.refuse("its electrolyte has a stencil of ", found, " links, and this one of ", own);
}

template <native_real Real, backend Backend>
std::function<void()> solution<Real, Backend>::prepare(const state_reader& in) {
  const auto fresh = std::make_shared<solution>(
      solution(checked(read_options(in, options_), models_), models_, bytes_, backend_, parts_));
  fresh->restore(in);
  // A handle from after the save must not come to name another boundary.
  fresh->boundaries_.set_last_handle(std::max(fresh->boundaries_.last_handle(), boundaries_.last_handle()));
  fresh->warnings_ = warnings_;
  return [this, fresh] { *this = std::move(*fresh); };
}

/// Fills an electrolyte that has just been made.
template <native_real Real, backend Backend>
void solution<Real, Backend>::restore(const state_reader& in) {
  const bool same_policies = in.words("electrolyte/policies") == policy_names();
  const int count = in.value<int>("electrolyte/species/count");
  for (int id = 1; id <= count; ++id) add_species(read_species_options(in, group_of({id})));
  read_boundaries(in, backend_, parts_, boundaries_, [&](const rule& given) { expect_condition(given); });
  read_reactions(in, backend_, parts_.part(), mixture_);
  settle();
  read_densities(in, backend_, parts_, mixture_.list());
  if (in.has("electrolyte/solvent_velocity"))
    stored_fields<Backend>{backend_, parts_}.read(in, "electrolyte/solvent_velocity", velocity_to_write());
  restore_charges(in);
  restore_surroundings(in);
  if (same_policies && in.flag("electrolyte/solved")) electric_.take_as_solved(ghosts_);
  time_ = timeline(backend_, parts_.is_split(), in.value<std::uint64_t>("electrolyte/steps"));
  mixture_.start_at_parity(time_.odd());
  limits_checked_ = same_policies && in.flag("electrolyte/limits_checked");
  if (const auto most = in.value<double>("electrolyte/most_pressure"); most > 0) most_pressure_ = most;
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::restore_charges(const state_reader& in) {
  const stored_fields<Backend> stored{backend_, parts_};
  if (in.flag("electrolyte/charged")) expect_charges();
  if (in.has("electrolyte/varying_permittivity")) {
    before_writing(permittivity_tag{});
    stored.read(in, "electrolyte/varying_permittivity", electric_.varying_permittivity());
  }
  if (in.has("electrolyte/point_charges")) {
    static_cast<void>(point_charges_to_write());
    stored.read(in, "electrolyte/point_charges", electric_.placed_charges());
  }
  if (in.has("electrolyte/potential") && (electric_.solves() || !models_.poisson->solves)) {
    electric_.allocate_potential();
    stored.read(in, "electrolyte/potential", electric_.potential());
  }
  if (in.has("electrolyte/iterate") && electric_.iterate())
    stored.read(in, "electrolyte/iterate", electric_.iterate());
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::restore_surroundings(const state_reader& in) {
  const stored_fields<Backend> stored{backend_, parts_};
  if (in.has("electrolyte/solvent_excess")) {
    take_projection(true);
    stored.read(in, "electrolyte/solvent_excess", projection_.excess());
  }
  if (in.has("electrolyte/bodies/room")) {
    take_bodies(true);
    stored.read(in, "electrolyte/bodies/room", bodies_.room.view());
  }
  if (in.has("electrolyte/bodies/charge")) {
    electric_.body_charges(true);
    stored.read(in, "electrolyte/bodies/charge", electric_.charges_of_bodies());
  }
  if (!in.has("electrolyte/shear/axes")) return;
  const std::vector<int> axes = in.numbers<int>("electrolyte/shear/axes", {2});
  const auto offset = in.value<double>("electrolyte/shear/offset");
  if (axes[0] == axes[1] || std::ranges::min(axes) < 0 || std::ranges::max(axes) > 2 || !std::isfinite(offset))
    in.refuse("its electrolyte's shear is damaged");
  const shear_plane sheared{axes[0], axes[1]};
  require_shearable(sheared);
  take_shear(sheared);
  queue_fill(backend_, offset_to_write(), 1, offset);
}

}  // namespace polylbm::detail
