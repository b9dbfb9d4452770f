#pragma once

#include <polylbm/backend/timeline.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/geometry/links.hpp>
#include <polylbm/grid/warning_log.hpp>
#include <polylbm/lb/lattice.hpp>
#include <polylbm/lb/pass.hpp>
#include <polylbm/lb/walls/mean_density.hpp>
#include <polylbm/lb/walls/walls.hpp>
#include <polylbm/physics/fluid/bounce_back.hpp>
#include <polylbm/storage/view.hpp>

#include <algorithm>
#include <cstdint>

namespace polylbm::detail {

/// A cell's density, from what it has sent: the collision conserves it.
template <in_flight_view View>
POLYLBM_COMPILED_ONCE POLYLBM_HOST_DEVICE real_of<View> density_sent(const View& view, cell at) {
  return static_cast<real_of<View>>(view.reference_density()) + zeroth_moment(all_sent(view, at));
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

/// Bounces one link back, and records the momentum that it carried.
template <in_flight_view View>
struct reflect_link {
  using S = stencil_of<View>;

  View populations;
  link_view list;
  const solid_row* rows;  ///< null while all walls rest
  const double* wall_density;
  real_of<View>* exchanged;

  POLYLBM_FLATTEN POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
#ifndef __CUDA_ARCH__
    // Each link misses the cache twice, and a CPU does not look far enough ahead by itself.
    const link ahead = list.links[std::min(index + 24, list.room - 1)];
    populations.fetch_link_ahead(ahead.from, ahead.direction);
#endif
    const link path = list.links[index];
    const int i = path.direction;
    const real_of<View> out = populations.sent(path.from, i);
    real_of<View> back = out;
    if (rows != nullptr) {
      const vec<double> velocity = rows[path.owner].value_at(path.from + velocity_of<S>(i));
      back = returning(populations, path.from, i, out, speed_along<S>(i, velocity), *wall_density);
    }
    populations.replace_received(path.from, opposite_of<S>(i), back);
    exchanged[index] = out + back;
  }
};

/// Half-way bounce-back, with one launch for all walls. Their list of links has no spare room.
template <in_flight_view View, backend Backend>
class wall_pass final : public pass<View> {
 public:
  wall_pass(Backend backend, const domain& parts, walls<real_of<View>, Backend>& solids,
            timeline<Backend>& time, warning_log& warnings)
      : backend_(backend), parts_(parts), walls_(solids), time_(time), warnings_(warnings) {}

  void prepare(const View& populations) override {
    if (walls_.links_are_stale()) walls_.find_links(time_.steps());
    if (walls_.have_moved() && !walls_.balance().is_measured()) {
      time_.capturing() ? warn_of_unmeasured_density(parts_.ranks(), warnings_)
                        : measure_density(backend_, parts_, populations, walls_, time_);
    }
    walls_.balance().warn_of_pumping(parts_.ranks(), warnings_);
  }

  void claim(claimed_cells& cells) const override { cells.links = walls_.links(); }

  void write(const lattice_view<View>& lattice) override {
    const link_view list = walls_.links();
    for_each_index(
        backend_, list.room,
        reflect_link<View>{lattice.populations, list, walls_.have_moved() ? lattice.walls.rows : nullptr,
                           walls_.balance().wall_density(), walls_.exchanged()});
  }

 private:
  Backend backend_;
  const domain& parts_;
  walls<real_of<View>, Backend>& walls_;
  timeline<Backend>& time_;
  warning_log& warnings_;
};

}  // namespace polylbm::detail
