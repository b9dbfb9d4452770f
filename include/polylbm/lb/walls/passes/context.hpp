#pragma once

#include <polylbm/backend/timeline.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/grid/warning_log.hpp>
#include <polylbm/lb/options.hpp>
#include <polylbm/lb/pass.hpp>
#include <polylbm/lb/walls/walls.hpp>
#include <polylbm/storage/view.hpp>

namespace polylbm::detail {

/// The parts of a fluid that the passes over its walls and openings work with.
template <in_flight_view View, backend Backend>
struct wall_context {
  Backend backend;
  const domain& parts;
  walls<real_of<View>, Backend>& solids;
  timeline<Backend>& time;
  warning_log& warnings;
  const flow_options& options;
  const pass_list<View>& passes;
  bool sweep_reflects;  ///< whether the storage can bounce the links into resting walls
};

}  // namespace polylbm::detail
