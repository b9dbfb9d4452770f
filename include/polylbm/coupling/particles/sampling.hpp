#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/core/vec.hpp>
#include <polylbm/coupling/particles/arrays.hpp>
#include <polylbm/coupling/particles/nodes.hpp>
#include <polylbm/coupling/particles/routing.hpp>
#include <polylbm/lb/fluid_cell.hpp>

#include <concepts>
#include <cstdint>

namespace polylbm::detail {

/// A cell's velocity and density, in one aligned load.
template <std::floating_point Real>
struct alignas(4 * sizeof(Real)) flow_sample {
  vec<Real> velocity;
  Real density;
};

/// The flow at a cell, from the populations or, for many particles, from a field of the same values.
/// A wall gives its velocity, and the fluid's first density.
template <population_view View>
struct flow_sampler {
  using Real = real_of<View>;

  lattice_view<View> lattice;
  flow_sample<Real>* cache = nullptr;

  [[nodiscard]] POLYLBM_HOST_DEVICE flow_sample<Real> computed(cell at) const {
    const fluid_cell<View> site(lattice, at);
    const cell_state<double> state = site.state();  // first, so that its loads need not wait for the test
    if (site.is_wall())
      return {convert<Real>(site.wall_velocity()), static_cast<Real>(site.reference_density())};
    return {convert<Real>(state.velocity), static_cast<Real>(state.density)};
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE flow_sample<Real>& cached(cell at) const {
    return cache[memory_index(lattice.populations.cells(), at)];
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE flow_sample<Real> operator()(cell at) const {
    return cache ? cached(at) : computed(at);
  }
};

template <population_view View>
struct fill_flow_cache {
  flow_sampler<View> sampler;

  POLYLBM_HOST_DEVICE void operator()(cell at) const { sampler.cached(at) = sampler.computed(at); }
};

/// Each node's weight times its velocity (`Size` 3) or density (1).
template <int Size>
struct node_values {
  vec<double, Size>* terms;
  int nodes;

  [[nodiscard]] POLYLBM_HOST_DEVICE vec<double, Size> at_particle(std::int64_t particle) const {
    vec<double, Size> sum{};
    const vec<double, Size>* const own = terms + particle * nodes;
    unrolled<8>([&](int k) { sum = sum + own[k]; });  // every kernel has these, and their loads then overlap
    for (int k = 8; k < nodes; ++k) sum = sum + own[k];
    return sum;
  }
};

struct ignore_node {
  template <int Size>
  POLYLBM_HOST_DEVICE void operator()(std::int64_t /*index*/, const node& /*here*/,
                                      const vec<double, Size>& /*value*/) const {}
};

/// Checks the positions and fills `node_values`. `inspect` sees each node's value without its weight.
template <population_view View, int Size, std::invocable<std::int64_t, node, vec<double, Size>> Inspect>
struct sample_nodes {
  node_finder finder;
  flow_sampler<View> sampler;
  by_foreign_node<flow_sample<real_of<View>>> fetched;
  node_values<Size> values;
  Inspect inspect;

  POLYLBM_FLATTEN POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
    const std::int64_t particle = finder.particle_of(index);
    if (!finder.placed(particle)) return;
    const shear_state shear = finder.shear_now();
    const auto here = finder(index, shear.offset);
    const auto flow = finder.own.contains(here.at) ? sampler(here.at) : fetched[index];
    const auto value = generate<vec<double, Size>>([&](int a) {
      if (Size == 1) return double{flow.density};
      return flow.velocity[a] + (a == finder.shear.plane.flow ? here.image * shear.velocity : 0);
    });
    values.terms[index] = here.weight * value;
    inspect(index, here, value);
  }
};

template <int Size>
struct store_interpolated {
  node_values<Size> values;
  particle_array<double, Size> results;
  double unit;
  fault_record faults;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t particle) const {
    if (!faults) results.store(particle, unit * values.at_particle(particle));
  }
};

}  // namespace polylbm::detail
