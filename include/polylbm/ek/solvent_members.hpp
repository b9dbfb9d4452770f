#pragma once

#include <polylbm/ek/solution.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <vector>

// The members of an electrolyte's core that follow a fluid: its walls, its openings, its shear and its bodies.

namespace polylbm::detail {

template <native_real Real, backend Backend>
void solution<Real, Backend>::meet_fluid(const carrying_fluid& fluid) {
  const double most_pressure = bearable_pressure(fluid.density, fluid.viscosity);
  const bool is_alike = fluid.shear == plane() && fluid.has_bodies == static_cast<bool>(bodies_);
  if (time_.capturing())
    return admit_capture(is_alike && boundaries_.has_walls(fluid.wall_layout) &&
                         most_pressure == most_pressure_);

  settle();
  if (!is_alike) require_fit_for(fluid.shear, fluid.has_bodies);
  const bool has_new_walls = !boundaries_.recognise_walls(fluid.walls, fluid.wall_layout);
  if (has_new_walls) {
    require_fit_for({}, fluid.has_bodies);
    refuse_if_any(beyond_limits(most_pressure, fluid.walls));  // before any ions are lost
    boundaries_.take_walls(fluid.walls, fluid.wall_layout);
    layout_changed();
  }
  take_shear(fluid.shear);
  take_bodies(fluid.has_bodies);
  const bool news = !limits_checked_ || most_pressure != most_pressure_;
  check_limits(most_pressure);
  if (has_new_walls) mirror_open_ends();
  if (!news || count_species() == 0 || !warnings_.is_open(doubt::patterns)) return;
  if (const std::string found = mixture_.limits(ranks(), {}).patterns(fluid.density * fluid.viscosity);
      !found.empty())
    warnings_.once(doubt::patterns, ranks(), found);
}

template <native_real Real, backend Backend>
std::optional<shear_plane> solution<Real, Backend>::plane() const {
  return rows_.view() ? std::optional(rows_.view().plane) : std::nullopt;
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::take_shear(std::optional<shear_plane> given) {
  if (given == plane()) return;
  if (offset_.size() == 0) offset_ = {backend_, std::array{0.0}};
  shear_window<Real, Backend> rows;
  if (given) rows = {backend_, parts_, {*given, options_.cells[given->normal], offset_.data()}, 0};
  electric_.set_shear(rows.view());
  rows_ = std::move(rows);
  ghosts_filled_ = rehearsed_ = false;
}

template <native_real Real, backend Backend>
double* solution<Real, Backend>::offset_to_write() {
  if (!rows_.view()) return nullptr;
  electric_.charges_changed();
  return offset_.data();
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::take_bodies(bool has_bodies) {
  if (has_bodies == static_cast<bool>(bodies_)) return;
  bodies_ = ranks().agreed(
      [&] { return has_bodies ? decltype(bodies_)(backend_, parts_.part()) : decltype(bodies_)(); });
  if (has_bodies) for_each_cell(backend_, numbers_.stored(), fill_cell<Real>{bodies_.room.view(), 1});
  electric_.body_charges(false);
  electric_.charges_changed();
  ghosts_filled_ = rehearsed_ = false;
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::require_room_for_charge(double charge) const {
  require_finite<Real>("a body's charge", charge);
  if (models_.poisson->solves)
    require_given<Real>("permittivity", options_.permittivity, "since a body is charged; set the option");
}

template <native_real Real, backend Backend>
body_imprint solution<Real, Backend>::imprint_to_write(double largest_charge) {
  if (largest_charge == 0) return {numbers_, bodies_.imprint.plane(0), nullptr, 1};
  expect_charges();
  constexpr int bits_below_largest = 56;
  return {numbers_, bodies_.imprint.plane(0), bodies_.imprint.plane(1),
          std::ldexp(1.0, std::max(std::ilogb(largest_charge), -900) - bits_below_largest)};
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::take_imprint(const body_imprint& written) {
  for_each_cell(
      backend_, numbers_.cells(),
      read_imprint<Real>{written, bodies_.room.plane(), bodies_.owners.plane(),
                         electric_.body_charges(written.charges != nullptr), projection_.excess().data()});
  electric_.charges_changed();
  ghosts_filled_ = false;
}

template <native_real Real, backend Backend>
bool solution<Real, Backend>::pushes() const {
  const auto& all = mixture_.list();
  return std::any_of(all.begin(), all.end(), [](const auto& each) { return each.options.friction; });
}

template <native_real Real, backend Backend>
solute_forces<Real> solution<Real, Backend>::forces_on_bodies() const {
  return {electric_.field(rows_.view()), numbers_, bodies_.owners.plane(),
          generate<vec<const Real*>>([&](int a) { return pushes() ? bodies_.withheld.plane(a) : nullptr; }),
          models_.transport->limits};
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::take_projection(bool is_on) {
  if (is_on == static_cast<bool>(projection_)) return;
  if (time_.capturing()) admit_capture(false);
  projection_ = ranks().agreed(
      [&] { return is_on ? decltype(projection_)(backend_, parts_.part()) : decltype(projection_)(); });
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::advance_in_flow(const vec<Real*>& force, function_ref<bool()> is_confined) {
  const bool projects = models_.transport->reach > 1 && !boundaries_.has_smooth_sieve() && is_confined();
  if (projects || !time_.was_captured()) take_projection(projects);  // a graph may hold its addresses
  extend_velocity();
  if (!projects) return advance(force);
  const flow_geometry<Real> flow{.numbers = numbers_,
                                 .velocity = velocity_.view(),
                                 .room = room().data(),
                                 .standing = boundaries_.standing(),
                                 .shear = rows_.view(),
                                 .has_bodies = static_cast<bool>(bodies_)};
  projection_.around(backend_, parts_, ghosts_, flow, [&] { advance(force); });
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::extend_velocity() {
  if (!boundaries_.has_open_ends()) return;
  const auto planes = generate<vec<Real*>>([&](int a) { return velocity_.plane(a); });
  ghosts_.fill(planes.elements);
  const auto& ends = boundaries_.open_ends();
  for_each_index(backend_, static_cast<std::int64_t>(ends.size()), mirror_velocity<Real>{ends.data(), planes});
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::mirror_open_ends() {
  if (!boundaries_.has_open_ends()) return;
  std::vector<Real*> planes;
  for (const auto& each : mixture_.list())
    planes.insert(planes.end(), {each.density.plane(), each.remainder.plane()});
  ghosts_.fill(planes);
  mixture_.mirror(boundaries_.open_ends(), now(true));
  electric_.charges_changed();
  ghosts_filled_ = false;
}

}  // namespace polylbm::detail
