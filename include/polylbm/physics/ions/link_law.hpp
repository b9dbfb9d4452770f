#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/math.hpp>
#include <polylbm/core/select.hpp>
#include <polylbm/core/vec.hpp>
#include <polylbm/physics/ions/advection.hpp>
#include <polylbm/physics/ions/flux_schemes.hpp>
#include <polylbm/physics/particles/interpolation.hpp>
#include <polylbm/stencil/links.hpp>

// What crosses one link in one step (Capuani, Pagonabarraga and Frenkel, 2004). The fused sweep, the quantities
// and the kernel level all run these bodies.

namespace polylbm::detail {

/// What a link needs of the cell at one of its ends.
template <real_or_pack Real>
struct link_end {
  Real density;
  Real potential;
  vec<Real> velocity;
};

/// One species, with each switch as a factor.
template <native_real Real>
struct mobility {
  Real diffusion = 0;
  Real valency_over_kT = 0;
  Real noise_variance = 0;  ///< 2D or 0
  Real push = 0;            ///< kT or 0: the friction force is this times the flux vector for each unit of D
  bool is_noisy = false;
};

/// Link k leads from `from` to `to`, which lies `link_of(k)` away.
template <link_stencil Links, native_real Real, flux_scheme_for<Real> Scheme>
struct link_law {
  using links_type = Links;
  using real_type = Real;
  using scheme_type = Scheme;
  using end = link_end<Real>;

  /// How many cells along an axis a cell reads.
  static constexpr int reach = is_second_order<Scheme> ? 2 : 1;

  constants_of<Scheme> scheme;
  vec<Real> external_field;

  POLYLBM_HOST_DEVICE static Real weight(int k) { return static_cast<Real>(link_weight<Links>(k)); }

  /// Diffusion and migration, for each unit of D a_k.
  template <real_or_pack Number = Real>
  POLYLBM_HOST_DEVICE Number drift(int k, const mobility<Real>& species, const link_end<Number>& from,
                                   const link_end<Number>& to) const {
    const Number voltage = (from.potential - to.potential) + project(link_of<Links>(k), external_field);
    return scheme.flux(from.density, to.density, species.valency_over_kT * voltage);
  }

  template <real_or_pack Number = Real>
  POLYLBM_HOST_DEVICE static Number advection(int k, const link_end<Number>& from, const link_end<Number>& to) {
    const cell step = link_of<Links>(k);
    return from.density * swept_into<Links>(step, from.velocity) -
           to.density * swept_into<Links>(-step, to.velocity);
  }

  /// sqrt(2 D a_k n̄) times a number of unit variance, where `both_ends` is 2n̄. Noise can make n̄ negative, and
  /// there is none then.
  template <real_or_pack Number = Real>
  POLYLBM_HOST_DEVICE static Number noise(int k, const mobility<Real>& species, Number both_ends,
                                          Number number) {
    const Real variance = species.noise_variance * (weight(k) / 2);
    return quick_root(variance * positive_part(both_ends)) * number;
  }

  /// What the ions in an `open` cell press on a closed one with, for a `step` from the closed to the
  /// open: the friction force of the link as if it were open and the cell empty, for each unit of kT.
  POLYLBM_HOST_DEVICE double osmotic_push(int k, cell step, const mobility<Real>& species,
                                          Real closed_potential, const end& open) const {
    const Real voltage = (closed_potential - open.potential) + project(step, external_field);
    return double{weight(k)} * central{}.flux(Real{0}, open.density, species.valency_over_kT * voltage);
  }

  /// What a fixed flux vector sends over link k.
  POLYLBM_HOST_DEVICE static Real share_of(int k, const vec<Real>& flux) {
    return project(link_of<Links>(k), flux) / static_cast<Real>(constants<link_tables<Links>>().crossing);
  }
};

template <class Law>
concept any_link_law = link_stencil<typename Law::links_type> && native_real<typename Law::real_type>;

template <any_link_law Law>
using law_real = typename Law::real_type;
template <any_link_law Law>
inline constexpr int law_links = links<typename Law::links_type>;

template <any_link_law Law>
POLYLBM_HOST_DEVICE cell law_step(int k) {
  return link_of<typename Law::links_type>(k);
}

/// What a cell's links add up to: the gain Σ (j_k(x − d_k) − j_k(x)), and the flux vector
/// ½ Σ d_k (j_k(x − d_k) + j_k(x)). Opposite links come together, since in a steady current they nearly cancel.
template <real_or_pack Real>
struct link_sums {
  sparse_sum<Real> gain{};
  sparse_sum<Real> doubled[3]{};

  POLYLBM_HOST_DEVICE void add(cell step, double weight, Real arriving, Real leaving) {
    gain.add(weight, arriving - leaving);
    unrolled<3>([&](int a) { doubled[a].add(weight * step[a], arriving + leaving); });
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE vec<Real> vector() const {
    return Real{0.5} * vec<Real>{doubled[0].value, doubled[1].value, doubled[2].value};
  }
};

}  // namespace polylbm::detail
