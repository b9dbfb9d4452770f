#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/math.hpp>
#include <polylbm/core/policy.hpp>
#include <polylbm/core/select.hpp>
#include <polylbm/stencil/links.hpp>

#include <concepts>
#include <string_view>

namespace polylbm {

/// Carries the species without numerical diffusion, and leaves their diffusion and migration to `Scheme`. The
/// electrolyte's `scheme` option holds the constants of `Scheme` itself.
template <std::semiregular Scheme>
struct second_order : Scheme {
  using carries_to_second_order = void;
};

namespace detail {

template <class Scheme>
struct adaptor<second_order<Scheme>> {
  using inner = Scheme;
  static constexpr std::string_view prefix = "second_order_";
};

template <class Scheme>
concept is_second_order = requires { typename Scheme::carries_to_second_order; };

/// The part of a cell that its own velocity moves into the neighbour at `step`: the product over the axes of
/// max(d_a u_a, 0), or of 1 − |u_a| where d_a = 0. Fewer links drop the terms of the product that need a longer
/// link, which keeps the mean displacement at u.
template <link_stencil Links, real_or_pack Real>
POLYLBM_HOST_DEVICE Real swept_into(cell step, const vec<Real>& velocity) {
  const int spare_orders = link_reach<Links> - axes_crossed(step);
  Real moving = 1;
  Real staying = 1;
  unrolled<3>([&](int a) {
    if (step[a] != 0) {
      moving *= positive_part(step[a] > 0 ? velocity[a] : -velocity[a]);
    } else if (link_reach<Links> == 3) {
      staying *= 1 - math::abs(velocity[a]);
    } else if (spare_orders > 0) {
      staying -= math::abs(velocity[a]);
    }
  });
  return moving * staying;
}

/// The densities along the normal of a face, which lies between `from` and `to`.
template <real_or_pack Real>
struct face_profile {
  Real from;
  Real to;
  Real rise_before;  ///< up to `from`
  Real rise_after;   ///< on from `to`
  Real speed;        ///< from `from` to `to`
  Real sideways;     ///< u·∇n along the face

  /// What crosses in a step.
  [[nodiscard]] POLYLBM_HOST_DEVICE Real flux(bool is_noisy) const {
    return is_noisy ? central_flux() : limited_flux();
  }

  /// The speed times the mean density at the face over the step, from central differences alone. That damps no
  /// wave, so noise keeps its variance; Lax and Wendroff's narrower slope would take a part of it.
  [[nodiscard]] POLYLBM_HOST_DEVICE Real central_flux() const {
    const Real slope = (to - from) / 2 + (rise_before + rise_after) / 4;
    return speed / 2 * ((from + to) - speed * slope - sideways);
  }

  /// The same to third order along the normal (Leonard, 1979). The face's density is then kept between those
  /// of its two cells, and within the rise upstream, which is what makes no new extrema (Sweby, 1984).
  [[nodiscard]] POLYLBM_HOST_DEVICE Real limited_flux() const {
    const auto forward = speed > 0;
    const Real courant = math::abs(speed);
    const Real ahead = math::select(forward, to - from, from - to);
    const Real behind = math::select(forward, rise_before, -rise_after);
    const Real wanted =
        (1 - courant) * Real{1.0 / 6} * ((2 - courant) * ahead + (1 + courant) * behind) - sideways / 2;
    const Real most = quick_max(quick_min(ahead, behind), 0);
    const Real least = quick_min(quick_max(ahead, behind), 0);
    return speed * (math::select(forward, from, to) + quick_min(quick_max(wanted, least), most));
  }
};

}  // namespace detail
}  // namespace polylbm
