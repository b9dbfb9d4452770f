#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/field/planar_array.hpp>
#include <polylbm/geometry/links.hpp>
#include <polylbm/lb/lattice.hpp>
#include <polylbm/lb/pass.hpp>
#include <polylbm/lb/walls/mean_density.hpp>
#include <polylbm/lb/walls/passes/context.hpp>
#include <polylbm/physics/fluid/bounce_back.hpp>
#include <polylbm/storage/view.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace polylbm::detail {

/// A cell's density, from what it has sent: the collision conserves it.
template <in_flight_view View>
POLYLBM_COMPILED_ONCE POLYLBM_HOST_DEVICE real_of<View> density_sent(const View& view, cell at) {
  return static_cast<real_of<View>>(view.reference_density()) + zeroth_moment(all_sent(view, at));
}

/// The momentum that a cell has sent, which includes the whole of the step's force.
template <in_flight_view View>
POLYLBM_COMPILED_ONCE POLYLBM_HOST_DEVICE vec<double> momentum_sent(const View& view, cell at) {
  return convert<double>(first_moment(all_sent(view, at)));
}

/// What comes back to a cell that has sent `out` along i, into a wall with this speed along c_i. Without a
/// `wall_density` the wall pushes with the cell's own.
template <in_flight_view View>
POLYLBM_HOST_DEVICE real_of<View> returning(const View& view, cell at, int i, real_of<View> out,
                                            double wall_speed, double wall_density = 0) {
  const auto approach = static_cast<real_of<View>>(wall_speed);
  if (approach == 0) return out;
  return bounced<stencil_of<View>>(
      i, out, wall_density != 0 ? static_cast<real_of<View>>(wall_density) : density_sent(view, at), approach);
}

template <locates_links View>
struct locate_link {
  View populations;
  const link* links;
  link_place* places;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
    places[index] = populations.locate(links[index].from, links[index].direction);
  }
};

/// Bounces one link back, and records the momentum that it carried.
template <locates_links View>
struct reflect_link {
  using S = stencil_of<View>;

  View populations;
  recorded_links<real_of<View>> list;
  const link_place* places;
  const solid_row* rows;  ///< null while all walls rest
  const double* wall_density;

  POLYLBM_FLATTEN POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
#ifndef __CUDA_ARCH__
    // Links miss the cache, and a CPU does not look far enough ahead by itself.
    populations.fetch_ahead(places[std::min(index + 96, list.room - 1)]);
#endif
    const link_place place = places[index];
    const real_of<View> out = populations.sent(place);
    real_of<View> back = out;
    if (rows != nullptr) {
      const link path = list.links[index];
      const int i = path.direction;
      const vec<double> velocity = rows[path.owner].value_at(path.from + velocity_of<S>(i));
      back = returning(populations, path.from, i, out, speed_along<S>(i, velocity), *wall_density);
    }
    populations.send_back(place, back);
    list.exchanged[index] = out + back;
  }
};

/// The same record for a link that the sweep has bounced. What it sent lies in the wall's cell until the next
/// step.
template <locates_links View>
struct record_link {
  View populations;
  const link_place* places;
  real_of<View>* exchanged;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
    exchanged[index] = 2 * populations.sent(places[index]);
  }
};

struct mark_walls {
  wall_marks marks;
  owner_map solids;
  const link* links;

  POLYLBM_HOST_DEVICE void operator()(cell at) const { marks(at) = solids.is_solid(at) ? all_solid : 0; }
  POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
    atomic_set_bits(marks(links[index].from), 1U << links[index].direction);
  }
};

/// Half-way bounce-back, with one launch for all plain walls. Where they rest and have many links, a GPU's
/// sweep does it instead, and passes over their cells. This pass also prepares what the later passes over
/// solids share, so a fluid with any solid has it.
template <locates_links View, backend Backend>
class wall_pass final : public pass<View> {
 public:
  explicit wall_pass(const wall_context<View, Backend>& fluid) : fluid_(fluid) {}

  void prepare(const lattice_view<View>& lattice) override {
    auto& solids = fluid_.solids;
    was_swept_ = was_swept_ && !solids.links_are_stale();
    if (solids.links_are_stale()) find_links();
    if (solids.have_moved() && !solids.balance().is_measured()) {
      fluid_.time.capturing() ? warn_of_unmeasured_density(fluid_.parts.ranks(), fluid_.warnings)
                              : measure_density(fluid_.backend, fluid_.parts, lattice, solids, fluid_.time);
    }
    solids.balance().warn_of_pumping(fluid_.parts.ranks(), fluid_.warnings);
  }

  void claim(claimed_cells& cells) const override {
    for (int k = 0; k < link_groups; ++k)
      cells.links.push_back(fluid_.solids.links(static_cast<link_group>(k)));
  }

  void locate(const View& populations) override {
    const link_view list = fluid_.solids.links(link_group::plain);
    places_ = {fluid_.backend, static_cast<std::size_t>(list.room)};
    for_each_index(fluid_.backend, list.room, locate_link<View>{populations, list.links, places_.data()});
    if constexpr (replayable<Backend>) mark_links(list);
  }

  [[nodiscard]] wall_marks left_to_sweep() const override {
    return fluid_.solids.have_moved(link_group::plain) ? wall_marks{} : unchecked<true>(marks_.view());
  }

  void record(const View& populations) override {
    if constexpr (replayable<Backend>) {
      if (!was_swept_ || std::exchange(recorded_step_, fluid_.time.steps()) == fluid_.time.steps()) return;
      const recorded_links<real_of<View>> list = fluid_.solids.links(link_group::plain);
      for_each_index(fluid_.backend, list.room, record_link<View>{populations, places_.data(), list.exchanged});
    }
  }

  void write(const lattice_view<View>& lattice) override {
    auto& solids = fluid_.solids;
    was_swept_ = left_to_sweep().data != nullptr;
    recorded_step_ = 0;
    if (was_swept_) return;
    const recorded_links<real_of<View>> list = solids.links(link_group::plain);
    for_each_index(fluid_.backend, list.room,
                   reflect_link<View>{lattice.populations, list, places_.data(),
                                      solids.have_moved(link_group::plain) ? lattice.walls.rows : nullptr,
                                      solids.balance().wall_density()});
  }

 private:
  void find_links() {
    fluid_.solids.find_links(fluid_.time.steps());
    if (!fluid_.solids.fill_the_box()) return;
    fluid_.warnings.once(
        doubt::no_fluid, fluid_.parts.ranks(),
        "walls and openings cover every cell, so no fluid is left. A plane's normal points into "
        "the fluid, and a mask is true in the solid");
  }

  /// Reading the marks costs a float sweep 3 %, and so pays from about one link in ten cells. Ranks bring
  /// their halos after the sweep, over what it has bounced.
  void mark_links(const link_view& list) {
    const box& own = fluid_.parts.own();
    marks_ = {};
    if (!fluid_.sweep_reflects || fluid_.parts.is_split() || 10 * list.room < own.volume()) return;
    marks_ = {fluid_.backend, own};
    const mark_walls mark{unchecked<true>(marks_.view()), fluid_.solids.map(), list.links};
    for_each_cell(fluid_.backend, own, mark);
    for_each_index(fluid_.backend, list.room, mark);
  }

  wall_context<View, Backend> fluid_;
  buffer<link_place, Backend> places_;
  planar_array<std::uint32_t, 1, Backend> marks_;
  bool was_swept_ = false;  ///< whether the last step's sweep bounced the links
  std::uint64_t recorded_step_ = 0;
};

}  // namespace polylbm::detail
