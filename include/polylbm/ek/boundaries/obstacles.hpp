#pragma once

// What stands in each cell of an electrolyte, and the room that smooth solids leave there.

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/field/field_view.hpp>
#include <polylbm/geometry/owners.hpp>
#include <polylbm/geometry/patch.hpp>
#include <polylbm/physics/ions/cut_cells.hpp>

#include <cstdint>

namespace polylbm::detail {

/// Without a view, nothing stands anywhere.
struct obstacles {
  enum bit : std::uint8_t {
    fluid_wall = 1,
    solid = 2,
    inlet = 4,   ///< a wall cell of an inflow that faces the fluid
    outlet = 8,  ///< the same of any other opening
    cut = 16     ///< a smooth solid leaves a part of it open
  };
  static constexpr std::uint8_t open_end = inlet | outlet;
  static constexpr std::uint8_t of_fluid = fluid_wall | open_end;

  field_view<std::uint8_t> bits;

  [[nodiscard]] POLYLBM_HOST_DEVICE std::uint8_t any(cell at, unsigned wanted) const {
    return bits ? bits(at) & wanted : 0;
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE bool is_taken(cell at) const { return any(at, fluid_wall | solid) != 0; }

  /// To a species that has no condition there.
  [[nodiscard]] POLYLBM_HOST_DEVICE bool closes(cell at, bool blocked_by_walls) const {
    if (any(at, cut) != 0) return false;
    return any(at, solid) != 0 || (blocked_by_walls && any(at, of_fluid) == fluid_wall);
  }

  /// A bit for each face, in the order of `for_each_face`, behind which there is fluid.
  [[nodiscard]] POLYLBM_HOST_DEVICE unsigned faces_to_fluid(cell at) const {
    unsigned faces = 0;
    for_each_face([&](int a, int sign, cell step) {
      if (any(neighbour(bits.stored(), at, step), fluid_wall) == 0) faces |= 1U << (2 * a + (sign > 0 ? 0 : 1));
    });
    return faces;
  }
};

struct count_standing {
  obstacles standing;
  unsigned wanted;

  POLYLBM_HOST_DEVICE std::int64_t operator()(cell at) const { return standing.any(at, wanted) != 0 ? 1 : 0; }
};

/// Counts the cells that are closed to the ions alone.
struct count_sieve {
  obstacles standing;

  POLYLBM_HOST_DEVICE std::int64_t operator()(cell at) const {
    const std::uint8_t bits = standing.any(at, obstacles::solid | obstacles::cut | obstacles::fluid_wall);
    return bits == obstacles::solid ? 1 : 0;
  }
};

/// The bits that a fluid's walls give a cell that this rank owns.
struct wall_bits {
  owner_map walls;
  box stored;

  POLYLBM_HOST_DEVICE std::uint8_t operator()(cell at) const {
    if (!walls.is_solid(at)) return 0;
    const link_kind kind = walls.rule_at(at).kind;
    bool is_end = false;
    for_each_face([&](int /*axis*/, int /*sign*/, cell step) {
      is_end = is_end || (group_of(kind) == link_group::open && !walls.is_solid(neighbour(stored, at, step)));
    });
    return obstacles::fluid_wall | (!is_end ? 0 : is_outlet(kind) ? obstacles::outlet : obstacles::inlet);
  }
};

struct copy_walls {
  field_view<std::uint8_t> bits;
  wall_bits walls;

  POLYLBM_HOST_DEVICE void operator()(cell at) const { bits(at) = walls(at); }
};

struct wall_differs {
  obstacles standing;
  wall_bits walls;

  POLYLBM_HOST_DEVICE std::int64_t operator()(cell at) const {
    return walls(at) == standing.any(at, obstacles::of_fluid) ? 0 : 1;
  }
};

/// Marks one solid. The room is empty unless the walls are fitted.
template <native_real Real>
struct mark_solid {
  obstacles standing;
  field_view<Real> room;
  prescribed smooth_values{};
  bool is_electrode = false;

  /// Starts again without solids.
  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    standing.bits(at) &= obstacles::of_fluid;
    if (room) room(at) = 1;
  }

  POLYLBM_HOST_DEVICE void operator()(patch_cell here) const {
    if (is_electrode && standing.any(here.at, obstacles::open_end) != 0) return;
    const double filled = smooth_values.each != nullptr ? smooth_values(here)[1] : 1;
    if (filled > 0.5) standing.bits(here.at) |= obstacles::solid;
    if (room) room(here.at) = math::min(room(here.at), static_cast<Real>(1 - filled));
  }
};

/// A cut cell stays open even if its centre lies in the fluid's wall, unless that is some other wall: one that
/// has a cell which is nearly free, or none that faces the fluid. A closed cell gets its room back, since a
/// condition may open it to one species.
template <native_real Real>
struct mark_cut {
  obstacles standing;
  field_view<Real> room;

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    if (room(at) == 1) return;
    const bool is_walled = standing.any(at, obstacles::fluid_wall) != 0 &&
                           (room(at) > Real{0.75} || standing.faces_to_fluid(at) == 0);
    if (!has_room(room(at))) {
      room(at) = 1;
    } else if (!is_walled) {
      standing.bits(at) |= obstacles::cut;
    }
  }
};

}  // namespace polylbm::detail
