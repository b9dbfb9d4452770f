#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/vec.hpp>
#include <polylbm/geometry/cell_set.hpp>
#include <polylbm/geometry/forms/combinations.hpp>
#include <polylbm/geometry/forms/form.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>

namespace polylbm::detail {

/// The cells that `mark` finds in the box or in any of its images.
POLYLBM_OUT_OF_LINE inline cell_set rasterise_images(
    const box_part& part, const bounds& known,
    function_ref<void(cell, std::span<std::uint8_t>, const vec<double>&)> mark) {
  const extents cells = part.whole.size();
  const surface outline = outline_in(cells, known);
  box frame(cells);
  box candidates = frame;
  for (int a = 0; a < 3; ++a) {
    if (outline.period[a] == 0) continue;
    const double centre = outline.centre[a];
    const double half_width = known.extent.half_width[a];
    frame.lower[a] = static_cast<int>(std::ceil(centre - 0.5 * cells[a] - 0.5));
    frame.upper[a] = frame.lower[a] + cells[a];
    candidates.lower[a] = static_cast<int>(std::max<double>(frame.lower[a], std::floor(centre - half_width)));
    candidates.upper[a] = static_cast<int>(std::min<double>(frame.upper[a], std::ceil(centre + half_width)));
  }
  const auto in_any_image = [&](cell first, std::span<std::uint8_t> marks) {
    in_flat_order(grown(only({}), outline.farthest),
                  [&](cell image) { mark(first, marks, shift_of(image, cells)); });
  };
  return {part, frame, candidates, in_any_image, outline};
}

/// The cells whose centre, or a periodic image of it, lies in the shape.
template <shape Shape>
cell_set rasterise(const Shape& solid, const box_part& part) {
  const auto own = form_of(solid, part);
  return rasterise_images(
      part, own.known, [&](cell first, std::span<std::uint8_t> marks, const vec<double>& shift) {
        marking([holds = own.holds, shift](cell at) { return holds(centre_of<double>(at) + shift); })(first,
                                                                                                      marks);
      });
}

/// It keeps the coordinates of the shape within.
template <shape Shape>
cell_set rasterise(const complement<Shape>& solid, const box_part& part) {
  return rasterise(solid.shape, part).inverted();
}

template <shape Shape>
cell_set rasterise(const smooth<complement<Shape>>& solid, const box_part& part) {
  return rasterise(smooth<Shape>{solid.shape.shape}, part).inverted();
}

}  // namespace polylbm::detail
