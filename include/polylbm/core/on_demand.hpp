#pragma once

#include <type_traits>

namespace polylbm::detail {

/// The only argument of host code that is a template just so that it is compiled on demand: not at all by a
/// program that does not use it, and once by `polylbm::prebuilt`.
template <class T>
concept on_demand = std::is_void_v<T>;

/// Within a template, it puts that off until the template itself is used.
template <class Parameter>
using on_use = std::enable_if_t<sizeof(Parameter) != 0>;

}  // namespace polylbm::detail
