#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/cell_line.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/vec.hpp>
#include <polylbm/stencil/stencil.hpp>

#include <concepts>
#include <cstdint>

namespace polylbm {

/// What a collision policy knows of its cell, in lattice units. What it does not read is not computed.
template <real_or_pack Real>
struct cell_state {
  Real density;            ///< ρ = Σ f_i
  vec<Real> momentum;      ///< ρu = Σ f_i c_i + F/2
  vec<Real> velocity;      ///< u
  Real viscosity;          ///< the fluid's kinematic viscosity
  vec<Real> force;         ///< F, the whole force on the cell in this step
  tensor<Real> stress;     ///< Σ f_i c_i c_i − ρ/3 − ρuu + (uF + Fu)/2, about −ρ(∇u + ∇uᵀ)/3ω
  vec<Real> position;      ///< the cell's centre
  std::uint64_t step;      ///< the number of steps before this one
  Real reference_density;  ///< ρ₀: the library keeps the deviations f_i − w_i ρ₀
  Real excess_density;     ///< ρ − ρ₀, with the digits that `density` has rounded away
};

namespace detail {

/// What all cells share in one step.
template <std::floating_point Real>
struct conditions {
  Real viscosity;
  Real reference_density;
  Real kT;
  std::uint64_t step;
};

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

/// f_i + w_i ρ: from deviations to whole populations, or back with −ρ.
template <stencil S, real_or_pack Real>
POLYLBM_HOST_DEVICE distribution<S, Real> plus_resting(const distribution<S, Real>& f, Real density) {
  return generate<distribution<S, Real>>([&](int i) { return f[i] + weight_of<S, Real>(i) * density; });
}

template <real_or_pack Real>
struct low_moments {
  Real zeroth;
  vec<Real> first;
};

template <stencil S, real_or_pack Real>
POLYLBM_HOST_DEVICE low_moments<Real> low_moments_of(const distribution<S, Real>& f) {
  return {zeroth_moment(f), first_moment(f)};
}

template <stencil S, real_or_pack Real, cell_or_pack Cells>
POLYLBM_HOST_DEVICE cell_state<Real> state_of(const distribution<S, Real>& deviations,
                                              const low_moments<Real>& sums, const vec<Real>& force,
                                              const Cells& at, const conditions<scalar_of<Real>>& shared) {
  const Real excess = sums.zeroth;
  const Real density = shared.reference_density + excess;
  const vec<Real> momentum = sums.first + Real{0.5} * force;
  const vec<Real> velocity = (1 / density) * momentum;
  const tensor<Real> carried =
      symmetric_product(velocity, Real{0.5} * (momentum - force));  // ρuu − (uF + Fu)/2
  return {.density = density,
          .momentum = momentum,
          .velocity = velocity,
          .viscosity = shared.viscosity,
          .force = force,
          .stress = plus_isotropic<S>(second_moment(deviations) - carried, excess * Real(-1.0 / 3)),
          .position = centre_of<scalar_of<Real>>(at),
          .step = shared.step,
          .reference_density = shared.reference_density,
          .excess_density = excess};
}

template <stencil S, real_or_pack Real, cell_or_pack Cells>
POLYLBM_HOST_DEVICE cell_state<Real> state_of(const distribution<S, Real>& deviations, const vec<Real>& force,
                                              const Cells& at, const conditions<scalar_of<Real>>& shared) {
  return state_of(deviations, low_moments_of(deviations), force, at, shared);
}

}  // namespace detail
}  // namespace polylbm
