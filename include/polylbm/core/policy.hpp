#pragma once

#include <polylbm/core/pack.hpp>

#include <concepts>
#include <string_view>
#include <typeinfo>

// What any kind of policy may have: a name, a check of its constants, and adaptors that wrap it.

namespace polylbm::detail {

template <class Policy>
constexpr std::string_view own_name() {
  if constexpr (std::floating_point<Policy>) return sizeof(Policy) == 4 ? "float" : "double";
  if constexpr (requires { std::string_view(Policy::name); }) return Policy::name;
  return "unnamed";
}

/// Names the policies in full, so that ranks which chose different ones at run time find out.
template <class... Policies>
const char* signature_of() {
  return typeid(void (*)(Policies*...)).name();
}

template <std::copy_constructible Policy>
void validate(const Policy& policy) {
  if constexpr (requires { policy.validate(); }) policy.validate();
}

/// A policy that wraps another specialises this, with the `inner` one and a `prefix` for its name.
template <class C>
struct adaptor {};

template <class C>
concept is_adaptor = requires { typename adaptor<C>::inner; };

template <class C>
struct innermost {
  using type = C;
};

template <is_adaptor C>
struct innermost<C> : innermost<typename adaptor<C>::inner> {};

/// Adaptors have no constants of their own.
template <class C>
using constants_of = typename innermost<C>::type;

template <is_adaptor C>
inline constexpr bool ships_with_packs<C> = ships_with_packs<constants_of<C>>;

}  // namespace polylbm::detail
