#pragma once

#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/number_type.hpp>

#include <cstdint>
#include <functional>
#include <map>
#include <numeric>
#include <string>
#include <vector>

// A saved state is a tree of plain arrays. `docs/checkpoint-format.md` lists them.

namespace polylbm::detail {

/// An array's sides. A single value has none.
using array_shape = std::vector<std::uint64_t>;

struct dataset {
  number_type type;
  array_shape shape{};
  std::uint64_t offset = 0;  ///< where a file keeps it, in one stretch

  [[nodiscard]] std::uint64_t count() const {
    return std::accumulate(shape.begin(), shape.end(), std::uint64_t{1}, std::multiplies{});
  }
  [[nodiscard]] std::uint64_t bytes() const { return count() * type.bytes; }
};

/// The arrays by their paths.
using catalogue = std::map<std::string, dataset>;

/// A field of one component has no axis for it.
inline array_shape shape_of_field(extents cells, int components) {
  array_shape shape(3);
  for (int a = 0; a < 3; ++a) shape[a] = cells[a];
  if (components > 1) shape.push_back(components);
  return shape;
}

}  // namespace polylbm::detail
