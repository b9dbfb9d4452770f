#pragma once

// What a fluid knows of free bodies: which cells they cover, and how those move.

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/matrix.hpp>
#include <polylbm/core/strided.hpp>
#include <polylbm/grid/shear_plane.hpp>
#include <polylbm/physics/bodies/rigid.hpp>

#include <cstdint>

namespace polylbm::detail {

/// A body's place in its list, counted from 1.
using body_number = std::uint32_t;
inline constexpr body_number no_body = 0;

/// A body as the lattice met it in the last step.
struct placed_body {
  periodic_images images;
  vec<double> centre;  ///< in the box
  symmetric3 form;     ///< a cell whose centre is at the lever r is covered if r·form(r) < 1
  vec6 motion;
  vec<double> heading;
  double b1;
  double b2;
  double density;   ///< of the fluid around it
  double returned;  ///< the mass that a link gives back for each unit of its weight

  [[nodiscard]] POLYLBM_HOST_DEVICE bool holds(const vec<double>& lever) const {
    return dot(lever, form(lever)) < 1;
  }

  /// A cell, in the image that is nearest to the centre.
  [[nodiscard]] POLYLBM_HOST_DEVICE image_point find(cell at) const {
    return images.nearest(centre_of<double>(at) - centre);
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE bool swims() const { return b1 != 0 || b2 != 0; }

  /// What a point of the surface has beyond the body's motion, as the cells of its image see it.
  [[nodiscard]] POLYLBM_HOST_DEVICE vec<double> slip(const image_point& point) const {
    const vec<double> frame = -point.image * images.jump;
    return swims() ? frame + squirming(b1, b2, heading, normalised(form(point.lever))) : frame;
  }
};

/// Which body covers each stored cell. A default map has none.
///
/// Covered cells are swept like any other, and receive what the fluid sends them. So they have the pressure
/// and the flow of their surroundings, and the walls' passes need not know of them.
struct cover_map {
  raw_view<body_number, true> bodies{};
  const placed_body* placed = nullptr;
  /// Under shear, the two rows at the plane, over the whole box. The upper one has 1 as its coordinate.
  raw_view<body_number, true> at_plane{};

  [[nodiscard]] POLYLBM_HOST_DEVICE bool covers(cell at) const {
    return bodies.data != nullptr && bodies(at) != no_body;
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE vec<double> velocity(cell covered) const {
    const placed_body& body = placed[bodies(covered) - 1];
    const image_point point = body.find(covered);
    return velocity_at(body.motion, point.lever) - point.image * body.images.jump;
  }
};

}  // namespace polylbm::detail
