#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/core/unrolled.hpp>
#include <polylbm/core/vec.hpp>

#include <concepts>
#include <cstdint>
#include <ostream>

namespace polylbm {

enum class axis { x, y, z };

/// The coordinates of a cell, or a step between two cells. Cell (x, y, z) is centred at (x, y, z) + 1/2.
struct cell {
  int x = 0;
  int y = 0;
  int z = 0;

  POLYLBM_HOST_DEVICE constexpr int& operator[](int a) { return a == 0 ? x : a == 1 ? y : z; }
  POLYLBM_HOST_DEVICE constexpr int operator[](int a) const { return a == 0 ? x : a == 1 ? y : z; }

  friend constexpr bool operator==(const cell&, const cell&) = default;
  friend POLYLBM_HOST_DEVICE constexpr cell operator+(cell a, cell b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
  }
  friend POLYLBM_HOST_DEVICE constexpr cell operator-(cell a, cell b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
  }
  friend POLYLBM_HOST_DEVICE constexpr cell operator-(cell a) { return {-a.x, -a.y, -a.z}; }
  friend std::ostream& operator<<(std::ostream& out, cell a) {
    return out << '(' << a.x << ", " << a.y << ", " << a.z << ')';
  }
};

/// The number of cells along each axis. `{64, 32}` is one cell deep.
struct extents {
  int x = 0;
  int y = 1;
  int z = 1;

  POLYLBM_HOST_DEVICE constexpr int operator[](int a) const { return a == 0 ? x : a == 1 ? y : z; }

  friend constexpr bool operator==(const extents&, const extents&) = default;
  friend std::ostream& operator<<(std::ostream& out, extents size) {
    return out << size.x << " x " << size.y << " x " << size.z;
  }
};

/// The cells from `lower` up to, but not including, `upper`.
struct box {
  cell lower;
  cell upper;

  POLYLBM_HOST_DEVICE constexpr box() : lower{}, upper{} {}
  POLYLBM_HOST_DEVICE constexpr box(cell first, cell end) : lower(first), upper(end) {}
  /// The box of that size that starts at (0, 0, 0).
  POLYLBM_HOST_DEVICE constexpr explicit box(extents size) : lower{}, upper{size.x, size.y, size.z} {}

  [[nodiscard]] POLYLBM_HOST_DEVICE constexpr extents size() const {
    return {upper.x - lower.x, upper.y - lower.y, upper.z - lower.z};
  }
  [[nodiscard]] POLYLBM_HOST_DEVICE constexpr bool empty() const {
    return upper.x <= lower.x || upper.y <= lower.y || upper.z <= lower.z;
  }
  [[nodiscard]] POLYLBM_HOST_DEVICE constexpr std::int64_t volume() const {
    return empty() ? 0 : std::int64_t{size().x} * size().y * size().z;
  }
  [[nodiscard]] POLYLBM_HOST_DEVICE constexpr bool contains(cell at) const {
    return lower.x <= at.x && at.x < upper.x && lower.y <= at.y && at.y < upper.y && lower.z <= at.z &&
           at.z < upper.z;
  }

  friend constexpr bool operator==(const box&, const box&) = default;
  friend std::ostream& operator<<(std::ostream& out, const box& region) {
    return out << '[' << region.lower << ", " << region.upper << ')';
  }
};

/// How an array lists the cells of a box. Flat arrays have x slowest; scanners and VTK have it fastest.
enum class array_order { x_slowest, x_fastest };

namespace detail {

POLYLBM_HOST_DEVICE constexpr box only(cell at) { return {at, at + cell{1, 1, 1}}; }

/// The cell with another coordinate along axis a.
POLYLBM_HOST_DEVICE constexpr cell replaced(cell at, int a, int coordinate) {
  return {a == 0 ? coordinate : at.x, a == 1 ? coordinate : at.y, a == 2 ? coordinate : at.z};
}

/// Calls `visit(axis, sign, step)` for the six faces of a cell.
template <std::invocable<int, int, cell> Visit>
POLYLBM_HOST_DEVICE void for_each_face(Visit visit) {
  unrolled<6>([&](int face) {
    const int sign = face % 2 == 0 ? 1 : -1;
    visit(face / 2, sign, replaced({}, face / 2, sign));
  });
}

/// The cells of a box's cross-section that have this coordinate along axis a.
POLYLBM_HOST_DEVICE constexpr box sheet_of(const box& region, int a, int coordinate) {
  return {replaced(region.lower, a, coordinate), replaced(region.upper, a, coordinate + 1)};
}

POLYLBM_HOST_DEVICE constexpr box grown(const box& region, cell margin) {
  return {region.lower - margin, region.upper + margin};
}

POLYLBM_HOST_DEVICE constexpr box moved(const box& region, cell step) {
  return {region.lower + step, region.upper + step};
}

/// One rank's part of a periodic box. It stores ghosts along the axes that are split; the others wrap.
struct box_part {
  box whole;
  box own;
  box stored;

  constexpr box_part() = default;
  constexpr box_part(const box& all, const box& cells, cell ghosts)
      : whole(all), own(cells), stored(grown(cells, ghosts)) {}
  /// All of a box that is not split.
  constexpr box_part(extents cells) : box_part(box(cells), box(cells), {}) {}

  [[nodiscard]] constexpr cell ghosts() const { return stored.upper - own.upper; }
};

POLYLBM_HOST_DEVICE constexpr box intersection(box region, const box& other) {
  for (int a = 0; a < 3; ++a) {
    if (other.lower[a] > region.lower[a]) region.lower[a] = other.lower[a];
    if (other.upper[a] < region.upper[a]) region.upper[a] = other.upper[a];
  }
  return region;
}

/// The smallest box that holds two.
struct enclosing {
  constexpr box operator()(const box& left, box right) const {
    if (left.empty() || right.empty()) return left.empty() ? right : left;
    for (int a = 0; a < 3; ++a) {
      if (left.lower[a] < right.lower[a]) right.lower[a] = left.lower[a];
      if (left.upper[a] > right.upper[a]) right.upper[a] = left.upper[a];
    }
    return right;
  }
};

/// Where a cell stands in a flat array over `region`: x slowest, z fastest.
POLYLBM_HOST_DEVICE constexpr std::int64_t flat_index(const box& region, cell at) {
  const cell local = at - region.lower;
  return (std::int64_t{local.x} * region.size().y + local.y) * region.size().z + local.z;
}

POLYLBM_HOST_DEVICE constexpr cell cell_at(const box& region, std::int64_t flat) {
  const extents size = region.size();
  return region.lower + cell{static_cast<int>(flat / size.z / size.y), static_cast<int>(flat / size.z % size.y),
                             static_cast<int>(flat % size.z)};
}

/// Where a cell stands in an array over `region` with x fastest, as the solvers' fields are.
POLYLBM_HOST_DEVICE constexpr std::int64_t memory_index(const box& region, cell at) {
  const cell local = at - region.lower;
  return (std::int64_t{local.z} * region.size().y + local.y) * region.size().x + local.x;
}

POLYLBM_HOST_DEVICE constexpr std::int64_t index_in(array_order order, const box& region, cell at) {
  return order == array_order::x_slowest ? flat_index(region, at) : memory_index(region, at);
}

POLYLBM_HOST_DEVICE constexpr cell cell_in_memory(const box& region, std::int64_t index) {
  const extents size = region.size();
  return region.lower + cell{static_cast<int>(index % size.x), static_cast<int>(index / size.x % size.y),
                             static_cast<int>(index / size.x / size.y)};
}

/// `at + step` in a periodic box, for a cell inside it and a step of at most one along each axis.
POLYLBM_HOST_DEVICE constexpr cell neighbour(const box& periodic, cell at, cell step) {
  const auto move = [](int from, int by, int lower, int upper) {
    if (by > 0) return from + 1 == upper ? lower : from + 1;
    if (by < 0) return from == lower ? upper - 1 : from - 1;
    return from;
  };
  return {move(at.x, step.x, periodic.lower.x, periodic.upper.x),
          move(at.y, step.y, periodic.lower.y, periodic.upper.y),
          move(at.z, step.z, periodic.lower.z, periodic.upper.z)};
}

/// The image of any cell inside a periodic box.
POLYLBM_HOST_DEVICE constexpr cell wrapped(const box& periodic, cell at) {
  const auto fold = [](int from, int lower, int length) {
    const int rest = (from - lower) % length;
    return lower + (rest < 0 ? rest + length : rest);
  };
  const extents size = periodic.size();
  return {fold(at.x, periodic.lower.x, size.x), fold(at.y, periodic.lower.y, size.y),
          fold(at.z, periodic.lower.z, size.z)};
}

template <std::floating_point Real>
POLYLBM_HOST_DEVICE constexpr vec<Real> to_vec(cell step) {
  return {static_cast<Real>(step.x), static_cast<Real>(step.y), static_cast<Real>(step.z)};
}

template <std::floating_point Real>
POLYLBM_HOST_DEVICE constexpr vec<Real> centre_of(cell at) {
  return to_vec<Real>(at) + vec<Real>{0.5, 0.5, 0.5};
}

/// Visits the cells on the calling thread, in the order of a flat array.
template <std::invocable<cell> Visit>
void in_flat_order(const box& region, Visit visit) {
  if (region.empty()) return;
  for (int x = region.lower.x; x < region.upper.x; ++x) {
    for (int y = region.lower.y; y < region.upper.y; ++y) {
      for (int z = region.lower.z; z < region.upper.z; ++z) visit(cell{x, y, z});
    }
  }
}

}  // namespace detail
}  // namespace polylbm
