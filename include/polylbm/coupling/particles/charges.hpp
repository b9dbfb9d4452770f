#pragma once

#include <polylbm/backend/atomics.hpp>
#include <polylbm/core/units.hpp>
#include <polylbm/coupling/particles/arrays.hpp>
#include <polylbm/coupling/particles/fixed_point.hpp>
#include <polylbm/coupling/particles/staging.hpp>
#include <polylbm/ek/basic_electrolyte.hpp>
#include <polylbm/ek/boundaries/charged_solids.hpp>
#include <polylbm/ek/quantities/tags.hpp>
#include <polylbm/ek/solution.hpp>
#include <polylbm/field/accessor.hpp>
#include <polylbm/field/quantity.hpp>
#include <polylbm/field/read.hpp>

#include <cmath>
#include <concepts>
#include <cstdint>
#include <utility>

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

template <ion_solver Ions, std::derived_from<ion_quantity> Q>
using view_of = decltype(accessor_in(std::declval<const Ions&>(), std::declval<Q>()));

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

template <native_real Real, backend Backend>
void place_points(solution<Real, Backend>& ions, const particle_vectors& positions,
                  const particle_scalars& charges, const particle_options& options) {
  require_same_call(ions.parts(), options, "place_charges");
  ions.settle();
  particle_staging batch(ions.backend(), ions.parts(), ions.time(), ions.scratch_memory(), positions.count());
  const charge_passes passes{batch.find_nodes(positions, options),
                             batch.bring("charges", charges),
                             1 / options.units.of(dim::charge),
                             batch.total(),
                             ions.numbers(),
                             batch.template reserve<atomic_word>(scratch::ledger, 1),
                             batch.template reserve<atomic_word>(scratch::cell_sums, ions.numbers().size())};
  const store_charge<Real> store{passes, ions.point_charges_to_write()};
  queue_fill(ions.backend(), passes.bound, 1, 0);
  for_each_index(ions.backend(), positions.count(), bound_charge{passes});
  batch.share_bound(passes.bound);
  const sum_charge sum{passes, batch.routes().template outbox<double>()};
  for_each_index(ions.backend(), passes.finder.size(), sum);
  batch.routes().deliver(sum.outbox, sum);
  for_each_cell(ions.backend(), ions.parts().own(), store);
  batch.finish();
}

}  // namespace detail

/// Replaces the point charges in the Poisson source. They stay until the next call, so call it whenever they
/// have moved. The result repeats bit for bit, in any order of the particles.
template <detail::ion_solver Ions>
void place_charges(Ions& ions, const particle_vectors& positions, const particle_scalars& charges,
                   const particle_options& options = {}) {
  place_points(core_of(ions), positions, charges, options);
}

/// Writes a quantity of the electrolyte at each position, such as `potential`, `electric_field` or
/// `density_of(species)`. With the kernel that placed it, a charge in a uniform medium does not feel itself.
template <detail::ion_solver Ions, std::derived_from<detail::ion_quantity> Q>
void interpolate(const Ions& ions, Q which, const particle_vectors& positions,
                 const detail::particle_array<double, detail::view_of<Ions, Q>::value_type::size>& results,
                 const particle_options& options = {}) {
  using view = detail::view_of<Ions, Q>;
  auto& core = core_of(ions);
  detail::require_same_call(core.parts(), options, "interpolate ", detail::label_of_quantity(which));
  const detail::read_term<view> source{accessor_in(ions, which), false};
  detail::particle_staging batch(core.backend(), core.parts(), core.time(), core.scratch_memory(),
                                 positions.count());
  const detail::node_finder finder = batch.find_nodes(positions, options);
  const auto target = batch.bring("results", results);
  const double unit = options.units.of(which);
  for_each_index(core.backend(), positions.count(), detail::check_position{finder});
  for_each_index(
      core.backend(), positions.count(),
      detail::interpolate_quantity<view>{finder, source, batch.routes().fetch(source), target, unit});
  batch.finish(target, results);
}

}  // namespace polylbm
