#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/physics/fluid/cell_state.hpp>
#include <polylbm/physics/fluid/equilibrium.hpp>
#include <polylbm/stencil/stencil.hpp>

#include <cmath>
#include <concepts>
#include <cstdint>
#include <numbers>
#include <optional>

// Lees-Edwards shear (Lees and Edwards, 1972). The image of the box above it along the normal is displaced by
// `offset` along the flow axis, and moves with `velocity`. The time t is the number of steps since the shear
// was set. Step k uses the values at t = k, and those are what the fluid reports after it.

namespace polylbm {

struct shear_axes {
  axis flow = axis::x;
  axis normal = axis::y;
};

/// As a protocol, it holds both values until they are set again.
struct shear_state {
  double offset = 0;
  double velocity = 0;
};

/// offset(t) = offset + velocity·t. An offset that is left out continues from the present one.
struct steady_shear {
  double velocity = 0;
  std::optional<double> offset{};
};

/// offset(t) = offset + amplitude·sin(2πt/period), and the velocity is its derivative.
struct oscillating_shear {
  double amplitude = 0;
  double period = 0;
  std::optional<double> offset{};
};

/// One of the three above, or a function from the time to a `shear_state`.
template <class Protocol>
concept shear_protocol = std::same_as<Protocol, shear_state> || std::same_as<Protocol, steady_shear> ||
                         std::same_as<Protocol, oscillating_shear> || requires(Protocol& function) {
                           { function(1.0) } -> std::same_as<shear_state>;
                         };

namespace detail {

/// The axes as indices.
struct shear_plane {
  int flow = 0;
  int normal = 1;

  friend bool operator==(const shear_plane&, const shear_plane&) = default;
};

template <stencil S>
shear_plane checked_plane(shear_axes axes) {
  const shear_plane indices{index_of(axes.flow), index_of(axes.normal)};
  if (indices.flow == indices.normal || indices.flow >= dimensions<S> || indices.normal >= dimensions<S>) {
    fail("the shear's flow axis is ", "xyz"[indices.flow], " and its normal ", "xyz"[indices.normal],
         "; they must be two different axes of the ", dimensions<S>, "D stencil");
  }
  return indices;
}

/// The kick that a population gets as it enters an image which moves by `jump` along the flow axis:
/// f^eq(ρ, u + jump) − f^eq(ρ, u) (Wagner and Pagonabarraga, 2002). ρ and u are those of the cell's collision,
/// which are found again from what it has `sent` and from its force.
template <stencil S, std::floating_point Real>
POLYLBM_HOST_DEVICE expansion<S, Real> galilean_kick(const distribution<S, Real>& sent, Real reference_density,
                                                     const vec<Real>& force, int flow, double jump) {
  const Real density = reference_density + zeroth_moment(sent);
  const auto change = generate<vec<Real>>([&](int a) { return a == flow ? jump : 0; });
  const vec<Real> midway = first_moment(sent) - Real{0.5} * force + density / 2 * change;  // ρ (u + jump/2)
  return {0, density * change, symmetric_product(change, midway),
          elementwise_product(change, Real{2} * midway)};
}

/// Every protocol that a kernel can follow by itself.
struct shear_schedule {
  std::uint64_t first_step = 0;
  shear_state start{};
  double drift = 0;
  double amplitude = 0;
  double period = 1;

  [[nodiscard]] POLYLBM_HOST_DEVICE shear_state at(std::uint64_t step) const {
    const auto time = static_cast<double>(step - first_step);
    shear_state state{start.offset + drift * time, start.velocity};
    if (amplitude != 0) {
      constexpr double turn = 2 * std::numbers::pi;
      const double phase = turn * (time / period - std::floor(time / period));
      state.offset += amplitude * std::sin(phase);
      state.velocity += amplitude * turn / period * std::cos(phase);
    }
    return state;
  }
};

}  // namespace detail
}  // namespace polylbm
