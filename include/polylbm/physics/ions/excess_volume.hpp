#pragma once

// The flow that carries species of second order among walls and bodies.
//
// The mean velocities of the cells' faces have a divergence beside a surface that is curved or moves, and a
// species would gather there. So each cell keeps its excess: the volume that its faces have let in, beyond what
// it has room for. The excess acts on the flow as a pressure. That is one iteration of Chorin's projection
// (1967) in each step, and leaves a steady flow without any divergence.

#include <polylbm/core/config.hpp>
#include <polylbm/core/math.hpp>
#include <polylbm/core/select.hpp>
#include <polylbm/physics/ions/cut_cells.hpp>

namespace polylbm::detail {

/// The cell at one side of a face.
template <native_real Real>
struct face_side {
  Real excess;
  Real fraction;  ///< that the flow fills
  Real room;      ///< that bodies leave
  Real velocity;  ///< along the face's axis
};

/// What a face adds to the velocity of `own`, towards `other`. This gradient is the transpose of the faces'
/// divergence. Their product has eigenvalues up to 3, so the iteration is stable for a stiffness below 2/3.
template <native_real Real>
POLYLBM_HOST_DEVICE Real push_towards(const face_side<Real>& own, const face_side<Real>& other) {
  constexpr Real stiffness = 0.5;
  return stiffness / 2 * gap_between(own.fraction, other.fraction) * (own.excess - other.excess);
}

/// The volume that `own` loses to `other`, which lies `sign` away.
///
/// A body closes and opens cells faster than the pressure can empty or fill them. Their excess therefore
/// travels as the ions do: with the flow, and out of the closed cells.
template <bool HasBodies, native_real Real>
POLYLBM_HOST_DEVICE Real volume_lost(const face_side<Real>& own, const face_side<Real>& other, int sign) {
  const Real volume =
      gap_between(own.fraction, other.fraction) * (own.velocity + other.velocity) * (Real{0.5} * sign);
  if constexpr (!HasBodies) return volume;
  const auto carried = [](Real through, const face_side<Real>& from) {
    return positive_part(through) * (concentration(from.excess, from.fraction) - from.excess);
  };
  return volume + (carried(volume, own) - carried(-volume, other)) +
         displaced_between(own.excess, own.room, other.excess, other.room);
}

}  // namespace polylbm::detail
