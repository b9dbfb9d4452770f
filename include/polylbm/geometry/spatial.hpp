#pragma once

#include <polylbm/core/values.hpp>

#include <concepts>
#include <functional>

namespace polylbm::detail {

/// `Size` numbers, or a function of position that gives them. It is sampled once, at the centres of the cells.
template <int Size>
struct spatial {
  values<Size> uniform{};
  std::function<values<Size>(const Eigen::Vector3d&)> function{};

  template <class... Numbers>
    requires std::constructible_from<values<Size>, Numbers...>
  spatial(const Numbers&... numbers) : uniform(numbers...) {}

  template <function_of_position<Size> Function>
  spatial(const Function& given) : function(given) {}
};

}  // namespace polylbm::detail
