#pragma once

#include <polylbm/coupling/bodies/admission.hpp>
#include <polylbm/coupling/bodies/core.hpp>
#include <polylbm/coupling/bodies/covering.hpp>
#include <polylbm/geometry/solids.hpp>
#include <polylbm/lb/walls/walls.hpp>

#include <algorithm>
#include <utility>
#include <vector>

// The members of a suspension's core that add and remove bodies.

namespace polylbm::detail {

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

}  // namespace polylbm::detail
