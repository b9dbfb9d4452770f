#pragma once

#include <polylbm/coupling/bodies/admission.hpp>
#include <polylbm/coupling/bodies/core.hpp>
#include <polylbm/coupling/bodies/covering.hpp>
#include <polylbm/coupling/bodies/crossing.hpp>
#include <polylbm/coupling/bodies/roster_members.hpp>
#include <polylbm/coupling/bodies/saving.hpp>
#include <polylbm/coupling/bodies/value_members.hpp>

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

// The members of a suspension's core that make it, step it and save it.

namespace polylbm::detail {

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

/// Throws a fault that a kernel has found, where that costs no extra wait: on the CPU, or on several ranks.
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
  describe_bodies(out, {options_, census().states, last_id_, checked_walls_ == wall_layout()});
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
  return [this, fresh, options = found.options, last_id = found.last_id, checked = found.walls_checked] {
    options_ = options;
    last_id_ = std::max(last_id_, last_id);  // a handle from after the save must not come to name another body
    layout_ = std::move(*fresh);
    size_ = layout_.count();
    roster_.reset();
    checked_walls_ = checked ? std::optional(wall_layout()) : std::nullopt;
    balanced_for_.reset();
    map_anew();
  };
}

}  // namespace polylbm::detail
