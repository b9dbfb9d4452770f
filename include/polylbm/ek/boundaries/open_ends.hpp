#pragma once

// The cells of a fluid's openings that face it. They are open to the species, and copy the cells behind them,
// so that the sweep carries out what arrives.

#include <polylbm/backend/atomics.hpp>
#include <polylbm/backend/neighbourhood.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/ek/boundaries/obstacles.hpp>
#include <polylbm/ek/species/amounts.hpp>

#include <concepts>
#include <cstdint>

namespace polylbm::detail {

struct open_end {
  neighbourhood around{};
  unsigned faces = 0;  ///< behind which there is fluid
  bool is_inlet = false;

  POLYLBM_HOST_DEVICE explicit operator bool() const { return faces != 0; }

  template <std::invocable<int, int, int> Visit>
  POLYLBM_HOST_DEVICE void for_each_inner(Visit visit) const {
    for_each_face([&](int a, int sign, cell step) {
      if ((faces >> (2 * a + (sign > 0 ? 0 : 1)) & 1U) != 0) visit(a, sign, around(step));
    });
  }
};

struct find_open_end {
  obstacles standing;
  grid numbers;

  POLYLBM_HOST_DEVICE open_end operator()(cell at) const {
    if (standing.any(at, obstacles::open_end) == 0) return {};
    return {numbers.around(at), standing.faces_to_fluid(at), standing.any(at, obstacles::inlet) != 0};
  }
};

/// Counts the cells with a fixed charge that touch an outlet.
template <native_real Real>
struct charge_at_outlet {
  field_view<Real> charge;
  obstacles standing;

  POLYLBM_HOST_DEVICE std::int64_t operator()(cell at) const {
    for (int k = 0; k < 27 && charge(at) != 0; ++k) {
      const cell near = neighbour(standing.bits.stored(), at, {k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1});
      if (standing.any(near, obstacles::outlet) != 0) return 1;
    }
    return 0;
  }
};

/// An inflow has its own velocity.
template <native_real Real>
struct mirror_velocity {
  const open_end* ends;
  vec<Real*> velocity;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t k) const {
    const open_end end = ends[k];
    if (end.is_inlet) return;
    vec<Real> sum{};
    end.for_each_inner([&](int /*axis*/, int /*sign*/, int inner) {
      sum = sum + generate<vec<Real>>([&](int a) { return velocity[a][inner]; });
    });
    unrolled<3>(
        [&](int a) { velocity[a][end.around.here] = sum[a] / static_cast<Real>(count_bits(end.faces)); });
  }
};

/// Where an inflow blows in, it brings pure solvent.
template <native_real Real>
struct mirror_density {
  const open_end* ends;
  vec<const Real*> velocity;
  amounts<Real> values;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t k) const {
    const open_end end = ends[k];
    if (values.closed(end.around.here)) return;
    double sum = 0;
    double inward = 0;
    int open = 0;
    end.for_each_inner([&](int a, int sign, int inner) {
      sum += values.read(inner);
      open += values.closed(inner) ? 0 : 1;
      if (end.is_inlet && velocity[a] != nullptr) inward += sign * double{velocity[a][end.around.here]};
    });
    values.write(end.around.here, open == 0 || inward > 0 ? 0 : sum / open);
  }
};

}  // namespace polylbm::detail
