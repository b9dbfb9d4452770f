#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/neighbourhood.hpp>
#include <polylbm/backend/timeline.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/select.hpp>
#include <polylbm/ek/species/amounts.hpp>
#include <polylbm/ek/transport/closed_faces.hpp>
#include <polylbm/physics/ions/cell_links.hpp>
#include <polylbm/physics/ions/link_noise.hpp>

#include <concepts>

// The fused transport sweep. Each cell computes all links that touch it, so no flux is stored.

namespace polylbm::detail {

/// Where the friction goes. Null planes are passed over.
template <native_real Real>
struct friction_planes {
  /// The first three are the fluid's. The others take what it does not get beside a body, which is the body's.
  vec<Real*, 6> planes{};
  bool are_empty = false;  ///< whether they may be written without being read
};

/// One sweep's species: a pair without noise, or one alone. The flow carries all or none of them.
template <native_real Real>
struct transport_batch {
  int count = 0;
  solids_are solids = solids_are::plain;
  mobility<Real> species[2]{};
  link_noise noise{};  ///< without its step
  step_clock clock{};
  closed_faces faces{};
  vec<const Real*, density_input + 2> from{};  ///< a null plane is zero
  amounts<Real> to[2]{};
  friction_planes<Real> force{};

  [[nodiscard]] POLYLBM_HOST_DEVICE link_noise present_noise() const {
    return {noise.key, clock.step(), noise.periodic};
  }
};

template <real_or_pack Real, int Count, int Forces>
struct transport_result {
  vec<Real, Count> change;
  vec<Real, Forces> force;
};

/// Moves `Count` species at once, which share the work on the potential and the velocity.
template <any_link_law Law, int Count, solids_are Solids>
struct transport : transport_batch<law_real<Law>> {
  using Real = law_real<Law>;
  using real_type = Real;
  using Links = typename Law::links_type;
  static constexpr bool is_fitted = Solids == solids_are::fitted;
  static constexpr int species_count = Count;
  static constexpr int inputs = density_input + Count + (is_fitted ? 1 : 0);
  static constexpr int forces = is_fitted ? 6 : 3;
  static constexpr int reach = Law::reach;
  static constexpr bool takes_packs = detail::takes_packs<typename Law::scheme_type>;
  static_assert(Count == 1 || !is_fitted, "each species has its own closed cells, and so its own passages");

  Law law;

  [[nodiscard]] POLYLBM_HOST_DEVICE bool is_noisy() const { return Count == 1 && this->species[0].is_noisy; }

  /// `read(input, step)` is a value at a neighbour, and `word(corner, j)` is word j of a cube's random block.
  template <real_or_pack Number, std::invocable<int, cell> Read, std::invocable<cell, int> Word>
  POLYLBM_FLATTEN POLYLBM_HOST_DEVICE transport_result<Number, Count, forces> balance(Read read,
                                                                                      Word word) const {
    const cell_links<Law, Solids, Read> first(law, this->species[0], read);
    const cell_links<Law, Solids, Read> last(law, this->species[Count - 1], read, density_input + Count - 1);
    const auto around = [&](int s) -> const auto& { return s == 0 ? first : last; };

    link_sums<Number> drifted[Count];
    sparse_sum<Number> carried[Count];
    const auto carry = [&](int k, int s) POLYLBM_CELL_CODE {
      carried[s].add(1, around(s).carried({k, false}, is_noisy()) - around(s).carried({k, true}, is_noisy()));
    };
    // The faces of second order stand apart, since nvcc would not unroll a loop over all links that held them.
    if constexpr (reach > 1) unrolled<Count>([&](int s) { unrolled<3>([&](int k) { carry(k, s); }); });
    // Each link is done with at once, since there are too few registers for what its parts and species share.
    unrolled<links<Links>>([&](int k) {
      unrolled<Count>([&](int s) {
        const auto& own = around(s);
        drifted[s].add(link_of<Links>(k), link_weight<Links>(k), own.drift({k, false}), own.drift({k, true}));
        if constexpr (reach == 1) carry(k, s);
      });
    });
    transport_result<Number, Count, forces> result{};
    unrolled<Count>([&](int s) {
      const vec<Number> push = this->species[s].push * drifted[s].vector();
      result.change[s] = this->species[s].diffusion * drifted[s].gain.value + carried[s].value;
      unrolled<3>([&](int a) { result.force[a] += around(s).if_open({}, push[a]); });
    });
    if (is_noisy()) {
      const auto noise = [&](link_side link) POLYLBM_CELL_CODE {
        const cell corner = link_noise::corner_of(link.towards<Links>());
        return first.noise(link, link_noise::number<Number>(word(corner, link.k / 4), link.k));
      };
      result.change[0] += sum_sides<Links>(noise).gain.value;
    }
    if constexpr (is_fitted) {
      const cell_links<Law, solids_are::plain, Read> whole(law, this->species[0], read);
      const auto whole_drift = [&](link_side link) POLYLBM_CELL_CODE { return whole.drift(link); };
      const auto displaced = [&](link_side link) POLYLBM_CELL_CODE { return first.displaced(link); };
      const vec<Number> push = this->species[0].push * sum_sides<Links, true>(whole_drift).vector();
      unrolled<3>([&](int a) { result.force[3 + a] = first.if_open({}, push[a]) - result.force[a]; });
      result.change[0] += sum_sides<Links, false, 3>(displaced).gain.value;
    }
    unrolled<Count>([&](int s) { result.change[s] = around(s).if_open({}, result.change[s]); });
    return result;
  }
};

template <class Sweep>
concept any_transport = native_real<typename Sweep::real_type> && requires { Sweep::inputs; };

}  // namespace polylbm::detail
