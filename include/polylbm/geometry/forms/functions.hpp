#pragma once

// The shapes that a function of the user's describes.

#include <polylbm/core/errors.hpp>
#include <polylbm/geometry/forms/form.hpp>
#include <polylbm/geometry/shapes.hpp>

#include <cmath>
#include <concepts>

namespace polylbm::detail {

template <shape_function Function>
struct ask_function {
  const Function* solid;

  bool operator()(const vec<double>& point) const { return (*solid)(to_result(point)); }
};

template <shape_function Function>
form<ask_function<Function>> form_of(const Function& solid, const box_part& /*part*/) {
  return {{}, {&solid}};
}

template <class Function>
concept takes_coordinates = !requires { typename Function::Scalar; } && !shape_function<Function> &&
                            (std::invocable<const Function&, double, double, double> ||
                             std::invocable<const Function&, double, double>);

/// A common mistake gets one error, with its remedy.
template <takes_coordinates Function>
any_form form_of(const Function& /*solid*/, const box_part& /*part*/) {
  static_assert(
      shape_function<Function>,
      "polylbm: the shape must take one position, as in [](const Eigen::Vector3d& r) { return r.x() < 1; }");
  return {};
}

template <std::invocable<const Eigen::Vector3d&> Function>
any_form form_of(const signed_distance<Function>& solid, const box_part& /*part*/) {
  return {{}, [&solid](const vec<double>& point) {
            const double distance = solid.function(to_result(point));
            if (std::isnan(distance)) fail("the signed distance at ", point, " is not a number");
            return distance < 0;
          }};
}

}  // namespace polylbm::detail
