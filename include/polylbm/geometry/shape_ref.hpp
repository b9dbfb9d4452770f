#pragma once

#include <polylbm/geometry/rasterise.hpp>
#include <polylbm/geometry/shapes.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/grid/warning_log.hpp>

#include <functional>
#include <ostream>
#include <string_view>

namespace polylbm::detail {

// Ranks compare these texts to find that they were given different shapes.

inline void print_shape(std::ostream& out, const plane& solid) {
  out << "a plane at " << solid.point << " with normal " << solid.normal;
}

inline void print_shape(std::ostream& out, const sphere& solid) {
  out << "a sphere at " << solid.center << " of radius " << solid.radius;
}

inline void print_shape(std::ostream& out, const cylinder& solid) {
  out << "a cylinder at " << solid.center << " along " << solid.axis << " of radius " << solid.radius
      << " and length " << solid.length;
}

inline void print_shape(std::ostream& out, const cuboid& solid) {
  out << "a cuboid from " << solid.lower << " to " << solid.upper;
}

inline void print_shape(std::ostream& out, const voxel_mask& solid) {
  const std::string_view bytes(reinterpret_cast<const char*>(solid.voxels.data()), solid.voxels.size());
  out << bytes.size() << " voxels in order " << static_cast<int>(solid.order) << " with checksum "
      << std::hash<std::string_view>{}(bytes);
}

template <shape Shape>
void print_shape(std::ostream& out, const Shape& /*solid*/) {
  out << "a shape of the user's";
}

template <shape Shape>
void print_shape(std::ostream& out, const complement<Shape>& solid) {
  print_shape(out << "the complement of ", solid.shape);
}

/// Refers to a shape of any type, so that the solvers' cores need not know it.
class shape_ref {
 public:
  template <shape Shape>
  explicit shape_ref(const Shape& solid)
      : solid_(erased_address(solid)),
        cells_([](const void* own, const box_part& part) {
          return rasterise(at_address<const Shape>(own), part);
        }),
        print_([](std::ostream& out, const void* own) { print_shape(out, at_address<const Shape>(own)); }) {}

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
};

}  // namespace polylbm::detail
