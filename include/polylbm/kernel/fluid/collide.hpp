#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/kernel/fluid/lattice.hpp>
#include <polylbm/kernel/sweep.hpp>
#include <polylbm/lb/shear/kernels.hpp>
#include <polylbm/physics/fluid/noise.hpp>
#include <polylbm/storage/populations/thread_sweep.hpp>

#include <concepts>
#include <cstdint>
#include <optional>
#include <type_traits>

namespace polylbm {
namespace kernel {

/// With σ = +1 for what leaves through the top and −1 through the bottom, and the jump v along the flow:
enum class kick_form {
  corrected,  ///< f^eq(ρ, u − σv) − f^eq(ρ, u): an equilibrium arrives as an equilibrium
  espresso  ///< f^eq(ρ, u) − f^eq(ρ, u + σv), whose v² term has the wrong sign; for reproducing old runs
};

/// The Lees-Edwards kick, on the populations that are about to leave the global box `domain` along the normal.
struct shear_kick {
  shear_axes axes{};
  double velocity = 0;
  box domain{};
  kick_form form = kick_form::corrected;
};

}  // namespace kernel

namespace detail {

/// Noise from the caller's numbers, uniform on (0, 1).
template <std::floating_point Real, int Count>
struct injected_noise {
  static constexpr int count = Count;

  raw_view<const Real, false> uniforms;

  template <std::invocable<int, Real> Put>
  POLYLBM_HOST_DEVICE void operator()(cell at, std::uint64_t /*step*/, Put put) const {
    unrolled<Count>([&](int k) { put(k, centred(uniforms(at, k))); });
  }
};

template <std::floating_point Real>
struct viewed_force : uniform_force<Real> {
  raw_view<Real, false> view;

  template <cell_or_pack Cells>
  [[nodiscard]] POLYLBM_HOST_DEVICE vec<each_of<Cells, Real>> own(const Cells& at) const {
    return view.data ? load_vec<Real, 3>(view, at) : vec<each_of<Cells, Real>>{};
  }
};

template <in_flight_view View>
struct kick_row {
  lattice_view<View> lattice;
  shear_plane plane;
  int outward;
  double velocity;
  real_of<View> sign;

  POLYLBM_FLATTEN POLYLBM_HOST_DEVICE void operator()(cell at) const {
    kick_leaving(lattice, at, plane, outward, -sign * outward * velocity, sign,
                 [&](int i, real_of<View> kicked) { lattice.populations.slots.sent(at, i) = kicked; });
  }
};

template <in_flight_view View, collision_for<stencil_of<View>, real_of<View>> Collision,
          noise_source<real_of<View>> Noise>
struct launch_collide {
  using Real = real_of<View>;

  lattice_view<View> lattice;
  Collision collision;
  Noise noise;
  std::optional<kernel::shear_kick> kick;

  template <backend Backend>
  void operator()(Backend backend, const box& region) const {
    const viewed_force<Real> force{{convert<Real>(lattice.forces.applied_everywhere)},
                                   unchecked<false>(lattice.forces.applied)};
    const auto& slots = lattice.populations.slots;
    const cell_update<std::remove_cvref_t<decltype(slots)>, Collision> update{collision,
                                                                              conditions_of<Real>(lattice, 0)};
    collide_cells(backend, slots, region, update, force, noise, lattice.clock);
    if (!kick) return;
    const shear_plane plane = checked_plane<stencil_of<View>>(kick->axes);
    const Real sign = kick->form == kernel::kick_form::corrected ? 1 : -1;
    for (const int outward : {-1, 1}) {
      const int row = outward < 0 ? kick->domain.lower[plane.normal] : kick->domain.upper[plane.normal] - 1;
      for_each_cell(backend, intersection(region, sheet_of(region, plane.normal, row)),
                    kick_row<View>{lattice, plane, outward, kick->velocity, sign});
    }
  }
};

template <kernel::caller_populations P, kernel_value Collision, population_view View,
          noise_source<typename P::real_type> Noise>
auto collision_sweep(const kernel::lattice<P, Collision>& given, const lattice_view<View>& cells,
                     const Noise& noise, const std::optional<kernel::shear_kick>& kick) {
  require_collision(given);
  if (kick) {
    const int normal = checked_plane<typename P::stencil_type>(kick->axes).normal;
    require_finite<typename P::real_type>("the kick's velocity", kick->velocity);
    if (kick->domain.size()[normal] < 2) {
      fail("the kick's domain is ", kick->domain, "; it must have at least 2 cells along the normal");
    }
  }
  return kernel::sweep(cells.populations.cells(), cells.populations.stored(),
                       launch_collide<View, Collision, Noise>{cells, given.collision, noise, kick});
}

}  // namespace detail

namespace kernel {

/// Collides in place, and then adds the kick if one is given.
template <caller_populations P, detail::kernel_value Collision>
[[nodiscard]] auto collide(const lattice<P, Collision>& given, const std::optional<shear_kick>& kick = {}) {
  const detail::noise_for<typename P::stencil_type, typename P::real_type, Collision> noise{given.seed};
  return detail::collision_sweep(given, detail::view_lattice(given), noise, kick);
}

/// A thermal collision with the caller's random numbers: in each cell one for each relaxing mode, uniform on
/// (0, 1).
template <caller_populations P, detail::is_thermal Collision>
[[nodiscard]] auto collide_with_noise(
    const lattice<P, Collision>& given,
    const field_view<const typename P::real_type, detail::relaxing_modes<typename P::stencil_type>>& uniforms,
    const std::optional<shear_kick>& kick = {}) {
  if (!uniforms) detail::fail("the view of the uniforms is empty; it must be made from the caller's array");
  auto cells = detail::view_lattice(given);
  detail::require_cover("uniforms", uniforms, cells.populations.slots.inner, cells.populations.slots.outer);
  using noise = detail::injected_noise<typename P::real_type, detail::relaxing_modes<typename P::stencil_type>>;
  return detail::collision_sweep(given, cells, noise{detail::unchecked<false>(uniforms)}, kick);
}

}  // namespace kernel
}  // namespace polylbm
