#pragma once

#include <polylbm/lb/fluid.hpp>
#include <polylbm/runtime/any_electrolyte.hpp>
#include <polylbm/runtime/any_fluid.hpp>
#include <polylbm/runtime/choice.hpp>

#include <any>
#include <concepts>
#include <string_view>

namespace polylbm {

namespace detail {

template <std::semiregular Constants>
Constants constants_in(const std::any& given, std::string_view option) {
  if (!given.has_value()) return {};
  const auto* const found = std::any_cast<Constants>(&given);
  if (found == nullptr)
    fail("the option '", option, "' holds the constants of another policy than ", own_name<Constants>(),
         "; give that one's, or leave it empty");
  return *found;
}

}  // namespace detail

/// Makes the `fluid` whose stencil, precision and collision are the choices, on a backend and a communicator. A
/// choice of storage may follow. Every combination of the lists is compiled.
template <backend Backend, policy_list... Lists>
any_fluid make_fluid(const any_fluid::options& given, Backend where, const communicator& among,
                     const choice<Lists>&... choices) {
  return dispatch(
      [&]<named_policy S, named_policy P, named_policy C, named_policy... Storage>() -> any_fluid {
        using constants = detail::constants_of<C>;
        return fluid<S, P, C, Backend, Storage...>(
            {given.cells, given.viscosity, given.density, given.body_force, given.kT, given.seed,
             detail::constants_in<constants>(given.collision, "collision"), given.compact},
            where, among);
      },
      choices...);
}

/// The same on the CPU, in this process alone.
template <policy_list... Lists>
any_fluid make_fluid(const any_fluid::options& given, const choice<Lists>&... choices) {
  return make_fluid(given, cpu{}, {}, choices...);
}

/// Makes the `electrolyte` whose links, precision, scheme and Poisson solver are the choices.
template <backend Backend, policy_list... Lists>
any_electrolyte make_electrolyte(const any_electrolyte::options& given, Backend where,
                                 const communicator& among, const choice<Lists>&... choices) {
  return dispatch(
      [&]<named_policy Links, named_policy P, named_policy Scheme, named_policy Poisson>() -> any_electrolyte {
        return electrolyte<Links, P, Scheme, Poisson, Backend>(
            {given.cells, given.kT, given.permittivity, given.external_field, given.seed,
             detail::constants_in<detail::constants_of<Scheme>>(given.scheme, "scheme"),
             detail::constants_in<Poisson>(given.poisson, "poisson"), given.fitted_walls},
            where, among);
      },
      choices...);
}

template <policy_list... Lists>
any_electrolyte make_electrolyte(const any_electrolyte::options& given, const choice<Lists>&... choices) {
  return make_electrolyte(given, cpu{}, {}, choices...);
}

}  // namespace polylbm
