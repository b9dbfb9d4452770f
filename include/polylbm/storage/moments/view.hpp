#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/cell_line.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/precision.hpp>
#include <polylbm/core/strided.hpp>
#include <polylbm/physics/fluid/moments.hpp>
#include <polylbm/storage/blocks.hpp>
#include <polylbm/storage/moments/held_cells.hpp>
#include <polylbm/storage/view.hpp>

#include <concepts>
#include <cstddef>

namespace polylbm::detail {

/// The moments of f_i − w_i ρ₀ before the collision, with one plane for each.
template <stencil S, precision P>
struct moment_view {
  using stencil_type = S;
  using precision_type = P;

  template <real_or_pack Real>
  using contents = moments<S, Real>;

  raw_view<storage_t<P>, true> planes;
  box inner;
  box outer;
  held_view<S, compute_t<P>> held;
  double resting_density;

  [[nodiscard]] POLYLBM_HOST_DEVICE const box& cells() const { return inner; }
  [[nodiscard]] POLYLBM_HOST_DEVICE const box& stored() const { return outer; }
  [[nodiscard]] POLYLBM_HOST_DEVICE double reference_density() const { return resting_density; }

  template <std::floating_point Real>
  [[nodiscard]] POLYLBM_HOST_DEVICE moments<S, Real> load(cell at) const {
    return generate<moments<S, Real>>([&](int k) { return codec<P>::load(planes(at, k)); });
  }

  template <std::floating_point Real>
  POLYLBM_HOST_DEVICE void store(cell at, const moments<S, Real>& sums) const {
    unrolled<moment_count<S>>(
        [&](int k) { planes(at, k) = codec<P>::store(static_cast<compute_t<P>>(sums[k])); });
  }

  /// Holds a cell for the coming step.
  POLYLBM_HOST_DEVICE void claim(cell at) const { held.claim_moving(at); }

  // These take a held cell, within a step.

  [[nodiscard]] POLYLBM_HOST_DEVICE compute_t<P> sent(cell at, int i) const {
    return held.sent(held.slot_of(at), i);
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE compute_t<P> received(cell at, int i) const {
    return held.received(held.slot_of(at), i);
  }

  POLYLBM_HOST_DEVICE void replace_received(cell at, int i, compute_t<P> value) const {
    held.received(held.slot_of(at), i) = value;
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE link_place locate(cell at, int i) const {
    return link_place::of(i, held.slot_of(at));
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE compute_t<P> sent(link_place link) const {
    return held.sent(link.index, link.direction);
  }

  POLYLBM_HOST_DEVICE void send_back(link_place link, compute_t<P> value) const {
    held.received(link.index, opposite_of<S>(link.direction)) = value;
  }

  [[gnu::always_inline]] void fetch_ahead(link_place link) const {
    __builtin_prefetch(&held.sent(link.index, link.direction));
    __builtin_prefetch(&held.received(link.index, opposite_of<S>(link.direction)), 1);
  }

  [[nodiscard]] vec<storage_t<P>*, moment_count<S>> pointers_at(cell at) const {
    return generate<vec<storage_t<P>*, moment_count<S>>>([&](int k) { return &planes(at, k); });
  }
};

/// Calls `body(cells, moments)` for each pack of a line. What is not whole, consecutive blocks is read from a
/// copy.
template <std::floating_point Real, stencil S, precision P, std::copy_constructible Body>
void read_packs(const moment_view<S, P>& view, const cell_line& line, const Body& body) {
  const std::ptrdiff_t stride = distance_of(line.step, view.planes.step);
  const int in_place = stride == 1 ? line.length / block_lanes * block_lanes : 0;
  read_run<Real, moment_view<S, P>>(view.pointers_at(line.first), line.with_length(in_place), body);

  for (int done = in_place; done < line.length; done += run_lanes) {
    const cell_line cells = line.part(done, run_lanes);
    alignas(cache_line) storage_t<P> copies[moment_count<S>][run_lanes];
    auto values = view.pointers_at(cells.first);
    for (int k = 0; k < moment_count<S>; ++k)
      values[k] = padded_copy(values[k], stride, cells.length, copies[k]);
    read_run<Real, moment_view<S, P>>(values, cells, body);
  }
}

}  // namespace polylbm::detail
