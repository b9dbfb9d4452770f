#pragma once

#include <polylbm/ek/solution.hpp>
#include <polylbm/geometry/fractions.hpp>

#include <functional>

// The members of an electrolyte's core that change its boundaries, lay them out and measure their forces.

namespace polylbm::detail {

template <native_real Real, backend Backend>
boundary solution<Real, Backend>::add_boundary(const shape_ref& solid, const boundary_condition& condition) {
  const described_condition described = std::visit(describe_condition<>{}, condition);
  ranks().require_same("add_boundary ", solid, " with ", described);
  expect_condition(described.rule);
  const cell_set inside = solid.cells(parts_, warnings_);
  if (!solid.is_smooth() || !described.rule.can_be_smooth())
    return start_condition(boundaries_.add(inside, described));
  filled_fractions<> filled(inside, parts_, solid.points(parts_.part()));
  const cell_set touched = ranks().agreed([&] { return filled.touched(parts_.part(), inside.outline()); });
  return start_condition(boundaries_.add(touched, smoothed(described, std::ref(filled))));
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::set_boundary(boundary handle, const boundary_condition& condition) {
  const described_condition described = std::visit(describe_condition<>{}, condition);
  ranks().require_same("set_boundary ", handle.id, " with ", described);
  expect_condition(described.rule);
  settle_species();
  boundaries_.set(handle, described);
  start_condition(handle);
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::remove_boundary(boundary handle) {
  ranks().require_same("remove_boundary ", handle.id);
  const box window = boundaries_[handle].cells.where().window;
  settle_species();
  boundaries_.remove(handle);
  layout_changed(window);
}

template <native_real Real, backend Backend>
const boundary_record<Backend>& solution<Real, Backend>::up_to_date(std::string_view what, boundary handle) {
  ranks().require_same("the ", what, " on boundary ", handle.id);
  const auto& solid = boundaries_[handle];
  refresh();
  update();
  return solid;
}

template <native_real Real, backend Backend>
vec<double, 4> solution<Real, Backend>::load_on(boundary handle) {
  const auto& solid = up_to_date("load", handle);
  const electric_load<Real> load{electric_.field(rows_.view()), solid.cells.view(),
                                 charge_of(solid, boundaries_)};
  return ranks().combine(solid.cells.sum(load));
}

template <native_real Real, backend Backend>
vec<double> solution<Real, Backend>::osmotic_force_on(boundary handle) {
  const auto& solid = up_to_date("osmotic force", handle);
  const pressed_solid pressed{options_.kT, boundaries_.standing(),
                              solid.role.is_smooth ? solid.values.view() : prescribed{}};
  vec<double> total{};
  for (const auto& each : mixture_.list()) {
    total = total + models_.transport->osmotic_force(now().law.external_field, solid.cells,
                                                     mixture_.view(each, now()), pressed);
  }
  return ranks().combine(total);
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::settle() {
  if (capture_id(backend_) != 0)
    fail<std::logic_error>("a CUDA graph can capture only the steps of an electrolyte");
  follow_graphs();
  if (laid_out_ || !boundaries_.used()) return;
  const auto room_before = boundaries_.mark_solids(options_.fitted_walls);
  ranks().agree([&] { mixture_.lay_out(boundaries_, room_before.plane()); });
  electric_.lay_out(boundaries_);
  laid_out_ = true;
  all_unsettled_ = false;
  unsettled_.clear();
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::expect_condition(const rule& given) {
  if (given.of) static_cast<void>(mixture_.list()[*given.of]);
  if (given.is_charge()) expect_charges();
  if (given.kind == condition_kind::electrode) expect_medium("an electrode");
}

/// A fixed density holds from the moment that it is given.
template <native_real Real, backend Backend>
boundary solution<Real, Backend>::start_condition(boundary handle) {
  if (const auto& given = boundaries_[handle]; given.role.kind == condition_kind::fixed_density) {
    if (boundaries_.room()) settle();
    given.cells.for_each(write_density<Real>{numbers_, mixture_.list()[*given.role.of].values(),
                                             given.values.view(), room().data()});
  }
  layout_changed(boundaries_[handle].cells.where().window);
  return handle;
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::layout_changed(std::optional<box> window) {
  if (window) unsettled_.push_back(*window);
  all_unsettled_ = all_unsettled_ || !window;
  laid_out_ = limits_checked_ = advection_checked_ = ghosts_filled_ = rehearsed_ = false;
  electric_.charges_changed();
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::settle_species() {
  if (all_unsettled_ || boundaries_.has_smooth() || capture_id(backend_) != 0) settle();
  follow_graphs();
  time_.throw_any_fault();
  for (const box& window : unsettled_) mixture_.lay_out_window(boundaries_, window);
  unsettled_.clear();
}

}  // namespace polylbm::detail
