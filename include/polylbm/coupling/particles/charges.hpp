#pragma once

#include <polylbm/backend/atomics.hpp>
#include <polylbm/core/units.hpp>
#include <polylbm/ek/electrolyte.hpp>
#include <polylbm/coupling/particles/arrays.hpp>
#include <polylbm/coupling/particles/spreading.hpp>
#include <polylbm/coupling/particles/staging.hpp>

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
  double per_charge_unit;
  std::int64_t all_particles;  ///< of all ranks
  grid numbers;
  atomic_word* bound;
  atomic_word* sums;  ///< 0 between calls

  [[nodiscard]] POLYLBM_HOST_DEVICE fixed_point scale() const { return {*bound, all_particles}; }
  [[nodiscard]] POLYLBM_HOST_DEVICE double charge_of(std::int64_t particle) const {
    return per_charge_unit * charges.load(particle)[0];
  }
};

struct bound_charge : charge_passes {
  POLYLBM_HOST_DEVICE void operator()(std::int64_t particle) const {
    if (finder.placed(particle) && !raise_bound(*bound, std::abs(charge_of(particle))))
      finder.clock.faults.report(fault::charge, particle);
  }
};

struct sum_charge : charge_passes {
  by_foreign_node<double> outbox;

  POLYLBM_FLATTEN POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
    if (finder.clock.faults) return;
    const node here = finder(index, 0);
    const double share = here.weight * charge_of(finder.particle_of(index)) * scale().per_quantum();
    if (finder.own.contains(here.at)) return (*this)(index, here.at, share);
    outbox[index] = share;
  }

  POLYLBM_HOST_DEVICE void operator()(std::int64_t /*guest*/, cell at, double share) const {
    add_quanta(sums[numbers.index(at)], share);
  }
};

template <native_real Real>
struct store_charge : charge_passes {
  Real* density;

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    if (finder.clock.faults) return;
    atomic_word& sum = sums[numbers.index(at)];
    density[numbers.index(at)] =
        static_cast<Real>(static_cast<double>(static_cast<std::int64_t>(sum)) * scale().quantum());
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
  read_term<A> source;
  by_foreign_node<typename A::value_type> fetched;
  particle_array<double, A::value_type::size> results;
  double unit;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t particle) const {
    if (finder.clock.faults) return;
    numbers_of<A> sum{};
    for (int k = 0; k < finder.nodes(); ++k) {
      const std::int64_t index = particle * finder.nodes() + k;
      const node here = finder(index, 0);
      sum = sum + here.weight * (finder.own.contains(here.at) ? source(here.at) : fetched[index]);
    }
    results.store(particle, unit * sum);
  }
};

struct point_coupling {
  template <any_electrolyte Ions>
  static void place(Ions& ions, const particle_vectors& positions, const particle_scalars& charges,
                    const particle_options& options) {
    require_same_call(ions.parts_, options, "place_charges");
    ions.settle();
    particle_staging batch(ions.backend(), ions.parts_, ions.faults_, ions.workspace_, positions.count());
    const charge_passes passes{batch.find_nodes(positions, options),
                               batch.bring("charges", charges),
                               1 / options.units.of(dim::charge),
                               batch.total(),
                               ions.numbers_,
                               batch.template reserve<atomic_word>(scratch::ledger, 1),
                               batch.template reserve<atomic_word>(scratch::cell_sums, ions.numbers_.size())};
    ions.expect_charges();
    const store_charge<typename Ions::precision_type> store{passes, ions.electric_.point_charges()};
    for_each_index(ions.backend(), 1, clear_words{passes.bound});
    for_each_index(ions.backend(), positions.count(), bound_charge{passes});
    batch.share_bound(passes.bound);
    const sum_charge sum{passes, batch.routes().template outbox<double>()};
    for_each_index(ions.backend(), passes.finder.size(), sum);
    batch.routes().deliver(sum.outbox, sum);
    for_each_cell(ions.backend(), ions.local_bounds(), store);
    ions.electric_.charges_changed();
    batch.finish();
  }

  template <any_electrolyte Ions, std::derived_from<ion_quantity> Q, int Size>
  static void interpolate(const Ions& ions, Q which, const particle_vectors& positions,
                          const particle_array<double, Size>& results, const particle_options& options) {
    require_same_call(ions.parts_, options, "interpolate ", label_of_quantity(which));
    using view = decltype(ions.accessor(which));
    const read_term<view> source{ions.accessor(which), false};
    particle_staging batch(ions.backend(), ions.parts_, ions.faults_, ions.workspace_, positions.count());
    const node_finder finder = batch.find_nodes(positions, options);
    const auto target = batch.bring("results", results);
    const double unit = options.units.of(which);
    for_each_index(ions.backend(), positions.count(), check_position{finder});
    for_each_index(ions.backend(), positions.count(),
                   interpolate_quantity<view>{finder, source, batch.routes().fetch(source), target, unit});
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
