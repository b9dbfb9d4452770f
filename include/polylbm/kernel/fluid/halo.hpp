#pragma once

#include <polylbm/kernel/fluid/populations.hpp>
#include <polylbm/kernel/halo.hpp>
#include <polylbm/stencil/stencil.hpp>

#include <cstddef>

// Given populations rather than their view, the packing calls move only those that cross the side, in the
// stencil's order. That is all that `stream` reads.

namespace polylbm {
namespace detail {

template <stencil S>
struct crossing_directions {
  int count = 0;
  int listed[directions<S>]{};

  explicit crossing_directions(cell towards) {
    for (int i = 0; i < directions<S>; ++i) {
      const cell c = velocity_of<S>(i);
      const auto crosses = [&](int a) { return towards[a] == 0 || c[a] == towards[a]; };
      if (crosses(0) && crosses(1) && crosses(2)) listed[count++] = i;
    }
  }

  POLYLBM_HOST_DEVICE int operator[](int k) const { return listed[k]; }
};

template <kernel::caller_populations P>
auto crossing_halo(const P& collided, cell side, halo_part part) {
  const crossing_directions<typename P::stencil_type> moving(part == halo_part::inside ? side : -side);
  return halo(collided.view, side, 1, part, moving);
}

}  // namespace detail

namespace kernel {

template <caller_populations P>
[[nodiscard]] std::size_t packed_size(const P& collided, cell side) {
  return detail::crossing_halo(collided, side, detail::halo_part::inside).bytes();
}

template <backend Backend, caller_populations P>
std::size_t pack(Backend backend, const P& collided, cell side, detail::byte_range<void> buffer) {
  return detail::crossing_halo(collided, side, detail::halo_part::inside)
      .template move<detail::packing::pack>(backend, buffer);
}

template <backend Backend, caller_populations P>
std::size_t unpack(Backend backend, const P& collided, cell side, detail::byte_range<const void> buffer) {
  return detail::crossing_halo(collided, side, detail::halo_part::ghosts)
      .template move<detail::packing::unpack>(backend, buffer);
}

}  // namespace kernel
}  // namespace polylbm
