#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/errors.hpp>

#include <algorithm>
#include <concepts>
#include <limits>
#include <stdexcept>

namespace polylbm::detail {

/// The indices of a cell and of the 26 around it.
struct neighbourhood {
  int here;
  cell down;
  cell up;

  POLYLBM_HOST_DEVICE int operator()(cell step) const {
    const auto along = [&](int a) { return step[a] < 0 ? down[a] : step[a] > 0 ? up[a] : 0; };
    return here + along(2) + along(1) + along(0);
  }
};

/// Numbers the cells of a rank as each plane of a `planar_array` over them does. A stencil that reads
/// many planes then finds each neighbour once, and in 32 bits, which halves a GPU's address arithmetic.
class grid {
 public:
  template <backend Backend>
  grid(Backend backend, const box_part& part) : part_(part), row_(row_pitch(backend, stored().size().x)) {
    constexpr int most = std::numeric_limits<int>::max();
    const extents size = stored().size();
    if (1.0 * row_ * size.y * size.z > most)
      fail<std::length_error>("cells is ", size, "; with padding there can be at most ", most, " here");
    slab_ = row_ * size.y;
  }

  [[nodiscard]] const box_part& part() const { return part_; }
  /// The cells that this rank owns.
  [[nodiscard]] POLYLBM_HOST_DEVICE const box& cells() const { return part_.own; }
  /// Neighbours wrap around this box.
  [[nodiscard]] POLYLBM_HOST_DEVICE const box& stored() const { return part_.stored; }
  [[nodiscard]] POLYLBM_HOST_DEVICE const box& whole() const { return part_.whole; }
  [[nodiscard]] int row() const { return row_; }
  [[nodiscard]] int slab() const { return slab_; }
  /// The length of a plane.
  [[nodiscard]] int size() const { return slab_ * stored().size().z; }

  [[nodiscard]] POLYLBM_HOST_DEVICE int index(cell at) const { return offset(at - stored().lower); }

  [[nodiscard]] POLYLBM_HOST_DEVICE neighbourhood around(cell at) const {
    const auto offsets = [&](int sign) {
      const cell step = neighbour(stored(), at, {sign, sign, sign}) - at;
      return cell{step.x, step.y * row_, step.z * slab_};
    };
    return {index(at), offsets(-1), offsets(1)};
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE int offset(cell step) const {
    return step.x + step.y * row_ + step.z * slab_;
  }

 private:
  box_part part_;
  int row_;
  int slab_ = 0;
};

template <std::invocable<neighbourhood> Body>
struct visit_neighbourhood {
  grid numbers;
  Body body;

  POLYLBM_HOST_DEVICE void operator()(cell at) const { body(numbers.around(at)); }
};

/// Independent calls of a short, straight-line body, for all cells.
template <backend Backend, std::invocable<neighbourhood> Body>
void sweep_grid(Backend backend, const grid& numbers, const Body& body) {
  for_each_cell(backend, numbers.cells(), visit_neighbourhood<Body>{numbers, body});
}

/// The two ends of a line wrap; the cells between them vectorise.
template <std::invocable<neighbourhood> Body>
POLYLBM_COMPILED_ONCE void sweep_grid_line(const grid& numbers, const cell_line& line,
                                           const Body& shared_body) {
  const Body body = shared_body;  // no store can alias a local copy, so it stays in registers
  const neighbourhood second = numbers.around(line.in_lane(1));
  for_each_lane(line.length - 2, [&](int lane) {
    body(neighbourhood{second.here + lane, second.down, second.up});
  });
  for (int k = 0; k < line.length; k += std::max(line.length - 1, 1)) body(numbers.around(line.at(k)));
}

template <std::invocable<neighbourhood> Body>
void sweep_grid(cpu /*backend*/, const grid& numbers, const Body& body) {
  line_batches(numbers.cells(), consecutive_axis(numbers.stored().size())).for_each([&](const cell_line& line) {
    sweep_grid_line(numbers, line, body);
  });
}

}  // namespace polylbm::detail
