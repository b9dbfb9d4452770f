#pragma once

#include <polylbm/coupling/bodies/admission.hpp>
#include <polylbm/coupling/bodies/core.hpp>
#include <polylbm/coupling/bodies/covering.hpp>
#include <polylbm/coupling/bodies/values.hpp>
#include <polylbm/coupling/particles/staging.hpp>
#include <polylbm/lb/walls/walls.hpp>

#include <algorithm>
#include <stdexcept>
#include <vector>

// The members of a suspension's core that read and write its bodies' values.

namespace polylbm::detail {

template <backend Backend>
periodic_images body_core<Backend>::images() const {
  body_box now = frame();
  if (now.is_sheared) now.clock = {.fixed = steps()};
  return now.images();
}

template <backend Backend>
std::size_t body_core<Backend>::place_of(body handle) const {
  const std::vector<std::uint64_t>& ids = layout_.ids;
  const std::size_t place =
      roster_ ? roster_->place_of(handle.id) : std::ranges::lower_bound(ids, handle.id) - ids.begin();
  if (roster_ ? place == roster_->places() : place == ids.size() || ids[place] != handle.id)
    refuse_handle("body", handle.id);
  return place;
}

/// The links' virial is gathered only here, since a step does not need it. Collective.
template <backend Backend>
std::vector<body_state> body_core<Backend>::download() const {
  std::vector<body_state> states(layout_.count());
  if (states.empty()) return states;
  fluid_.time.throw_any_fault();
  const body_arrays all = layout_.arrays(frame());
  constexpr int numbers = symmetric3::size;
  for_each_index(fluid_.backend, std::int64_t{numbers} * layout_.count(),
                 gather_batches{all, layout_.first_batches.data(), body_sums::numbers - numbers, numbers});
  add_over_ranks(fluid_.backend, ranks(), layout_.totals);
  for_each_index(fluid_.backend, layout_.count(), add_link_virial{all});
  queue_fill(fluid_.backend, layout_.totals.data(), layout_.count(), {});
  layout_.states.download(states);
  return states;
}

template <backend Backend>
body_census body_core<Backend>::census() {
  ranks().require_same("reading all bodies");
  return {roster_ ? roster_->present() : download(), images(), frame().dimensions};
}

template <backend Backend>
body_state body_core<Backend>::state_of(body handle) {
  const std::size_t place = place_of(handle);
  fluid_.time.throw_any_fault();
  return roster_ ? (*roster_)[place] : layout_.states.read(place);
}

template <backend Backend>
void body_core<Backend>::set(body_value which, body handle, const vec<double>& value) {
  ranks().require_same("setting value ", static_cast<int>(which), " of body ", handle.id, " to ", value);
  body_state state = state_of(handle);
  body_box now = frame();
  now.clock = {.fixed = steps()};
  if (!accepts_value(state, which, value, now))
    throw_fault(fault_record::code_of(fault::body_value, handle.id));
  put_value(state, which, value, now.images());
  if (roster_) {
    roster_->replace(place_of(handle), state);
  } else {
    queue_fill(fluid_.backend, layout_.states.data() + place_of(handle), 1, state);
  }
  if (which == body_value::external_force) balanced_for_.reset();
}

template <class Value>
void require_one_for_each(const particle_array<Value, 3>& given, std::size_t bodies) {
  given.require_sound();
  if (static_cast<std::size_t>(given.count()) != bodies)
    fail("the array has ", given.count(), " vectors; it must have one for each of the ", bodies, " bodies");
}

template <backend Backend>
void body_core<Backend>::get(body_value which, const writable_particle_vectors& results) {
  ranks().require_same("getting value ", static_cast<int>(which), " of all bodies");
  ranks().agree([&] { require_one_for_each(results, size_); });
  lay_out();
  particle_staging<Backend> staging(fluid_.backend, parts(), fluid_.time, fluid_.memory, results.count());
  const writable_particle_vectors brought = staging.bring("results", results);
  for_each_index(fluid_.backend, results.count(),
                 read_body_values{frame(), layout_.states.data(), which, brought});
  staging.finish(brought, results);
}

template <backend Backend>
void body_core<Backend>::set(body_value which, const particle_vectors& given) {
  ranks().require_same("setting value ", static_cast<int>(which), " of all bodies");
  ranks().agree([&] { require_one_for_each(given, size_); });
  lay_out();
  particle_staging<Backend> staging(fluid_.backend, parts(), fluid_.time, fluid_.memory, given.count());
  write_body_values write{frame(), layout_.states.data(), which, staging.bring("values", given), true};
  fluid_.time.expect_faults();
  for_each_index(fluid_.backend, given.count(), write);
  if (!ranks().alone()) ranks().agree([&] { fluid_.time.throw_any_fault(); });
  write.checks = false;
  for_each_index(fluid_.backend, given.count(), write);
  among_ranks(fluid_.backend, ranks(), layout_.states, [&](std::vector<body_state>& states) {
    ranks().wire().broadcast(states.data(), states.size() * sizeof(body_state), 0);
  });
  if (which == body_value::external_force) balanced_for_.reset();
  staging.finish();
}

template <backend Backend>
double body_core<Backend>::open_cells() {
  const box& whole = parts().whole();
  const wall_map solid{walls(), nullptr};
  return static_cast<double>(
      whole.volume() -
      (solid.slots == 0 ? 0 : parts().total(fluid_.backend, whole, std::int64_t{0}, count_wall{solid})));
}

template <backend Backend>
cover_map body_core<Backend>::covered_cells() const {
  return {unchecked<true>(map_.view()), layout_.placed.data(), unchecked<true>(plane_map_.view())};
}

}  // namespace polylbm::detail
