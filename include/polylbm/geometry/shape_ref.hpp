#pragma once

#include <polylbm/geometry/rasterise.hpp>
#include <polylbm/geometry/shape_texts.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/grid/warning_log.hpp>

#include <ostream>

namespace polylbm::detail {

/// Refers to a shape of any type, so that the solvers' cores need not know it.
class shape_ref {
 public:
  template <shape Shape>
  explicit shape_ref(const Shape& solid)
      : solid_(erased_address(solid)),
        cells_([](const void* own, const box_part& part) {
          return rasterise(at_address<const Shape>(own), part);
        }),
        print_([](std::ostream& out, const void* own) { print_shape(out, at_address<const Shape>(own)); }) {
    if constexpr (shape_traits<Shape>::is_smooth) {
      points_ = [](const void* own, const box_part& part) {
        return periodic_form_of(at_address<const Shape>(own), part).holds;
      };
    }
  }

  [[nodiscard]] bool is_smooth() const { return points_ != nullptr; }

  /// Which points a smooth shape holds, in any image.
  [[nodiscard]] point_test points(const box_part& part) const { return points_(solid_, part); }

  /// Collective.
  [[nodiscard]] POLYLBM_OUT_OF_LINE cell_set cells(const domain& parts, warning_log& warnings) const {
    cell_set found = parts.ranks().agreed([&] { return cells_(solid_, parts.part()); });
    if (!parts.ranks().any(!found.mask().empty())) {
      warnings.once(doubt::empty_shape, parts.ranks(), *this,
                    " covers no cell, so it has no effect. Give lengths in cells, and let the shape reach "
                    "past a cell's centre, "
                    "such as (0.5, 0.5, 0.5)");
    }
    return found;
  }

  friend std::ostream& operator<<(std::ostream& out, const shape_ref& given) {
    given.print_(out, given.solid_);
    return out;
  }

 private:
  const void* solid_;
  cell_set (*cells_)(const void*, const box_part&);
  void (*print_)(std::ostream&, const void*);
  point_test (*points_)(const void*, const box_part&) = nullptr;
};

}  // namespace polylbm::detail
