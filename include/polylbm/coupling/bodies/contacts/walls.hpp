#pragma once

// A body's contacts with walls. Towards each of the six sides it finds the nearest cell of a wall. The contact
// lies on that wall's true surface if its shape has a distance, and else on the cell.

#include <polylbm/backend/atomics.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/coupling/bodies/contacts/contact.hpp>
#include <polylbm/geometry/owners.hpp>
#include <polylbm/physics/bodies/gaps.hpp>

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

namespace polylbm::detail {

inline constexpr int body_sides = 6;

/// It holds only doubles, since the rank that has the cell sends it to the others by a sum.
struct wall_touch {
  separation between;  ///< its normal is 0 where there is no wall
  vec<double> velocity;
  double curvature;
  double sticks;  ///< 1 unless the wall slips or is an opening
  vec<double> at;
  vec<double> lever;  ///< of that cell's centre
};

/// The cells around a body in which a wall can be near enough to act.
class wall_search {
 public:
  POLYLBM_HOST_DEVICE wall_search(const body_box& frame, const owner_map& walls, const body_state& state,
                                  double range)
      : frame_(frame),
        walls_(walls),
        images_(frame.images()),
        outline_(state.outline()),
        form_(inverse_of(outline_.spread)),
        is_round_(state.reach() == state.least_radius()),
        farthest_(state.reach() + range + 1.5) {
    for (int a = 0; a < 3; ++a)
      size_[a] = math::min(static_cast<int>(2 * farthest_) + 1, frame.part.whole.upper[a]);
    window_ = {images_, state.centre(frame.dimensions), size_, frame.part};
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE box cells() const { return {{}, size_}; }

  /// Calls `visit(point)` if this rank has a wall there, and none of its neighbours is nearer.
  template <std::invocable<vec<double>> Visit>
  POLYLBM_HOST_DEVICE void if_exposed(cell local, Visit visit) const {
    const cell at = window_.at(local);
    if (!frame_.part.own.contains(at) || !walls_.is_solid(at)) return;
    const vec<double> centre = window_.point(local).lever;
    if (dot(centre, centre) > farthest_ * farthest_) return;
    const cell_point nearest = cell_point::of(form_, centre);
    for (int a = 0; a < 3; ++a) {
      const int face = nearest.face[a];
      if (face != 0 && walls_.is_solid(neighbour(frame_.part.stored, at, replaced({}, a, face)))) return;
    }
    visit(nearest.lever);
  }

  /// The nearer a point, the larger its key. It holds the cell's index in its lower half.
  [[nodiscard]] POLYLBM_HOST_DEVICE atomic_word key_of(cell local, const vec<double>& point) const {
    const auto size = std::bit_cast<std::uint32_t>(static_cast<float>(dot(point, form_(point))));
    return ~(atomic_word{size} << 32U | static_cast<atomic_word>(memory_index(cells(), local)));
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE cell cell_of(atomic_word key) const {
    return cell_in_memory(cells(), static_cast<std::int64_t>(~key & 0xFFFFFFFFU));
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE int side_of(const vec<double>& point) const {
    const vec<double> normal = form_(point);
    int a = std::abs(normal[1]) > std::abs(normal[0]) ? 1 : 0;
    if (std::abs(normal[2]) > std::abs(part_along(a, normal))) a = 2;
    return 2 * a + (part_along(a, normal) > 0 ? 1 : 0);
  }

  /// How the wall in this cell meets the body. The result is empty on the ranks that do not own the cell.
  [[nodiscard]] POLYLBM_OUT_OF_LINE POLYLBM_HOST_DEVICE wall_touch touch(cell local) const {
    const cell at = window_.at(local);
    if (!frame_.part.own.contains(at)) return {};
    const image_point centre = window_.point(local);
    const solid_row& wall = walls_.rows[walls_.owner(at)];
    const vec<double> point = cell_point::of(form_, centre.lever).lever;
    const vec<double> normal = dot(point, point) > 0 ? normalised(form_(point)) : vec<double>{1, 0, 0};
    const bool sticks = group_of(wall.rule.kind) != link_group::open && wall.rule.parameter == 0;
    wall_touch found{tangent_at(point, normal),
                     wall.value_at(at) + centre.image * images_.jump,
                     0,
                     sticks ? 1.0 : 0.0,
                     to_vec<double>(at),
                     centre.lever};

    // Seen through a face of the box, a plane's distance means nothing.
    const surface& shape = wall.outline;
    const vec<double> origin = centre_of<double>(at) - centre.lever;
    const double distance = shape.known() ? shape.distance(origin) : 0;
    if (!(distance > 0 && distance <= length_of(centre.lever) + 1e-6)) return found;
    found.between = to_surface(shape, origin, normal);
    if (shape.kind == surface::form::sphere || frame_.dimensions == 2)
      found.curvature = shape.radius > 0 && !shape.inverted ? 1 / shape.radius : 0;
    return found;
  }

 private:
  [[nodiscard]] POLYLBM_HOST_DEVICE separation tangent_at(const vec<double>& point,
                                                          const vec<double>& normal) const {
    return {normal, dot(normal, point) - outline_.height(normal)};
  }

  /// To the plane that touches the surface where it is nearest to a lever.
  [[nodiscard]] POLYLBM_OUT_OF_LINE POLYLBM_HOST_DEVICE separation seen_from(const surface& shape,
                                                                             const vec<double>& origin,
                                                                             const vec<double>& lever) const {
    vec<double> slope{};
    for (int a = 0; a < frame_.dimensions; ++a) {
      const vec<double> step = along_axis(a, 0x1p-12);
      slope =
          slope + along_axis(a, shape.distance(origin + lever - step) - shape.distance(origin + lever + step));
    }
    const vec<double> normal = dot(slope, slope) > 0 ? normalised(slope) : vec<double>{1, 0, 0};
    return tangent_at(lever + shape.distance(origin + lever) * normal, normal);
  }

  /// One wall may be near on several sides, so the search starts from the cell's normal. A sphere's centre
  /// gives the nearest of them exactly.
  [[nodiscard]] POLYLBM_HOST_DEVICE separation to_surface(const surface& shape, const vec<double>& origin,
                                                          vec<double> normal) const {
    separation found = seen_from(shape, origin, outline_.tip(normal));
    if (is_round_) {
      const separation nearest = seen_from(shape, origin, {});
      if (dot(nearest.normal, found.normal) > 0.8) return nearest;
    }
    for (int round = 0; round < 8; ++round) {
      normal = normalised(normal + 0.5 * found.normal);
      found = seen_from(shape, origin, outline_.tip(normal));
    }
    return found;
  }

  body_box frame_;
  owner_map walls_;
  periodic_images images_;
  oval outline_;
  symmetric3 form_;
  bool is_round_;
  double farthest_;
  cell size_;
  body_window window_;
};

/// `keys` and `touches` have an entry for each side of each body.
struct wall_contact_list : contact_list {
  owner_map walls;
  atomic_word* keys;
  wall_touch* touches;

  [[nodiscard]] POLYLBM_HOST_DEVICE wall_search around(std::int64_t body) const {
    return {all.frame, walls, all.states[body], range_of(all.states[body])};
  }
};

struct find_wall_cells : wall_contact_list {
  static constexpr int resident = 4;

  POLYLBM_FLATTEN POLYLBM_HOST_DEVICE void operator()(int number, batch_lane own) const {
    const body_batch batch = all.batches[number];
    const wall_search search = around(batch.body);
    const extents size = search.cells().size();
    batch.share(own, size.y * size.z, [&](int row) {
      for (cell local{0, row % size.y, row / size.y}; local.x < size.x; ++local.x) {
        search.if_exposed(local, [&](const vec<double>& point) {
          atomic_raise(keys[body_sides * batch.body + search.side_of(point)], search.key_of(local, point));
        });
      }
    });
  }
};

struct touch_walls : wall_contact_list {
  POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
    touches[index] = {};
    if (keys[index] == 0) return;
    const wall_search search = around(index / body_sides);
    touches[index] = search.touch(search.cell_of(keys[index]));
    keys[index] = 0;
  }
};

/// A slanting wall is found from several sides, and counts once.
struct add_wall_contacts : wall_contact_list {
  POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
    const wall_touch& own = touches[index];
    const vec<double>& normal = own.between.normal;
    const auto body = static_cast<int>(index / body_sides);
    if (dot(normal, normal) == 0) return;
    for (std::int64_t k = body_sides * body; k < body_sides * (body + 1); ++k) {
      const separation& rival = touches[k].between;
      const bool is_nearer = rival.gap < own.between.gap || (rival.gap == own.between.gap && k < index);
      if (is_nearer && dot(rival.normal, normal) > 0.95) return;
    }
    const oval outline = all.states[body].outline();
    const vec<double> lever = outline.tip(normal);
    add({.first = {body, lever, 1 / outline.radius(normal)},
         .second = {-1, {}, own.curvature},
         .between = own.between,
         .drift = own.velocity - all.placed[body].slip({lever, 0}),
         .is_lubricated = own.sticks != 0,
         .wall_cell = {static_cast<int>(own.at[0]), static_cast<int>(own.at[1]), static_cast<int>(own.at[2])},
         .wall_lever = lever - own.lever});
  }
};

/// For checks: how far a cell's wall reaches into a body.
struct wall_depth {
  wall_search search;

  POLYLBM_HOST_DEVICE double operator()(cell local) const {
    double depth = 0;
    search.if_exposed(local, [&](const vec<double>& /*point*/) { depth = -search.touch(local).between.gap; });
    return depth;
  }
};

}  // namespace polylbm::detail
