#pragma once

#include <polylbm/backend/timeline.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/math.hpp>
#include <polylbm/grid/shear_plane.hpp>
#include <polylbm/lb/walls/cover.hpp>
#include <polylbm/physics/bodies/gaps.hpp>
#include <polylbm/physics/bodies/rigid.hpp>

#include <cmath>
#include <cstdint>
#include <numbers>

namespace polylbm::detail {

/// A staircase of cells acts as a larger body than the one that it stands for, so it is cut from a smaller one.
inline constexpr double staircase_excess = 0.0313;

/// No point of a surface may be faster than this.
inline constexpr double top_body_speed = 0.3;

/// The box as bodies see it. Kernels ask it for the present shear, so that a graph can replay them.
struct body_box {
  box_part part;
  int dimensions;
  bool is_sheared;
  shear_view shear;
  step_clock clock;

  [[nodiscard]] POLYLBM_HOST_DEVICE periodic_images images() const {
    return is_sheared ? periodic_images::of(part.whole.size(), shear.plane, shear.schedule.at(clock.step()))
                      : periodic_images::of(part.whole.size());
  }
};

/// Where a body was when it last chose its cells, and its mean motion in that step.
struct body_footing {
  vec<double> position;
  rotation orientation;
  vec6 motion;
  vec<double, 4> shear;  ///< the normal or −1, the axis of the flow, the offset and the velocity
};

/// All that lasts of a body from step to step. Its position and velocity are those of its image in the box, so
/// that a change of the shear does not move it.
struct body_state {
  std::uint64_t id;
  vec<double> radii;  ///< a disc has a sphere's
  double mass;
  double volume;
  vec<double, 2> modes;     ///< B₁ and B₂
  vec<double> own_heading;  ///< before the orientation turns it
  double charge;
  double driven;  ///< 1 or 0
  vec6 external;

  vec<double> position;
  vec<double> periods;  ///< how often it has left the box along each axis
  rotation orientation;
  vec6 motion;
  body_footing footing;
  double density_around;
  double mass_owed;  ///< to the fluid, while it has no link
  vec6 solute_load;  ///< what ions have queued for its next step
  vec6 hydrodynamic;
  symmetric3 virial;  ///< −Σ r F over what has acted on it in the last step

  [[nodiscard]] POLYLBM_HOST_DEVICE double reach() const {
    return math::max(radii[0], math::max(radii[1], radii[2]));
  }
  [[nodiscard]] POLYLBM_HOST_DEVICE double least_radius() const {
    return math::min(radii[0], math::min(radii[1], radii[2]));
  }
  [[nodiscard]] POLYLBM_HOST_DEVICE oval outline() const { return oval::of(radii, orientation); }

  [[nodiscard]] POLYLBM_HOST_DEVICE symmetric3 inertia(int dimensions) const {
    return inertia_of(mass, {radii[0], radii[1], dimensions == 3 ? radii[2] : 0}, orientation);
  }

  /// A bound on the speed of its surface.
  [[nodiscard]] POLYLBM_HOST_DEVICE double speed_with(const vec6& some_motion) const {
    return length_of(linear_part(some_motion)) + reach() * length_of(angular_part(some_motion)) +
           std::abs(modes[0]) + std::abs(modes[1]) / 2;
  }

  /// A disc lies in the plane of the cells' centres, whatever its z.
  [[nodiscard]] POLYLBM_HOST_DEVICE vec<double> centre(int dimensions) const {
    return {position[0], position[1], dimensions == 3 ? position[2] : 0.5};
  }

  /// Brings a position outside the box back into it.
  POLYLBM_HOST_DEVICE void fold_into(const periodic_images& images) {
    const auto whole_periods = [&](int a) {
      return std::floor(part_along(a, position) / part_along(a, images.sides));
    };
    if (images.normal >= 0) {
      const double crossed = whole_periods(images.normal);
      position = position - crossed * images.across();
      periods = periods + along_axis(images.normal, crossed) - along_axis(images.flow, crossed * images.turns);
      motion = motion - crossed * joined(images.jump, {});
    }
    unrolled<3>([&](int a) {
      const double crossed = a == images.normal ? 0 : whole_periods(a);  // rounding may leave it on the plane
      position[a] -= crossed * images.sides[a];
      periods[a] += crossed;
    });
  }

  /// The image of the box along the shear's normal that the body has really got to.
  [[nodiscard]] POLYLBM_HOST_DEVICE double image(const periodic_images& images) const {
    return images.normal < 0 ? 0 : part_along(images.normal, periods);
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE vec<double> unfolded(const periodic_images& images) const {
    const double slid = images.offset + images.turns * part_along(images.flow, images.sides);
    return position + elementwise_product(periods, images.sides) +
           along_axis(images.flow, image(images) * slid);
  }

  POLYLBM_HOST_DEVICE void take_footing(const periodic_images& images, int dimensions) {
    footing = {centre(dimensions),
               orientation,
               motion,
               {1.0 * images.normal, 1.0 * images.flow, images.offset, part_along(images.flow, images.jump)}};
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE placed_body placed(extents cells) const {
    const shear_plane plane{static_cast<int>(footing.shear[1]), static_cast<int>(footing.shear[0])};
    const auto inverse_squares = generate<vec<double>>(
        [&](int a) { return 1 / ((radii[a] - staircase_excess) * (radii[a] - staircase_excess)); });
    return {periodic_images::of(cells, plane, {footing.shear[2], footing.shear[3]}),
            footing.position,
            footing.orientation.of_diagonal(inverse_squares),
            footing.motion,
            footing.orientation(own_heading),
            modes[0],
            modes[1],
            density_around,
            0};
  }
};

}  // namespace polylbm::detail
