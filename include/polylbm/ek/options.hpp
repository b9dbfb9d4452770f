#pragma once

#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/on_demand.hpp>
#include <polylbm/core/values.hpp>
#include <polylbm/ek/checks/limits.hpp>
#include <polylbm/ek/poisson/iterative.hpp>
#include <polylbm/ek/species/list.hpp>
#include <polylbm/ek/species/reactions.hpp>
#include <polylbm/physics/ions/stability.hpp>

#include <any>
#include <concepts>
#include <cstdint>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

namespace polylbm {

/// What an electrolyte is made from, in lattice units, with charge in units of the elementary one.
template <std::semiregular Scheme, std::semiregular Poisson>
struct electrolyte_options {
  extents cells{};
  double kT = 0;            ///< needed for charged species, and to push a fluid
  double permittivity = 0;  ///< needed once a solver has charges; the Bjerrum length is 1/(4π ε kT)
  vector3 external_field{};
  std::uint64_t seed = 0;
  Scheme scheme{};    ///< the policy's own constants
  Poisson poisson{};  ///< likewise
  /// Whether the links beside a staircase conduct as well as in the bulk. Smooth boundaries and free bodies
  /// switch that on anyway.
  bool fitted_walls = false;
};

namespace detail {

inline void refuse_if_any(const std::string& complaint) {
  if (!complaint.empty()) fail(complaint);
}

template <native_real Real>
void require_given(std::string_view name, double value, std::string_view purpose) {
  if (!(value > 0)) fail(name, " is ", value, "; it must be greater than 0 ", purpose);
  require_positive<Real>(name, value);
}

/// The options as an electrolyte's core keeps them. The `std::any`s hold constants of types that it does not
/// know.
struct solution_options {
  extents cells{};
  double kT = 0;
  double permittivity = 0;
  vector3 external_field{};
  std::uint64_t seed = 0;
  std::any scheme{};
  std::any poisson{};
  bool fitted_walls = false;
};

/// Each option's name and value.
template <on_demand = void>
std::vector<std::string> listed_options(const solution_options& given, int digits) {
  std::vector<std::string> all{text("cells ", given.cells),
                               text_to(digits, "kT ", given.kT),
                               text_to(digits, "permittivity ", given.permittivity),
                               text_to(digits, "external_field ", given.external_field),
                               text("seed ", given.seed),
                               text("fitted_walls ", given.fitted_walls)};
  if (const auto* const goal = std::any_cast<iterative_poisson>(&given.poisson)) {
    all.push_back(text_to(digits, "tolerance ", goal->tolerance.value_or(0)));
    all.push_back(text("most_iterations ", goal->most_iterations));
  }
  return all;
}

/// Checks all but the policies' constants.
template <native_real Real>
void require_options(const solution_options& options) {
  require_cells(options.cells);
  if (options.kT != 0) require_positive<Real>("kT", options.kT);
  if (options.permittivity != 0) require_positive<Real>("permittivity", options.permittivity);
  require_finite<Real>("external_field", options.external_field);
}

inline std::string label_of(const species_options& given) { return text("species '", given.name, "'"); }

inline auto label_of_species(const species_options& given) {
  return printed_by([&](std::ostream& out) {
    out << label_of(given) << " of diffusion " << given.diffusion << ", valency " << given.valency
        << ", density " << given.density << ", switches " << given.advection << given.friction << given.noise
        << given.blocked_by_walls;
  });
}

inline auto label_of_reaction(const reaction& given) {
  return printed_by([&](std::ostream& out) {
    out << "of rate " << given.rate;
    for (const reactant& each : given.reactants)
      out << ", species " << each.of.id << " times " << each.stoichiometry << " at order " << each.order;
  });
}

/// `name` stands for the species in messages.
template <native_real Real>
POLYLBM_OUT_OF_LINE void require_species(const link_limits& limits, std::string_view name,
                                         const species_options& given, double kT) {
  require_non_negative(text("the diffusion constant of ", name), given.diffusion);
  refuse_if_any(diffusion_beyond_limit(limits, name, given.diffusion));
  require_non_negative(text("the density of ", name), given.density);
  require_finite<Real>(text("the density of ", name), given.density);
  require_finite<Real>(text("the valency of ", name), given.valency);
  if (given.valency == 0) return;
  require_given<Real>("kT", kT, text("since ", name, " is charged"));
  require_finite<Real>(text("the valency over kT of ", name), given.valency / kT);
}

}  // namespace detail
}  // namespace polylbm
