#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/precision.hpp>
#include <polylbm/stencil/stencil.hpp>
#include <polylbm/storage/view.hpp>

#include <concepts>
#include <cstddef>

namespace polylbm::detail {

/// Where populations lie. `slot(x, i)` holds the deviation f_i − w_i ρ₀ of cell x, and lies in the cell that is
/// `shift(i)` away. A sweep writes the result of direction i to the cell's slot `outlet(i)`. After it, `sent`
/// and `received` are the slots of what the cell has sent along i, and of what it gets.
template <class Slots>
concept slot_layout = stencil<typename Slots::stencil_type> && precision<typename Slots::precision_type> &&
                      requires(const Slots& slots) {
                        { slots.slot(cell{}, 0) } -> std::same_as<storage_t<typename Slots::precision_type>&>;
                        { slots.sent(cell{}, 0) } -> std::same_as<storage_t<typename Slots::precision_type>&>;
                        {
                          slots.received(cell{}, 0)
                        } -> std::same_as<storage_t<typename Slots::precision_type>&>;
                        { Slots::shift(0) } -> std::same_as<cell>;
                        { Slots::outlet(0) } -> std::same_as<int>;
                        { slots.stride(cell{}) } -> std::same_as<std::ptrdiff_t>;
                        { slots.inner } -> std::convertible_to<box>;
                        { slots.outer } -> std::convertible_to<box>;
                      };

template <slot_layout Slots>
using codec_of = codec<typename Slots::precision_type>;

template <slot_layout Slots>
using stored_of = storage_t<typename Slots::precision_type>;

/// Turns slots into the values that the rest of the library sees.
template <slot_layout Slots>
struct population_values {
  using stencil_type = stencil_of<Slots>;
  using precision_type = typename Slots::precision_type;

  template <real_or_pack Real>
  using contents = distribution<stencil_type, Real>;

  Slots slots;
  double resting_density;

  [[nodiscard]] POLYLBM_HOST_DEVICE const box& cells() const { return slots.inner; }
  [[nodiscard]] POLYLBM_HOST_DEVICE const box& stored() const { return slots.outer; }
  [[nodiscard]] POLYLBM_HOST_DEVICE double reference_density() const { return resting_density; }

  template <std::floating_point Real>
  [[nodiscard]] POLYLBM_HOST_DEVICE distribution<stencil_type, Real> load(cell at) const {
    return generate<distribution<stencil_type, Real>>(
        [&](int i) { return codec_of<Slots>::load(slots.slot(at, i)); });
  }

  template <std::floating_point Real>
  POLYLBM_HOST_DEVICE void store(cell at, const distribution<stencil_type, Real>& f) const {
    for_each_direction<stencil_type>(
        [&](int i) { slots.slot(at, i) = codec_of<Slots>::store(static_cast<real_of<Slots>>(f[i])); });
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE real_of<Slots> sent(cell at, int i) const {
    return codec_of<Slots>::load(slots.sent(at, i));
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE real_of<Slots> received(cell at, int i) const {
    return codec_of<Slots>::load(slots.received(at, i));
  }

  POLYLBM_HOST_DEVICE void replace_received(cell at, int i, real_of<Slots> value) const {
    slots.received(at, i) = codec_of<Slots>::store(value);
  }

  // These need slots that keep a link and its way back at one index of their two planes.

  [[nodiscard]] POLYLBM_HOST_DEVICE link_place locate(cell at, int i) const {
    return link_place::of(i, &slots.sent(at, i) - slots.planes[i]);
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE real_of<Slots> sent(link_place link) const {
    return codec_of<Slots>::load(slots.planes[link.direction][link.index]);
  }

  POLYLBM_HOST_DEVICE void send_back(link_place link, real_of<Slots> value) const {
    slots.planes[opposite_of<stencil_type>(link.direction)][link.index] = codec_of<Slots>::store(value);
  }

  /// Tells a CPU that both will be needed soon.
  [[gnu::always_inline]] void fetch_ahead(link_place link) const {
    __builtin_prefetch(&slots.planes[link.direction][link.index]);
    __builtin_prefetch(&slots.planes[opposite_of<stencil_type>(link.direction)][link.index], 1);
  }
};

}  // namespace polylbm::detail
