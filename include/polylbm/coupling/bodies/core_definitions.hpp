#pragma once

#include <polylbm/coupling/bodies/admission.hpp>
#include <polylbm/coupling/bodies/core.hpp>
#include <polylbm/coupling/bodies/covering.hpp>
#include <polylbm/coupling/bodies/crossing.hpp>
#include <polylbm/coupling/bodies/saving.hpp>
#include <polylbm/coupling/bodies/values.hpp>
#include <polylbm/coupling/particles/staging.hpp>
#include <polylbm/geometry/solids.hpp>
#include <polylbm/lb/walls/walls.hpp>

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

// The members of a suspension's core.

namespace polylbm::detail {

struct greater_of {
  POLYLBM_HOST_DEVICE double operator()(double left, double right) const { return math::max(left, right); }
};

template <backend Backend>
body_core<Backend>::body_core(const body_carrier<Backend>& fluid) : fluid_(fluid) {}

template <backend Backend>
void body_core<Backend>::set_options(const suspension_options& given) {
  ranks().require_same("a suspension with ", with_commas(listed_options(given)));
  ranks().agree([&] { fluid_.time.require_no_capture(); });
  require_sound(given, frame().dimensions);
  options_ = given;
  balanced_for_.reset();
}

// Adding and removing.

template <backend Backend>
body body_core<Backend>::add(const body_options& given) {
  if (!ranks().alone()) ranks().require_same("adding ", label_of(given));
  const body_box now = frame();
  const double density = fluid_.options.density;
  const periodic_images repeats = images();
  const body_state state =
      body_admission<>(now, repeats, last_id_ + 1)(given, density, fluid_.least_momentum / density);
  const bool was_open = roster_.has_value();
  open_roster();
  try {
    roster_->require_room_for(state, repeats);
    ranks().agree([&] {
      require_clear_of_walls(state, 1e-9);
      if (!map_) map_ = {fluid_.backend, now.part};
      if (roster_->places() >= layout_.placed.size())
        lengthen(fluid_.backend, layout_.placed, 2 * roster_->places() + 8);
    });
  } catch (...) {
    if (!was_open) roster_.reset();  // a graph may go on with the bodies as they are laid out
    throw;
  }
  roster_->add(state);
  ++size_;

  const placed_body placed = state.placed(now.part.whole.size());
  const auto number = static_cast<body_number>(roster_->places());
  queue_fill(fluid_.backend, layout_.placed.data() + number - 1, 1, placed);
  for_each_cell(fluid_.backend, window_plan::of(state.reach(), now.dimensions).core(),
                cover_at_once{placed, window_of(state), now.part.stored, walls(), number});
  return {++last_id_};
}

template <backend Backend>
void body_core<Backend>::remove(body handle) {
  ranks().require_same("removing body ", handle.id);
  static_cast<void>(place_of(handle));
  open_roster();
  const std::size_t place = place_of(handle);
  const body_state& state = (*roster_)[place];
  uncover(window_of(state), window_plan::of(state.reach(), frame().dimensions).core(), place + 1);
  roster_->remove(handle.id);
  --size_;
}

template <backend Backend>
void body_core<Backend>::uncover_all() {
  if (size_ == 0) return;
  std::vector<body_state> states(roster_ ? roster_->places() : layout_.ids.size());
  if (!roster_) layout_.states.download(states);
  for (std::size_t place = 0; place < states.size(); ++place) {
    const body_state& state = roster_ ? (*roster_)[place] : states[place];
    uncover(window_of(state), window_plan::of(state.reach(), frame().dimensions).core(), place + 1);
  }
}

template <backend Backend>
body_window body_core<Backend>::window_of(const body_state& state) const {
  const body_box now = frame();
  const placed_body placed = state.placed(now.part.whole.size());
  return {placed.images, placed.centre, window_plan::of(state.reach(), now.dimensions).size, now.part};
}

template <backend Backend>
void body_core<Backend>::require_clear_of_walls(const body_state& state, double allowed) const {
  const wall_map solid = walls();
  if (solid.slots == 0) return;
  body_box now = frame();
  now.clock = {.fixed = steps()};
  const wall_search search(now, solid, state, 0);
  if (const double depth = reduce(fluid_.backend, search.cells(), 0.0, wall_depth{search}, greater_of{});
      depth > allowed)
    fail("body ", state.id, " overlaps a wall or an opening by ", text_to(3, depth),
         " cells; they may only touch");
}

template <backend Backend>
void body_core<Backend>::open_roster() {
  ranks().agree([&] { fluid_.time.require_no_capture(); });
  if (!roster_) roster_.emplace(download(), parts().whole(), frame().dimensions);
}

template <backend Backend>
void body_core<Backend>::lay_out() {
  if (!roster_) return;
  layout_ = ranks().agreed([&] {
    fluid_.time.require_no_capture();
    return body_layout<Backend>(fluid_.backend, roster_->present(), frame(), fluid_.stencil,
                                fluid_.options.density);
  });
  roster_.reset();
  balanced_for_.reset();
  map_anew();
  note_new_claims();
}

/// Builds the map and the masks from the bodies' footings, and leaves the fluid as it is.
template <backend Backend>
void body_core<Backend>::map_anew() {
  if (size_ == 0) return void(map_ = {});
  layout_.batches.keep_up(layout_.states.data());
  const body_arrays all = layout_.arrays(frame());
  for_each_cell(fluid_.backend, all.frame.part.stored,
                clear_cell<body_number>{unchecked<true>(map_.view()), 1});
  for_each_index(fluid_.backend, layout_.count(),
                 place_body{all, layout_.count(), false, layout_.links_used.data()});
  for_each_batch(fluid_.backend, layout_.count_batches(), bid_for_cells{all, walls()});
  sum_batches(fluid_.backend, layout_.count_batches(), survey_window<empty_cells>{all, walls(), {}});
}

// Reading and writing.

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

// A step.

template <backend Backend>
void body_core<Backend>::make_ready() {
  lay_out();
  if (size_ == 0) return;
  fluid_.time.expect_faults();
  throw_known_fault();
  const body_box now = frame();
  const box rows = now.is_sheared ? rows_at_plane(now.part.whole, now.shear.plane.normal) : box{};
  if (rows != plane_map_.view().cells())
    plane_map_ =
        ranks().agreed([&] { return rows.empty() ? decltype(map_)() : decltype(map_)(fluid_.backend, rows); });
  if (walls().slots > 0 && !layout_.contacts.expects_walls())
    ranks().agree([&] { layout_.contacts.expect_walls(); });
  if (checked_walls_ != wall_layout()) {
    const std::vector<body_state> states = download();
    ranks().agree([&] {
      for (const body_state& each : states) require_clear_of_walls(each, 0.25);  // a run may have pressed it in
    });
    checked_walls_ = wall_layout();
  }
  if (balanced_for_ != wall_layout()) balance();
}

template <backend Backend>
body_lists body_core<Backend>::ready_for_solutes() {
  make_ready();
  return {layout_.arrays(frame()), layout_.first_batches.data(), layout_.count(), layout_.count_batches(),
          layout_.largest_charge};
}

/// A GPU would have to wait for one, which on several ranks it does anyway.
template <backend Backend>
void body_core<Backend>::throw_known_fault() const {
  if (!replayable<Backend> || parts().is_split()) ranks().agree([&] { fluid_.time.throw_any_fault(); });
}

template <backend Backend>
void body_core<Backend>::balance() {
  vec<double> force{};
  if (options_.balance_forces) {
    double sizes = 0;
    for (const body_state& each : download()) {
      if (each.driven != 0) continue;
      const vec<double> pull =
          linear_part(each.external) + buoyant_weight(each, fluid_.options.density, options_.gravity);
      force = force - pull;
      sizes += length_of(pull);
    }
    const bool cancel = length_of(force) <= 1e-5 * sizes;  // their rounding need not be resolved
    force = 1 / open_cells() * force;
    if (!cancel)
      require_at_least("the force on each cell that balances the bodies", length_of(force),
                       fluid_.least_momentum / 100);
  }
  counterforce_ = force;
  balanced_for_ = wall_layout();
}

template <backend Backend>
void body_core<Backend>::place() {
  layout_.batches.keep_up(layout_.states.data());
  for_each_index(fluid_.backend, layout_.count(),
                 place_body{layout_.arrays(frame()), layout_.count(), true, layout_.links_used.data()});
}

template <backend Backend>
void body_core<Backend>::bid() {
  const body_arrays all = layout_.arrays(frame());
  const wall_map solid = walls();
  for_each_batch(fluid_.backend, layout_.count_batches(), bid_for_cells{all, solid});
  if (!all.frame.is_sheared) return;
  const plane_rows rows{all.frame.part.whole, all.frame.shear.plane};
  for_each_cell(fluid_.backend, rows.faces(), clear_cell<body_number>{solid.cover.at_plane, 1});
  for_each_batch(fluid_.backend, layout_.count_batches(), bid_at_plane{all, rows, solid.cover.at_plane});
}

template <backend Backend>
void body_core<Backend>::list_links() {
  list_batches(fluid_.backend, layout_.count_batches(),
               list_body_links{layout_.arrays(frame()), layout_.link_list(), fluid_.stencil});
}

template <backend Backend>
void body_core<Backend>::solve() {
  const body_arrays all = layout_.arrays(frame());
  const flow_options& fluid = fluid_.options;
  body_solution* const solutions = layout_.solutions.data();
  constexpr int numbers = flat_sums<double>::size;
  for_each_index(fluid_.backend, std::int64_t{numbers} * layout_.count(),
                 gather_batches{all, layout_.first_batches.data(), 0, numbers});
  add_over_ranks(fluid_.backend, ranks(), layout_.totals);
  for_each_index(fluid_.backend, layout_.count(),
                 solve_alone{all, solutions, fluid.density, options_.gravity,
                             vec<double>(fluid.body_force) + counterforce_});
  layout_.contacts.solve(all, layout_.count_batches(), solutions, walls(), ranks(), fluid, options_);
  for_each_index(fluid_.backend, layout_.count(),
                 move_body{all, solutions, layout_.contacts.scale(), fluid.density});
}

// Checkpoints.

template <backend Backend>
void body_core<Backend>::save(state_writer& out) {
  describe_bodies(out, {options_, census().states, last_id_});
}

template <backend Backend>
std::function<void()> body_core<Backend>::prepare_to_load(const state_reader& in) {
  const body_box now = frame();
  const saved_bodies found = read_bodies(in, options_, now);
  const auto density = in.value<double>("fluid/reference_density");
  const auto fresh = ranks().agreed([&] {
    if (!map_ && !found.states.empty()) map_ = {fluid_.backend, now.part};
    return std::make_shared<body_layout<Backend>>(fluid_.backend, found.states, now, fluid_.stencil, density);
  });
  return [this, fresh, options = found.options, last_id = found.last_id] {
    options_ = options;
    last_id_ = std::max(last_id_, last_id);  // a handle from after the save must not come to name another body
    layout_ = std::move(*fresh);
    size_ = layout_.count();
    roster_.reset();
    checked_walls_ = wall_layout();
    balanced_for_.reset();
    map_anew();
  };
}

}  // namespace polylbm::detail
