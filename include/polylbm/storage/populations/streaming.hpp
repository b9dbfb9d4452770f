#pragma once

#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/precision.hpp>
#include <polylbm/stencil/stencil.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace polylbm::detail {

/// With 16-bit values, 64-bit offsets would take a third of a GPU's instructions, and those set its speed.
template <precision P>
using plane_index = std::conditional_t<sizeof(storage_t<P>) == 2, std::uint32_t, std::ptrdiff_t>;

/// The only code that knows the streaming pattern, Esoteric Pull (Lehmann, 2022).
///
/// A population that leads its pair lies in its own cell, and its opposite in the cell that it came from. A
/// cell streams by writing each result into the slot of the opposite direction; the two planes then change
/// names. Neighbours wrap around the stored box, so an axis is periodic unless it has ghosts.
template <stencil S, precision P>
struct streaming_slots {
  using stencil_type = S;
  using precision_type = P;

  vec<storage_t<P>*, directions<S>> planes;
  box inner;
  box outer;
  std::ptrdiff_t row_pitch;
  std::ptrdiff_t slab_pitch;

  /// From a cell to the one that holds its slot i. The x component is never negative.
  POLYLBM_HOST_DEVICE static cell shift(int i) {
    return leads(velocity_of<S>(i)) ? cell{} : -velocity_of<S>(i);
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE storage_t<P>& slot(cell at, int i) const {
    return in_plane(i, neighbour(outer, at, shift(i)));
  }

  /// The slot of its own in which a sweep leaves what a cell sends along i.
  POLYLBM_HOST_DEVICE static int outlet(int i) { return opposite_of<S>(i); }

  [[nodiscard]] std::ptrdiff_t stride(cell step) const {
    return step.x + step.y * row_pitch + step.z * slab_pitch;
  }

  /// After a sweep, what the cell has sent along i.
  [[nodiscard]] POLYLBM_HOST_DEVICE storage_t<P>& sent(cell at, int i) const {
    return in_plane(i, neighbour(outer, at, shift(opposite_of<S>(i))));  // the slot i of the cell at + c_i
  }

  /// After a sweep, what the cell receives along i.
  [[nodiscard]] POLYLBM_HOST_DEVICE storage_t<P>& received(cell at, int i) const { return slot(at, i); }

 private:
  [[nodiscard]] POLYLBM_HOST_DEVICE storage_t<P>& in_plane(int i, cell at) const {
    const cell local = at - outer.lower;
    using index = plane_index<P>;
    return planes[i][index(local.x) + index(local.y) * index(row_pitch) + index(local.z) * index(slab_pitch)];
  }
};

}  // namespace polylbm::detail
