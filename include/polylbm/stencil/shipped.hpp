#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/stencil/stencil.hpp>

#include <array>
#include <cstddef>
#include <string_view>

namespace polylbm {
namespace detail {

/// The weight of each velocity, looked up by |c|².
template <std::size_t Count>
constexpr std::array<double, Count> weights_by_shell(const std::array<cell, Count>& velocities,
                                                     const std::array<double, 4>& shells) {
  std::array<double, Count> weights{};
  for (std::size_t i = 0; i < Count; ++i) {
    const cell c = velocities[i];
    weights[i] = shells[axes_crossed(c)];
  }
  return weights;
}

}  // namespace detail

// clang-format off

/// Flows in the xy plane, in a box one cell deep.
struct d2q9 {
  static constexpr std::string_view name = "d2q9";
  static constexpr std::array<cell, 9> velocities{{
      {0, 0, 0},
      {0, 1, 0}, {0, -1, 0}, {-1, 0, 0}, {1, 0, 0},
      {-1, 1, 0}, {1, 1, 0}, {-1, -1, 0}, {1, -1, 0}}};
  static constexpr auto weights = detail::weights_by_shell(velocities, {4.0 / 9, 1.0 / 9, 1.0 / 36});
};

/// The usual choice in three dimensions. The directions are in ESPResSo's order.
struct d3q19 {
  static constexpr std::string_view name = "d3q19";
  static constexpr std::array<cell, 19> velocities{{
      {0, 0, 0},
      {0, 1, 0}, {0, -1, 0}, {-1, 0, 0}, {1, 0, 0}, {0, 0, 1}, {0, 0, -1},
      {-1, 1, 0}, {1, 1, 0}, {-1, -1, 0}, {1, -1, 0},
      {0, 1, 1}, {0, -1, 1}, {-1, 0, 1}, {1, 0, 1},
      {0, 1, -1}, {0, -1, -1}, {-1, 0, -1}, {1, 0, -1}}};
  static constexpr auto weights = detail::weights_by_shell(velocities, {1.0 / 3, 1.0 / 18, 1.0 / 36});
};

/// The directions of `d3q19`, then the eight corners. More isotropic in fast flows, for 42 % more memory traffic.
struct d3q27 {
  static constexpr std::string_view name = "d3q27";
  static constexpr std::array<cell, 27> velocities{{
      {0, 0, 0},
      {0, 1, 0}, {0, -1, 0}, {-1, 0, 0}, {1, 0, 0}, {0, 0, 1}, {0, 0, -1},
      {-1, 1, 0}, {1, 1, 0}, {-1, -1, 0}, {1, -1, 0},
      {0, 1, 1}, {0, -1, 1}, {-1, 0, 1}, {1, 0, 1},
      {0, 1, -1}, {0, -1, -1}, {-1, 0, -1}, {1, 0, -1},
      {1, 1, 1}, {-1, 1, 1}, {1, -1, 1}, {-1, -1, 1}, {1, 1, -1}, {-1, 1, -1}, {1, -1, -1}, {-1, -1, -1}}};
  static constexpr auto weights = detail::weights_by_shell(velocities, {8.0 / 27, 2.0 / 27, 1.0 / 54, 1.0 / 216});
};

// clang-format on

}  // namespace polylbm
