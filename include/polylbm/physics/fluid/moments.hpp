#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/core/vec.hpp>
#include <polylbm/physics/fluid/equilibrium.hpp>
#include <polylbm/stencil/stencil.hpp>

#include <concepts>

// A cell's populations, and their moments up to the second. Either can stand for the cell.

namespace polylbm::detail {

template <stencil S, real_or_pack Real>
POLYLBM_HOST_DEVICE Real zeroth_moment(const distribution<S, Real>& f) {
  sparse_sum<Real> chains[3] = {
      {f[rest_direction<S>]}, {}, {}};  // all else waits for this sum, so keep it shallow
  for_each_pair<S>([&](int i, int back) { chains[i / 2 % 3].add(1, f[i] + f[back]); });
  return chains[0].value + chains[1].value + chains[2].value;
}

template <stencil S, real_or_pack Real>
POLYLBM_HOST_DEVICE vec<Real> first_moment(const distribution<S, Real>& f) {
  sparse_sum<Real> x, y, z;
  for_each_pair<S>([&](int i, int back) {
    const cell c = velocity_of<S>(i);
    const Real odd = f[i] - f[back];
    x.add(c.x, odd);
    y.add(c.y, odd);
    z.add(c.z, odd);
  });
  return {x.value, y.value, z.value};
}

template <stencil S, real_or_pack Real>
POLYLBM_HOST_DEVICE tensor<Real> second_moment(const distribution<S, Real>& f) {
  sparse_sum<Real> xx, yy, zz, xy, xz, yz;
  for_each_pair<S>([&](int i, int back) {
    const cell c = velocity_of<S>(i);
    const Real even = f[i] + f[back];
    xx.add(c.x * c.x, even);
    yy.add(c.y * c.y, even);
    zz.add(c.z * c.z, even);
    xy.add(c.x * c.y, even);
    xz.add(c.x * c.z, even);
    yz.add(c.y * c.z, even);
  });
  return {xx.value, xy.value, xz.value, xy.value, yy.value, yz.value, xz.value, yz.value, zz.value};
}

template <stencil S>
inline constexpr int moment_count = (dimensions<S> + 1) * (dimensions<S> + 2) / 2;

/// Σ f_i, Σ f_i c_i and Σ f_i c_i c_i. In 3D the order is 1, x, y, z, xx, xy, yy, xz, yz, zz.
template <stencil S, real_or_pack Real>
struct moments : vec<Real, moment_count<S>> {
  using stencil_type = S;
};

/// The place of Σ f_i c_ia c_ib, for a ≤ b.
template <stencil S>
POLYLBM_HOST_DEVICE constexpr int place_of_second(int a, int b) {
  return 1 + dimensions<S> + b * (b + 1) / 2 + a;
}

template <stencil S, real_or_pack Real>
POLYLBM_HOST_DEVICE Real zeroth_moment(const moments<S, Real>& sums) {
  return sums[0];
}

template <stencil S, real_or_pack Real>
POLYLBM_HOST_DEVICE vec<Real> first_moment(const moments<S, Real>& sums) {
  return generate<vec<Real>>([&](int a) { return a < dimensions<S> ? sums[1 + a] : -Real{0}; });
}

template <stencil S, real_or_pack Real>
POLYLBM_HOST_DEVICE tensor<Real> second_moment(const moments<S, Real>& sums) {
  return symmetric_tensor<Real>(
      [&](int a, int b) { return b < dimensions<S> ? sums[place_of_second<S>(a, b)] : -Real{0}; });
}

/// What a storage keeps of a cell: the deviations f_i − w_i ρ₀, or their moments.
template <class Contents>
concept cell_contents =
    std::same_as<Contents, distribution<typename Contents::stencil_type, typename Contents::value_type>> ||
    std::same_as<Contents, moments<typename Contents::stencil_type, typename Contents::value_type>>;

/// Populations are summed in three layers, which reach a cell from below, from beside it and from above along
/// this axis.
template <stencil S>
inline constexpr int layer_axis = dimensions<S> == 3 ? 2 : 1;

/// A moment's monomial of c_i is the product of a part within the layer and a part across it.
template <stencil S>
struct monomial_table {
  int within[moment_count<S>][directions<S>]{};
  int across[moment_count<S>][3]{};  ///< for the layers −1, 0 and 1
  int turn[directions<S>]{};         ///< the directions in the order in which they are added
  int mirror[directions<S>]{};       ///< the direction that is opposite within the layer, or else the same one

  constexpr monomial_table() {
    cell powers[moment_count<S>]{};
    for (int b = 0; b < dimensions<S>; ++b) {
      powers[1 + b][b] = 1;
      for (int a = 0; a <= b; ++a) powers[place_of_second<S>(a, b)] = powers[1 + a] + powers[1 + b];
    }
    for (int i = 0; i < directions<S>; ++i) {
      const cell c = listed_velocity<S>(i);
      turn[i] = directions<S> - 1 - i;
      mirror[i] = i;
      for (int j = 0; j < directions<S>; ++j) {
        if (listed_velocity<S>(j) == replaced(-c, layer_axis<S>, c[layer_axis<S>])) mirror[i] = j;
      }
    }
    for (int k = 0; k < moment_count<S>; ++k) {
      for (int i = 0; i < directions<S>; ++i)
        within[k][i] = monomial(replaced(listed_velocity<S>(i), layer_axis<S>, 1), powers[k]);
      for (int layer = -1; layer <= 1; ++layer)
        across[k][layer + 1] = monomial(replaced({1, 1, 1}, layer_axis<S>, layer), powers[k]);
    }
  }
};

/// The sums before their first layer.
template <stencil S, real_or_pack Real>
POLYLBM_HOST_DEVICE moments<S, Real> no_moments() {
  return generate<moments<S, Real>>([](int /*k*/) { return sparse_sum<Real>{}.value; });
}

/// Adds the populations whose velocity along `layer_axis` is `layer`. They go in mirrored pairs, and the
/// diagonal ones first, so that the moments share most of their partial sums.
template <stencil S, real_or_pack Real>
POLYLBM_HOST_DEVICE void add_layer(moments<S, Real>& sums, const distribution<S, Real>& f, int layer) {
  const auto& table = constants<monomial_table<S>>();
  unrolled<moment_count<S>>([&](int k) {
    sparse_sum<Real> part;
    for_each_direction<S>([&](int n) {
      const int i = table.turn[n];
      const int j = table.mirror[i];
      if (velocity_of<S>(i)[layer_axis<S>] != layer || j > i) return;
      part.add(table.within[k][i], j == i                                     ? f[i]
                                   : table.within[k][j] == table.within[k][i] ? f[i] + f[j]
                                                                              : f[i] - f[j]);
    });
    sparse_sum<Real> sum{sums[k]};
    sum.add(table.across[k][layer + 1], part.value);
    sums[k] = sum.value;
  });
}

/// A sweep that marches along the axis adds the layers in this order too, and so rounds alike.
template <stencil S, real_or_pack Real>
POLYLBM_HOST_DEVICE moments<S, Real> moments_of(const distribution<S, Real>& f) {
  moments<S, Real> sums = no_moments<S, Real>();
  add_layer(sums, f, 1);
  add_layer(sums, f, 0);
  add_layer(sums, f, -1);
  return sums;
}

template <stencil S, real_or_pack Real>
POLYLBM_HOST_DEVICE const distribution<S, Real>& deviations_of(const distribution<S, Real>& f,
                                                               double /*reference_density*/) {
  return f;
}

/// The regularised populations: they have these moments, and their ghost modes are those of the equilibrium
/// (Latt and Chopard, 2006).
template <stencil S, real_or_pack Real>
POLYLBM_HOST_DEVICE distribution<S, Real> deviations_of(const moments<S, Real>& sums,
                                                        double reference_density) {
  const Real excess = zeroth_moment(sums);
  const vec<Real> momentum = first_moment(sums);
  const expansion<S, Real> terms{
      excess, momentum, plus_isotropic<S>(second_moment(sums), excess * Real(-1.0 / 3)),
      elementwise_product((1 / (static_cast<Real>(reference_density) + excess)) * momentum, momentum)};
  return generate<distribution<S, Real>>([&](int i) { return terms.even(i) + terms.odd(i); });
}

/// One kind of contents as the other, or as it is.
template <cell_contents To, cell_contents From>
POLYLBM_HOST_DEVICE To kept_as(const From& contents, [[maybe_unused]] double reference_density) {
  if constexpr (std::same_as<To, From>) {
    return contents;
  } else if constexpr (requires { moments_of(contents); }) {
    return moments_of(contents);
  } else {
    return deviations_of(contents, reference_density);
  }
}

}  // namespace polylbm::detail
