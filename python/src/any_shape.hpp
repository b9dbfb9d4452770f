#pragma once

#include "module.hpp"

#include <concepts>
#include <functional>
#include <memory>
#include <ostream>
#include <type_traits>

namespace polylbm::python {

/// A shape of any type. The library tells a smooth one by its type, so that remains.
template <bool Smooth>
struct erased_shape {
  std::function<detail::any_form(const detail::box_part&)> form;
  std::function<void(std::ostream&)> print;

  friend detail::any_form form_of(const erased_shape& solid, const detail::box_part& part) {
    return solid.form(part);
  }
  friend void print_shape(std::ostream& out, const erased_shape& solid) { solid.print(out); }
};

}  // namespace polylbm::python

template <bool Smooth>
struct polylbm::detail::shape_traits<polylbm::python::erased_shape<Smooth>> {
  static constexpr bool is_shape = true;
  static constexpr bool is_smooth = Smooth;
};

namespace polylbm::python {

/// An outermost complement stays apart, since it keeps the coordinates of the shape within.
struct any_shape {
  erased_shape<false> inner;
  bool is_smooth = false;
  bool is_complement = false;

  /// Calls `use` with a shape of the library's.
  template <std::invocable<erased_shape<false>> Use>
  auto visit(const Use& use) const {
    const auto with = [&](const auto& solid) { return is_complement ? use(complement{solid}) : use(solid); };
    return is_smooth ? with(erased_shape<true>{inner.form, inner.print}) : with(inner);
  }
};

}  // namespace polylbm::python
