#pragma once

// Cells that a surface cuts. Ions fill only a cell's open fraction, and the links see their density there
// (Kuron and others, 2016).

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/math.hpp>
#include <polylbm/core/select.hpp>
#include <polylbm/stencil/links.hpp>

#include <concepts>

namespace polylbm::detail {

/// A cell's room is its open fraction, continued past 0 and 1 as 1/2 plus the distance from the surface.
template <real_or_pack Real>
POLYLBM_HOST_DEVICE auto has_room(Real room) {
  return room > Real{1.0 / 1024};
}

template <real_or_pack Real>
POLYLBM_HOST_DEVICE Real fraction_of(Real room) {
  return keep_if(has_room(room), quick_min(room, 1));
}

/// Without a plane of room all cells are whole.
template <native_real Real>
POLYLBM_HOST_DEVICE Real fraction_at(const Real* room, int index) {
  return room != nullptr ? fraction_of(room[index]) : 1;
}

/// The density in a cell's open part.
template <real_or_pack Real>
POLYLBM_HOST_DEVICE Real concentration(Real held, Real fraction) {
  return keep_if(fraction > 0, quick_quotient(held, fraction));
}

/// The open part of the face between two cells, whose halves are in series.
template <real_or_pack Real>
POLYLBM_HOST_DEVICE Real aperture_between(Real fraction, Real other) {
  return concentration(2 * (fraction * other), fraction + other);
}

/// The same for the flow. The plain mean carries a moving body's fractions along with it, and so its double
/// layer. The bound keeps a small cell from being emptied.
template <real_or_pack Real>
POLYLBM_HOST_DEVICE Real gap_between(Real fraction, Real other) {
  return quick_min((fraction + other) / 2, 4 * quick_min(fraction, other));
}

/// The largest D at which a cell cannot lose more than it holds. Its six faces conduct up to twice its
/// fraction.
inline constexpr double most_diffusion_at_steps = 1.0 / 6;
inline constexpr double most_diffusion_in_cut_cells = 1.0 / 12;

/// How well the links of one cell conduct beside solids.
///
/// A diagonal is as open as the most closed corner of its square or cube, and hands what it loses to the edges
/// of that. A uniform field then drives the same current as on three links, right up to a wall.
template <link_stencil Links, real_or_pack Real>
class cut_links {
 public:
  /// `fraction(step)` is that of a neighbour.
  template <std::invocable<cell> Fraction>
  POLYLBM_INLINE POLYLBM_HOST_DEVICE explicit cut_links(Fraction fraction) {
    const Real own = fraction(cell{});
    for_each_step([&](int k, cell step) {
      Real least = quick_min(own, fraction(step));
      if (k < 3) aperture_[place(step)] = aperture_between(own, fraction(step));
      unrolled<3>([&](int a) {
        if (k >= 3 && step[a] != 0) least = quick_min(least, least_[place(replaced(step, a, 0))]);
      });
      least_[place(step)] = least;
    });
  }

  /// The link's weight over its a_k.
  [[nodiscard]] POLYLBM_INLINE POLYLBM_HOST_DEVICE Real passage(int k, cell step) const {
    if (k >= 3) return least_[place(step)];
    // Both ends of the link meet the squares and cubes around it in this order.
    Real left = aperture_[place(step)];
    unrolled<9>([&](int side) {
      const cell diagonal = replaced(replaced(step, (k + 1) % 3, side % 3 - 1), (k + 2) % 3, side / 3 - 1);
      if (side != 4 && axes_crossed(diagonal) <= link_reach<Links>)
        left -= static_cast<Real>(link_weight<Links>(axes_crossed(diagonal) == 2 ? 3 : links<Links> - 1)) *
                least_[place(diagonal)];
    });
    return static_cast<Real>(1 / link_weight<Links>(k)) * left;
  }

 private:
  POLYLBM_INLINE POLYLBM_HOST_DEVICE static int place(cell step) {
    return 13 + step.x + 3 * step.y + 9 * step.z;
  }

  /// The faces come first, and the corners last.
  template <std::invocable<int, cell> Visit>
  POLYLBM_INLINE POLYLBM_HOST_DEVICE static void for_each_step(Visit visit) {
    unrolled<links<Links>>([&](int k) {
      visit(k, link_of<Links>(k));
      visit(k, -link_of<Links>(k));
    });
  }

  Real least_[27];
  Real aperture_[27];
};

/// What is left in a cell that a body has closed goes towards the surface, a sixth through each face that leads
/// there. The last trace stays, since it would end as a denormal number, which is slow.
template <real_or_pack Real>
POLYLBM_HOST_DEVICE Real displaced_between(Real held, Real room, Real other_held, Real other_room) {
  const auto drained = [](Real amount, Real from, Real to) {
    // With `&&`, g++ would not vectorise a loop over plain numbers.
    return keep_if(!has_room(from), keep_if(to > from, keep_if(math::abs(amount) > Real{1e-30}, amount)));
  };
  return Real{1.0 / 6} * (drained(held, room, other_room) - drained(other_held, other_room, room));
}

}  // namespace polylbm::detail
