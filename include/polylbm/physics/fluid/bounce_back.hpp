#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/vec.hpp>
#include <polylbm/storage/populations/streaming.hpp>
#include <polylbm/stencil/stencil.hpp>

namespace polylbm::detail {

/// Populations between the collision and the next step: what a cell has sent, and what it will receive.
template <class View>
concept in_flight_view = population_view<View> && requires(const View& view) {
  view.sent(cell{}, 0);
  view.received(cell{}, 0);
};

template <in_flight_view View>
POLYLBM_HOST_DEVICE distribution<stencil_of<View>, real_of<View>> load_sent(const View& view, cell at) {
  return generate<distribution<stencil_of<View>, real_of<View>>>(
      [&](int i) { return codec_of<View>::load(view.sent(at, i)); });
}

/// A cell's density, from what it has sent: the collision conserves it.
template <in_flight_view View>
POLYLBM_COMPILED_ONCE POLYLBM_HOST_DEVICE real_of<View> density_sent(const View& view, cell at) {
  return static_cast<real_of<View>>(view.reference_density()) + zeroth_moment(load_sent(view, at));
}

/// c_i·U.
template <stencil S>
POLYLBM_HOST_DEVICE double speed_along(int i, const vec<double>& wall_velocity) {
  return dot(to_vec<double>(velocity_of<S>(i)), wall_velocity);
}

/// Half-way bounce-back on the link from fluid cell x along i: f_ī(x) ← f*_i(x) − 6 w_i ρ(x) c_i·U.
/// Returns the deviations' part of f*_i + f_ī, the momentum that the wall takes along c_i.
///
/// It writes only what a wall cell sent, and reads only what a fluid cell sent, so links are independent.
template <in_flight_view View>
POLYLBM_HOST_DEVICE real_of<View> reflect(const View& view, cell at, int i, double wall_speed) {
  using S = stencil_of<View>;
  using Real = real_of<View>;
  const Real out = codec_of<View>::load(view.sent(at, i));
  auto& returning = view.received(at, opposite_of<S>(i));
  const auto approach = static_cast<Real>(wall_speed);
  const Real back = approach == 0 ? out : out - 6 * weight_of<S, Real>(i) * density_sent(view, at) * approach;
  returning = codec_of<View>::store(back);
  return out + back;
}

/// The force of one link on its wall, with the resting fluid's pressure put back in.
template <stencil S>
POLYLBM_HOST_DEVICE vec<double> link_force(int i, double exchanged, double reference_density) {
  return (exchanged + 2 * weight_of<S>(i) * reference_density) * to_vec<double>(velocity_of<S>(i));
}

}  // namespace polylbm::detail
