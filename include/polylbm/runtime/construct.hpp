#pragma once

// Makes one solver from the options of any. Unlike a choice among lists, this needs no Boost.

#include <polylbm/ek/electrolyte.hpp>
#include <polylbm/lb/fluid.hpp>
#include <polylbm/runtime/any_electrolyte.hpp>
#include <polylbm/runtime/any_fluid.hpp>

#include <any>
#include <concepts>
#include <string_view>

namespace polylbm::detail {

template <std::semiregular Constants>
Constants constants_in(const std::any& given, std::string_view option) {
  if (!given.has_value()) return {};
  const auto* const found = std::any_cast<Constants>(&given);
  if (found == nullptr)
    fail("the option '", option, "' holds the constants of another policy than ", own_name<Constants>(),
         "; give that one's, or leave it empty");
  return *found;
}

template <fluid_solver Fluid>
any_fluid construct(const any_fluid::options& given, typename Fluid::backend_type where,
                    const communicator& among) {
  using constants = constants_of<typename Fluid::collision_type>;
  return Fluid({given.cells, given.viscosity, given.density, given.body_force, given.kT, given.seed,
                constants_in<constants>(given.collision, "collision"), given.compact},
               where, among);
}

template <ion_solver Ions>
any_electrolyte construct(const any_electrolyte::options& given, typename Ions::backend_type where,
                          const communicator& among) {
  return Ions({given.cells, given.kT, given.permittivity, given.external_field, given.seed,
               constants_in<constants_of<typename Ions::scheme_type>>(given.scheme, "scheme"),
               constants_in<typename Ions::poisson_type>(given.poisson, "poisson"), given.fitted_walls},
              where, among);
}

}  // namespace polylbm::detail
