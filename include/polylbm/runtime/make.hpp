#pragma once

#include <polylbm/runtime/choice.hpp>
#include <polylbm/runtime/construct.hpp>

namespace polylbm {

/// Makes the `fluid` whose stencil, precision and collision are the choices, on a backend and a communicator. A
/// choice of storage may follow. Every combination of the lists is compiled.
template <backend Backend, policy_list... Lists>
any_fluid make_fluid(const any_fluid::options& given, Backend where, const communicator& among,
                     const choice<Lists>&... choices) {
  return dispatch(
      [&]<named_policy S, named_policy P, named_policy C, named_policy... Storage>() -> any_fluid {
        return detail::construct<fluid<S, P, C, Backend, Storage...>>(given, where, among);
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
        return detail::construct<electrolyte<Links, P, Scheme, Poisson, Backend>>(given, where, among);
      },
      choices...);
}

template <policy_list... Lists>
any_electrolyte make_electrolyte(const any_electrolyte::options& given, const choice<Lists>&... choices) {
  return make_electrolyte(given, cpu{}, {}, choices...);
}

}  // namespace polylbm
