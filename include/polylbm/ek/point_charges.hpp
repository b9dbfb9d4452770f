#pragma once

#include <polylbm/backend/atomics.hpp>
#include <polylbm/core/units.hpp>
#include <polylbm/ek/electrolyte.hpp>
#include <polylbm/particles/arrays.hpp>
#include <polylbm/particles/spreading.hpp>
#include <polylbm/particles/staging.hpp>

#include <cmath>
#include <cstdint>

// Calls on the caller's arrays, as for a fluid. With device arrays a bad particle makes the call do nothing,
// and the next call of the electrolyte that waits throws.

namespace polylbm {
namespace detail {

/// Charges are summed as integers too, in the same three passes as forces.
struct charge_passes {
  node_finder finder;
  particle_scalars charges;
  grid numbers;
  word* bound;
  word* sums;  ///< 0 between calls
};

struct bound_charge : charge_passes {
  POLYLBM_HOST_DEVICE void operator()(std::int64_t particle) const {
    if (finder.placed(particle) && !raise_bound(*bound, std::abs(charges.load(particle)[0])))
      finder.clock.faults.report(fault::charge, particle);
  }
};

struct sum_charge : charge_passes {
  POLYLBM_FLATTEN POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
    if (finder.clock.faults) return;
    const node here = finder(index, 0);
    const double share = here.weight * charges.load(finder.particle_of(index))[0];
    add_quanta(sums[numbers.index(here.at)], share * fixed_point(*bound, finder.particles).per_quantum());
  }
};

template <native_real Real>
struct store_charge : charge_passes {
  Real* density;

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    if (finder.clock.faults) return;
    word& sum = sums[numbers.index(at)];
    density[numbers.index(at)] = static_cast<Real>(static_cast<double>(static_cast<std::int64_t>(sum)) *
                                                   fixed_point(*bound, finder.particles).quantum());
    sum = 0;
  }
};

struct check_position {
  node_finder finder;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t particle) const {
    static_cast<void>(finder.placed(particle));
  }
};

template <accessor A>
struct interpolate_quantity {
  node_finder finder;
  A source;
  particle_array<double, A::value_type::size> results;
  double unit;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t particle) const {
    if (finder.clock.faults) return;
    numbers_of<A> sum{};
    for (int k = 0; k < finder.nodes(); ++k) {
      const node here = finder(particle * finder.nodes() + k, 0);
      sum = sum + here.weight * source.read(here.at);
    }
    results.store(particle, unit * sum);
  }
};

struct point_coupling {
  template <any_electrolyte Ions>
  static void place(Ions& ions, const particle_vectors& positions, const particle_scalars& charges,
                    const particle_options& options) {
    ions.settle();
    particle_staging batch(ions.backend(), ions.faults_, ions.workspace_, positions.count());
    const charge_passes passes{
        batch.find_nodes(positions, ions.cells(), options), batch.bring("charges", charges), ions.numbers_,
        batch.template reserve<word>(ledger, 1), batch.template reserve<word>(cell_sums, ions.numbers_.size())};
    ions.expect_charges();
    const store_charge<typename Ions::precision_type> store{passes, ions.electric_.point_charges()};
    for_each_index(ions.backend(), 1, clear_words{passes.bound});
    for_each_index(ions.backend(), positions.count(), bound_charge{passes});
    for_each_index(ions.backend(), passes.finder.size(), sum_charge{passes});
    for_each_cell(ions.backend(), ions.bounds(), store);
    ions.electric_.charges_changed();
    batch.finish();
  }

  template <any_electrolyte Ions, std::derived_from<ion_quantity> Q, int Size>
  static void interpolate(const Ions& ions, Q which, const particle_vectors& positions,
                          const particle_array<double, Size>& results, const particle_options& options) {
    const auto source = ions.accessor(which);
    particle_staging batch(ions.backend(), ions.faults_, ions.workspace_, positions.count());
    const node_finder finder = batch.find_nodes(positions, ions.cells(), options);
    const auto target = batch.bring("results", results);
    const double unit = unit_of(options.units, Q::powers);
    for_each_index(ions.backend(), positions.count(), check_position{finder});
    for_each_index(ions.backend(), positions.count(),
                   interpolate_quantity<std::remove_const_t<decltype(source)>>{finder, source, target, unit});
    batch.finish(target, results);
  }
};

}  // namespace detail

/// Replaces the point charges in the Poisson source. They stay until the next call, so call it whenever they
/// have moved. The result repeats bit for bit, in any order of the particles.
template <detail::any_electrolyte Ions>
void place_charges(Ions& ions, const particle_vectors& positions, const particle_scalars& charges,
                   const particle_options& options = {}) {
  detail::point_coupling::place(ions, positions, charges, options);
}

/// Writes a quantity of the electrolyte at each position, such as `potential`, `electric_field` or
/// `density_of(species)`. With the kernel that placed it, a charge in a uniform medium does not feel itself.
template <detail::any_electrolyte Ions, std::derived_from<detail::ion_quantity> Q>
void interpolate(
    const Ions& ions, Q which, const particle_vectors& positions,
    const detail::particle_array<double, detail::components_of<decltype(current_view(ions, which))>>& results,
    const particle_options& options = {}) {
  detail::point_coupling::interpolate(ions, which, positions, results, options);
}

}  // namespace polylbm
