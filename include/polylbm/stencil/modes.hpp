#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/stencil/stencil.hpp>

#include <array>
#include <concepts>

namespace polylbm::detail {

enum class mode_group { conserved, shear, bulk, odd, even };

/// All modes but mass and momentum.
template <stencil S>
inline constexpr int relaxing_modes = directions<S> - 1 - dimensions<S>;

/// Newton's method, since `std::sqrt` is not `constexpr`. The argument lies between 0 and 100.
constexpr double square_root(double square) {
  double root = 10;
  for (int iteration = 0; iteration < 20; ++iteration) root = (root + square / root) / 2;
  return root;
}

/// The relaxing modes e_k, orthonormal under the weights: Gram-Schmidt on the monomials in order of degree.
/// They are listed as shear, bulk, and then the ghosts, which on D3Q19 is ESPResSo's order.
template <stencil S>
struct mode_table {
  double weighted[relaxing_modes<S>][directions<S>]{};  ///< w_i e_k(c_i)
  mode_group group[relaxing_modes<S>]{};

  constexpr mode_table() {
    constexpr cell monomials[] = {{2, 0, 0}, {0, 2, 0}, {1, 1, 0}, {1, 0, 1}, {0, 1, 1}, {2, 1, 0},
                                  {2, 0, 1}, {1, 2, 0}, {1, 0, 2}, {0, 2, 1}, {0, 1, 2}, {1, 1, 1},
                                  {2, 2, 0}, {2, 0, 2}, {0, 2, 2}, {2, 1, 1}, {1, 2, 1}, {1, 1, 2},
                                  {2, 2, 1}, {2, 1, 2}, {1, 2, 2}, {2, 2, 2}};
    basis found;
    for (const cell powers : {cell{0, 0, 0}, cell{1, 0, 0}, cell{0, 1, 0}, cell{0, 0, 1}}) {
      found.extend(mode_group::conserved, [&](cell c) { return monomial(c, powers); });
    }
    found.extend(mode_group::bulk, axes_crossed);
    for (const cell powers : monomials) {
      const int degree = powers.x + powers.y + powers.z;
      const mode_group kind = degree == 2       ? mode_group::shear
                              : degree % 2 == 1 ? mode_group::odd
                                                : mode_group::even;
      found.extend(kind, [&](cell c) { return monomial(c, powers); });
    }

    int next = 0;
    for (const mode_group kind : {mode_group::shear, mode_group::bulk, mode_group::odd, mode_group::even}) {
      for (int k = 0; k < found.size; ++k) {
        if (found.group[k] != kind) continue;
        for (int i = 0; i < directions<S>; ++i)
          weighted[next][i] = negligible(found.mode[k][i]) ? 0 : S::weights[i] * found.mode[k][i];
        group[next++] = kind;
      }
    }
  }

 private:
  using polynomial = std::array<double, directions<S>>;

  static constexpr double inner_product(const polynomial& a, const polynomial& b) {
    double sum = 0;
    for (int i = 0; i < directions<S>; ++i) sum += S::weights[i] * a[i] * b[i];
    return sum;
  }

  struct basis {
    polynomial mode[directions<S>]{};
    mode_group group[directions<S>]{};
    int size = 0;

    /// Adds what is new in a polynomial, if anything is.
    template <std::invocable<cell> Polynomial>
    constexpr void extend(mode_group kind, Polynomial at) {
      polynomial rest{};
      for (int i = 0; i < directions<S>; ++i) rest[i] = at(listed_velocity<S>(i));
      for (int k = 0; k < size; ++k) {
        const double overlap = inner_product(rest, mode[k]);
        for (int i = 0; i < directions<S>; ++i) rest[i] -= overlap * mode[k][i];
      }
      if (negligible(inner_product(rest, rest))) return;
      const double norm = square_root(inner_product(rest, rest));
      for (int i = 0; i < directions<S>; ++i) mode[size][i] = rest[i] / norm;
      group[size++] = kind;
    }
  };
};

}  // namespace polylbm::detail
