#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>

namespace polylbm::detail {

/// The periodic faces of the box beyond which a species finds closed cells. One is a shear plane, whose links
/// have a pass of their own. Others part two open ends, where a slope would reach from an inlet into an outlet.
struct closed_faces {
  cell lengths{};  ///< of the box, and 0 along an axis that is open

  [[nodiscard]] POLYLBM_HOST_DEVICE bool any() const { return (lengths.x | lengths.y | lengths.z) != 0; }

  /// For a coordinate that has not been wrapped.
  [[nodiscard]] POLYLBM_HOST_DEVICE bool is_beyond(int a, int coordinate) const {
    return lengths[a] != 0 && (coordinate < 0 || coordinate >= lengths[a]);
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE bool is_beyond(cell at) const {
    return is_beyond(0, at.x) || is_beyond(1, at.y) || is_beyond(2, at.z);
  }
};

}  // namespace polylbm::detail
