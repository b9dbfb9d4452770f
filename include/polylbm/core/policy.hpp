#pragma once

#include <concepts>
#include <string_view>
#include <typeinfo>

// What any kind of policy may have: a name, and a check of its constants.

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

}  // namespace polylbm::detail
