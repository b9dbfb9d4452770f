#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/unrolled.hpp>
#include <polylbm/core/vec.hpp>

#include <concepts>

namespace polylbm {
namespace detail {

template <class S>
concept lists_velocities = requires {
  { S::velocities[0][2] } -> std::convertible_to<int>;
  { S::weights[0] } -> std::convertible_to<double>;
  requires std::size(S::velocities) == std::size(S::weights);
};

template <lists_velocities S>
inline constexpr int listed = static_cast<int>(std::size(S::velocities));

template <lists_velocities S>
constexpr cell listed_velocity(int i) {
  return {S::velocities[i][0], S::velocities[i][1], S::velocities[i][2]};
}

/// The direction with this velocity, or −1.
template <lists_velocities S>
constexpr int find_direction(cell velocity) {
  for (int i = 0; i < listed<S>; ++i) {
    if (listed_velocity<S>(i) == velocity) return i;
  }
  return -1;
}

template <lists_velocities S>
constexpr int count_dimensions() {
  int dimensions = 1;
  for (int i = 0; i < listed<S>; ++i) {
    for (int a = dimensions; a < 3; ++a) {
      if (listed_velocity<S>(i)[a] != 0) dimensions = a + 1;
    }
  }
  return dimensions;
}

/// |c|², for a step of at most one along each axis.
POLYLBM_HOST_DEVICE constexpr int axes_crossed(cell step) {
  return step.x * step.x + step.y * step.y + step.z * step.z;
}

/// c_x^p c_y^q c_z^r for the powers (p, q, r).
constexpr int monomial(cell c, cell powers) {
  int product = 1;
  for (int a = 0; a < 3; ++a) {
    for (int k = 0; k < powers[a]; ++k) product *= c[a];
  }
  return product;
}

template <lists_velocities S>
constexpr double weight_moment(cell powers) {
  double sum = 0;
  for (int i = 0; i < listed<S>; ++i) sum += S::weights[i] * monomial(listed_velocity<S>(i), powers);
  return sum;
}

constexpr bool negligible(double value) { return -1e-13 < value && value < 1e-13; }

/// Distinct steps to nearest cells, with positive weights, in opposite pairs.
template <lists_velocities S>
constexpr bool well_formed() {
  for (int i = 0; i < listed<S>; ++i) {
    const cell c = listed_velocity<S>(i);
    const int back = find_direction<S>(-c);
    if (!box{{-1, -1, -1}, {2, 2, 2}}.contains(c) || find_direction<S>(c) != i || back < 0) return false;
    if (!(S::weights[i] > 0) || !negligible(S::weights[i] - S::weights[back])) return false;
  }
  return true;
}

/// The weights have the moments of a Gaussian of variance 1/3, up to fourth order.
template <lists_velocities S>
constexpr bool isotropic() {
  constexpr double gaussian[] = {1, 0, 1.0 / 3, 0, 1.0 / 3};
  constexpr int dimensions = count_dimensions<S>();
  for (int p = 0; p <= 4; ++p) {
    for (int q = 0; q <= (dimensions > 1 ? 4 - p : 0); ++q) {
      for (int r = 0; r <= (dimensions > 2 ? 4 - p - q : 0); ++r) {
        if (!negligible(weight_moment<S>({p, q, r}) - gaussian[p] * gaussian[q] * gaussian[r])) return false;
      }
    }
  }
  return true;
}

}  // namespace detail

/// A velocity set: static `velocities` (components −1, 0 or 1, in any order) and as many `weights`, isotropic
/// to fourth order with c_s² = 1/3. A planar one lies in the xy plane. Everything else is derived from the two
/// lists.
template <class S>
concept stencil = detail::lists_velocities<S> && detail::well_formed<S>() && detail::isotropic<S>();

template <stencil S>
inline constexpr int directions = detail::listed<S>;

template <stencil S>
inline constexpr int dimensions = detail::count_dimensions<S>();

/// One value for each direction of the stencil.
template <stencil S, real_or_pack Real>
struct distribution : vec<Real, directions<S>> {
  using stencil_type = S;
};

namespace detail {

/// Of two opposite velocities, the one whose first non-zero component is positive leads the pair.
POLYLBM_HOST_DEVICE constexpr bool leads(cell c) { return 9 * c.x + 3 * c.y + c.z > 0; }

template <stencil S>
inline constexpr int pairs = directions<S> / 2;

/// Isotropy implies that the rest velocity and those along the axes exist.
template <stencil S>
inline constexpr int rest_direction = find_direction<S>({0, 0, 0});

template <stencil S>
struct stencil_tables {
  cell velocity[directions<S>]{};
  double weight[directions<S>]{};
  int opposite[directions<S>]{};
  int leader[pairs<S>]{};  ///< of each pair; the pairs along the axes come first, in the order x, y, z

  constexpr stencil_tables() {
    int diagonal = dimensions<S>;
    for (int i = 0; i < directions<S>; ++i) {
      const cell c = velocity[i] = listed_velocity<S>(i);
      weight[i] = S::weights[i];
      opposite[i] = find_direction<S>(-c);
      if (leads(c)) leader[axes_crossed(c) == 1 ? c.y + 2 * c.z : diagonal++] = i;
    }
  }
};

/// A table that is made at compile time, and that host and device code can both index.
template <class Table>
POLYLBM_HOST_DEVICE const Table& constants() {
  static constexpr Table table{};
  return table;
}

}  // namespace detail

/// Calls `body(i)` for each direction, unrolled, so that the three functions below cost nothing.
template <stencil S, std::invocable<int> Body>
POLYLBM_HOST_DEVICE void for_each_direction(Body body) {
  unrolled<directions<S>>(body);
}

template <stencil S>
POLYLBM_HOST_DEVICE cell velocity_of(int direction) {
  const cell& c = detail::constants<detail::stencil_tables<S>>().velocity[direction];
  return {c.x, c.y, c.z};
}

template <stencil S, real_or_pack Real = double>
POLYLBM_HOST_DEVICE Real weight_of(int direction) {
  return static_cast<Real>(detail::constants<detail::stencil_tables<S>>().weight[direction]);
}

template <stencil S>
POLYLBM_HOST_DEVICE int opposite_of(int direction) {
  return detail::constants<detail::stencil_tables<S>>().opposite[direction];
}

namespace detail {

/// A stencil as run-time data, for code that is compiled once for all stencils.
struct velocity_set {
  int dimensions = 0;
  int directions = 0;
  cell velocity[27]{};
  double weight[27]{};
  int pairs[13][2]{};  ///< the moving directions, each beside its opposite

  template <stencil S>
  static constexpr velocity_set of() {
    velocity_set made{polylbm::dimensions<S>, polylbm::directions<S>};
    for (int i = 0, pair = 0; i < made.directions; ++i) {
      made.velocity[i] = listed_velocity<S>(i);
      made.weight[i] = S::weights[i];
      const int back = find_direction<S>(-made.velocity[i]);
      if (back <= i) continue;
      made.pairs[pair][0] = i;
      made.pairs[pair++][1] = back;
    }
    return made;
  }
};

template <stencil S>
inline constexpr velocity_set velocity_set_of = velocity_set::of<S>();

template <stencil S>
POLYLBM_HOST_DEVICE int leader_of(int pair) {
  return constants<stencil_tables<S>>().leader[pair];
}

/// Calls `body(i, opposite)` once for each pair of moving directions, with `i` the one that leads.
template <stencil S, std::invocable<int, int> Body>
POLYLBM_HOST_DEVICE void for_each_pair(Body body) {
  POLYLBM_UNROLL
  for (int pair = 0; pair < pairs<S>; ++pair) body(leader_of<S>(pair), opposite_of<S>(leader_of<S>(pair)));
}

/// c·v for a lattice velocity c. Its zero components cost nothing.
template <real_or_pack Real>
POLYLBM_HOST_DEVICE constexpr Real project(cell c, const vec<Real>& v) {
  sparse_sum<Real> sum;
  sum.add(c.x, v[0]);
  sum.add(c.y, v[1]);
  sum.add(c.z, v[2]);
  return sum.value;
}

/// The identity on the axes that the stencil spans, times `value`, added to `matrix`.
template <stencil S, real_or_pack Real>
POLYLBM_HOST_DEVICE constexpr tensor<Real> plus_isotropic(tensor<Real> matrix, Real value) {
  unrolled<dimensions<S>>([&](int a) { matrix(a, a) += value; });
  return matrix;
}

}  // namespace detail
}  // namespace polylbm
