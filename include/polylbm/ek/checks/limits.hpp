#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/ek/boundaries/obstacles.hpp>
#include <polylbm/ek/poisson/medium.hpp>
#include <polylbm/ek/species/list.hpp>
#include <polylbm/ek/species/weighted_sum.hpp>
#include <polylbm/geometry/owners.hpp>
#include <polylbm/grid/team.hpp>
#include <polylbm/physics/ions/link_law.hpp>
#include <polylbm/physics/ions/stability.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

// The limits of the explicit step. Each function returns what is wrong and a remedy, or nothing.

namespace polylbm::detail {

inline std::string diffusion_beyond_limit(const link_limits& limits, std::string_view name, double diffusion) {
  if (diffusion <= limits.most_diffusion) return {};
  return text("the diffusion constant of ", name, " is ", diffusion, "; ", limits.links,
              " links allow at most ", limits.most_diffusion, ". Use a shorter time step or larger cells");
}

inline std::string diffusion_beside_solids(double most, std::string_view name, double diffusion) {
  if (diffusion <= most) return {};
  return text("the diffusion constant of ", name, " is ", diffusion, "; ",
              most < most_diffusion_at_steps ? "smooth boundaries and free bodies" : "fitted walls",
              " allow at most ", most, ". Use a shorter time step or larger cells");
}

/// Counts what keeps a cell at the shear plane from being like all the others there. A sheared fluid
/// has no wall there, so one that the ions still know of is about to go.
template <native_real Real>
struct mars_plane {
  medium<Real> layout;
  obstacles standing;
  field_view<const Real> density;

  POLYLBM_HOST_DEVICE std::int64_t operator()(cell at) const {
    const bool differs =
        static_cast<Real>(layout.permittivity(at)) != static_cast<Real>(layout.uniform_permittivity);
    const bool is_closed =
        density && density(at) == vacant<Real> && standing.any(at, obstacles::fluid_wall) == 0;
    return differs || layout.is_electrode(at) || is_closed ? 1 : 0;
  }
};

/// The external field must neither empty a cell in one step, nor draw from a neighbour what is not there.
template <any_link_law Law>
std::string field_beyond_limit(const Law& law, std::string_view name, const mobility<law_real<Law>>& mover) {
  using end = link_end<law_real<Law>>;
  double leaving = 0;
  double steepest = 0;
  bool positive = true;
  for (int k = 0; k < law_links<Law>; ++k) {
    const double forward = law.drift(k, mover, end{1, 0, {}}, end{});
    const double backward = -law.drift(k, mover, end{}, end{1, 0, {}});
    leaving += mover.diffusion * Law::weight(k) * (forward + backward);
    positive = positive && forward >= 0 && backward >= 0;
    steepest = std::max<double>(
        steepest, std::abs(mover.valency_over_kT * project(law_step<Law>(k), law.external_field)));
  }
  if (mover.diffusion == 0 || (positive && leaving <= 1 + 1e-6)) return {};
  const std::string start =
      text("the external field is too strong for ", name, ": zE·d/kT is ", steepest, ", and ");
  if (!positive)
    return start +
           "this flux scheme turns densities negative (central does above 2). Use scharfetter_gummel or "
           "smaller cells";
  return text(start, "a cell would lose ", leaving,
              " of its particles in a step; at most 1. Use a shorter time step");
}

struct peak {
  double value = 0;
  std::int64_t index = std::numeric_limits<std::int64_t>::max();
};

struct higher {
  POLYLBM_HOST_DEVICE peak operator()(const peak& left, const peak& right) const {
    return right.value > left.value || (right.value == left.value && right.index < left.index) ? right : left;
  }
};

template <native_real Real>
struct sum_over_permittivity {
  field_view<const Real> sum;
  medium<Real> layout;
  owner_map skipped;
  box whole;

  POLYLBM_HOST_DEVICE peak operator()(cell at) const {
    return {skipped.is_solid(at) ? 0 : sum(at) / layout.permittivity(at), flat_index(whole, at)};
  }
};

/// A fixed density counts even where the user has since written less.
template <native_real Real>
struct count_held {
  const edge_cell<Real>* edges;
  const Real* density;
  Real weight;
  Real* sum;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t k) const {
    const edge_cell<Real> edge = edges[k];
    if (edge.held > density[edge.index]) sum[edge.index] += weight * (edge.held - density[edge.index]);
  }
};

/// The limits that depend on the densities.
template <native_real Real, backend Backend>
struct density_limits {
  Backend backend;
  const team& ranks;
  grid numbers;
  const species_list<Real, Backend>& ions;
  field_view<Real> scratch;
  double kT;
  owner_map walls;  ///< of a fluid, which may not have closed their cells yet

  [[nodiscard]] std::string screening(const link_limits& links, const medium<Real>& layout) const {
    double diffusion = 0;
    for (const auto& each : ions) {
      if (each.options.valency != 0) diffusion = std::max(diffusion, each.options.diffusion);
    }
    if (diffusion == 0) return {};
    const double limit = links.fastest_screening(diffusion);
    const peak worst = highest(
        layout, [&](const species_options& each) { return each.diffusion * each.valency * each.valency / kT; });
    if (worst.value <= limit) return {};
    return text("the Debye length is too short for D: at cell ", cell_at(numbers.whole(), worst.index),
                ", D/λ² = Σ D z² n/(ε kT) is ", worst.value, "; it must be at most ", limit,
                ". Lower the densities or D, or raise the permittivity");
  }

  [[nodiscard]] std::string osmosis(double most) const {
    const peak worst = highest({numbers.stored()}, [&](const species_options& each) {
      return each.friction && each.advection ? kT : 0;
    });
    if (worst.value <= most) return {};
    return text("n·kT is too large for the coupled fluid: at cell ", cell_at(numbers.whole(), worst.index),
                " it is ", worst.value, "; it must be at most ", most,
                ". Lower kT or the densities, raise the fluid's density, or bring its viscosity nearer to 0.3");
  }

  /// This one is only a doubt. A species with D = 0 counts as one with very little.
  [[nodiscard]] std::string patterns(double dynamic_viscosity) const {
    constexpr double least_diffusion = 1e-12;
    const peak worst = highest({numbers.stored()}, [&](const species_options& each) {
      return each.friction && each.advection ? kT / std::max(each.diffusion, least_diffusion) : 0;
    });
    if (!(worst.value > 200 * dynamic_viscosity)) return {};
    return text_to(3, "at cell ", cell_at(numbers.whole(), worst.index), " n·kT/ρ is ",
                   worst.value / dynamic_viscosity,
                   " times νD. Above 200, species that push the fluid and are carried by it slowly form "
                   "patterns at the scale of a "
                   "cell. Lower kT or the densities, raise D or the viscosity, or switch friction off");
  }

 private:
  using weight_of_species = function_ref<double(const species_options&)>;

  [[nodiscard]] peak highest(const medium<Real>& layout, weight_of_species weight) const {
    const auto unblocked = [&](const species_options& each) {
      return each.blocked_by_walls ? 0 : weight(each);
    };
    const peak in_fluid = highest(layout, weight, walls);
    return ranks.combine(walls.slots == 0 ? in_fluid : higher{}(in_fluid, highest(layout, unblocked, {})),
                         higher{});
  }

  [[nodiscard]] POLYLBM_OUT_OF_LINE peak highest(const medium<Real>& layout, weight_of_species weight,
                                                 const owner_map& skipped) const {
    weighted_sum<Real, Backend> sum(backend, numbers, scratch.data());
    for (const auto& each : ions) sum.add(each.density.plane(), weight(each.options));
    sum.finish();
    for (const auto& each : ions) {
      for_each_index(backend, static_cast<std::int64_t>(each.edges.size()),
                     count_held<Real>{each.edges.data(), each.density.plane(),
                                      static_cast<Real>(weight(each.options)), scratch.data()});
    }
    return reduce(backend, numbers.cells(), peak{},
                  sum_over_permittivity<Real>{scratch, layout, skipped, numbers.whole()}, higher{});
  }
};

}  // namespace polylbm::detail
