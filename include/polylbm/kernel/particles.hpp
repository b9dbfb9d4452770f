#pragma once

#include <polylbm/backend/atomics.hpp>
#include <polylbm/backend/backend.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/coupling/particles/arrays.hpp>
#include <polylbm/coupling/particles/nodes.hpp>
#include <polylbm/field/accessor.hpp>
#include <polylbm/field/finding.hpp>

#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string_view>
#include <type_traits>

// Particles on the caller's views, in lattice units and global coordinates. They reach into the ghosts and
// never wrap. The arrays lie in the backend's memory. A call waits to check the particles, and then queues its
// work.

namespace polylbm {
namespace detail {

struct nodes_in_view : node_numbering {
  particle_vectors positions;
  box stored;

  /// Calls `visit(cell, weight)`. Returns false, perhaps part of the way, at a cell that the view lacks. A view
  /// that stores one cell along an axis is uniform along it.
  template <std::invocable<cell, double> Visit>
  POLYLBM_HOST_DEVICE bool visit_nodes(std::int64_t particle, Visit visit) const {
    const vec<double> r = positions.load(particle);
    for (int k = 0; k < nodes(); ++k) {
      cell at = stored.lower;
      double weight = 1;
      bool held = true;
      unrolled<3>([&](int a) {
        const row_share part = share_of(width, r[a], digits_of(k)[a]);
        weight *= part.weight;
        if (stored.size()[a] == 1) return;
        held = held && stored.lower[a] <= part.row && part.row < stored.upper[a];
        if (held) at[a] = static_cast<int>(part.row);
      });
      if (weight == 0) continue;
      if (!held || !std::isfinite(weight)) return false;
      visit(at, weight);
    }
    return true;
  }
};

template <int Size>
struct find_bad_particle {
  nodes_in_view nodes;
  particle_array<const double, Size> values;  ///< may be absent
  double largest;

  /// The value says whether the position is at fault.
  POLYLBM_HOST_DEVICE finding<bool> operator()(cell index) const {
    if (!nodes.visit_nodes(index.x, [](cell /*at*/, double /*weight*/) {})) return {index.x, true};
    for (int k = 0; k < Size && values.count() > 0; ++k) {
      if (!(std::abs(values.load(index.x)[k]) <= largest)) return {index.x, false};
    }
    return {};
  }
};

template <backend Backend, class Value, int Size>
nodes_in_view checked_nodes(Backend backend, const box& stored, const particle_vectors& positions,
                            interpolation kernel, std::string_view name,
                            const particle_array<Value, Size>& other,
                            const particle_array<const double, Size>& values = {}, double largest = 0) {
  if (stored.empty()) fail("the view is empty; it must be made from the caller's array");
  positions.require_sound();
  require_one_each(name, other, positions.count());
  if (positions.count() > largest_coordinate) {
    fail<std::length_error>("there are ", positions.count(), " particles; pass at most ", largest_coordinate,
                            " at a time");
  }
  const nodes_in_view nodes{{positions.count(), width_of(kernel)}, positions, stored};
  if (positions.count() == 0) return nodes;
  require_addressed(backend, "array of positions", positions.address());
  require_addressed(backend, text("array of ", name), other.address());
  const auto found = reduce(backend, box(extents{static_cast<int>(positions.count())}), finding<bool>{},
                            find_bad_particle<Size>{nodes, values, largest}, earlier{});
  if (found && found.value) {
    fail<std::out_of_range>("particle ", found.index, " is not finite, or touches cells outside ", stored,
                            "; fold it into the view, or give the view more ghost layers");
  }
  if (found) fail("the value of particle ", found.index, " is not finite in the view's precision");
  return nodes;
}

template <accessor A>
struct interpolate_view {
  nodes_in_view nodes;
  A source;
  particle_array<double, A::value_type::size> results;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t particle) const {
    typename A::value_type sum{};
    nodes.visit_nodes(particle, [&](cell at, double weight) { sum = sum + weight * source.read(at); });
    results.store(particle, sum);
  }
};

template <native_real Real, int Components>
struct spread_on_view {
  nodes_in_view nodes;
  field_view<Real, Components> target;
  particle_array<const double, Components> values;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t particle) const {
    const vec<double, Components> value = values.load(particle);
    nodes.visit_nodes(particle, [&](cell at, double weight) {
      unrolled<Components>([&](int k) { add_in_turn(target(at, k), static_cast<Real>(weight * value[k])); });
    });
  }
};

}  // namespace detail

namespace kernel {

/// Writes the view's value at each position.
template <backend Backend, readable_view View>
void interpolate(Backend backend, const View& view, const particle_vectors& positions,
                 const detail::particle_array<double, detail::components_of<View>>& results,
                 interpolation kernel = interpolation::trilinear) {
  const auto source = detail::accessor_of(view);
  const auto nodes = detail::checked_nodes(backend, source.stored(), positions, kernel, "results", results);
  for_each_index(backend, positions.count(),
                 detail::interpolate_view<detail::accessor_t<View>>{nodes, source, results});
}

/// Adds each particle's value to the cells around it. On the GPU the order of adding, and so the rounding,
/// varies.
template <backend Backend, detail::native_real Real, int Components>
void spread(Backend backend, const field_view<Real, Components>& view, const particle_vectors& positions,
            const std::type_identity_t<detail::particle_array<const double, Components>>& values,
            interpolation kernel = interpolation::trilinear) {
  const auto nodes = detail::checked_nodes(backend, view.stored(), positions, kernel, "values", values, values,
                                           std::numeric_limits<Real>::max());
  for_each_turn(backend, positions.count(), detail::spread_on_view<Real, Components>{nodes, view, values});
}

}  // namespace kernel
}  // namespace polylbm
