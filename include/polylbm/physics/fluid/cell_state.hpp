#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/cell_line.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/vec.hpp>
#include <polylbm/physics/fluid/moments.hpp>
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

template <cell_contents Contents>
POLYLBM_HOST_DEVICE low_moments<typename Contents::value_type> low_moments_of(const Contents& contents) {
  return {zeroth_moment(contents), first_moment(contents)};
}

template <cell_contents Contents, real_or_pack Real, cell_or_pack Cells>
POLYLBM_HOST_DEVICE cell_state<Real> state_of(const Contents& contents, const low_moments<Real>& sums,
                                              const vec<Real>& force, const Cells& at,
                                              const conditions<scalar_of<Real>>& shared) {
  using S = typename Contents::stencil_type;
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
          .stress = plus_isotropic<S>(second_moment(contents) - carried, excess * Real(-1.0 / 3)),
          .position = centre_of<scalar_of<Real>>(at),
          .step = shared.step,
          .reference_density = shared.reference_density,
          .excess_density = excess};
}

template <cell_contents Contents, real_or_pack Real, cell_or_pack Cells>
POLYLBM_HOST_DEVICE cell_state<Real> state_of(const Contents& contents, const vec<Real>& force, const Cells& at,
                                              const conditions<scalar_of<Real>>& shared) {
  return state_of(contents, low_moments_of(contents), force, at, shared);
}

}  // namespace detail
}  // namespace polylbm
