#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/text.hpp>

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>

namespace polylbm::detail {

template <std::derived_from<std::exception> Error>
[[noreturn, gnu::cold]] POLYLBM_OUT_OF_LINE void throw_message(text_parts parts) {
  throw Error("polylbm: " + join(usual_digits, parts));
}

template <std::derived_from<std::exception> Error = std::invalid_argument, printable... Parts>
[[noreturn, gnu::always_inline]] inline void fail(const Parts&... parts) {
  throw_message<Error>({parts...});
}

/// A `std::bad_alloc` that says how much was asked for.
class out_of_memory : public std::bad_alloc {
 public:
  explicit out_of_memory(const std::string& message) : message_(std::make_shared<const std::string>(message)) {}
  [[nodiscard]] const char* what() const noexcept override { return message_->c_str(); }

 private:
  std::shared_ptr<const std::string> message_;  // an exception must be copied without throwing
};

/// Finite also after rounding to `Real`.
template <std::floating_point Real = double>
POLYLBM_OUT_OF_LINE void require_finite(text_part name, double value) {
  constexpr double largest = std::numeric_limits<Real>::max();
  if (!(std::abs(value) <= largest)) {
    fail(name, " is ", value, "; it must be finite, between ", -largest, " and ", largest);
  }
}

/// Positive also after rounding to `Real`.
template <std::floating_point Real = double>
POLYLBM_OUT_OF_LINE void require_positive(text_part name, double value) {
  constexpr double smallest = std::numeric_limits<Real>::min();
  if (!(value > 0)) fail(name, " is ", value, "; it must be greater than 0");
  if (value < smallest) fail(name, " is ", value, "; it must be at least ", smallest, " in this precision");
  require_finite<Real>(name, value);
}

POLYLBM_OUT_OF_LINE inline void require_non_negative(text_part name, double value) {
  if (!(value >= 0)) fail(name, " is ", value, "; it must be 0 or greater");
  require_finite(name, value);
}

/// Sums and differences of a few coordinates within this limit fit an `int`.
inline constexpr int largest_coordinate = 1 << 28;

POLYLBM_OUT_OF_LINE inline void require_cells(extents cells) {
  for (int a = 0; a < 3; ++a) {
    if (cells[a] < 1 || cells[a] > largest_coordinate) {
      fail("cells is ", cells, "; each side must be from 1 to ", largest_coordinate);
    }
  }
}

POLYLBM_OUT_OF_LINE inline void require_steps(std::int64_t count) {
  if (count < 0) fail("the number of steps is ", count, "; it must be 0 or greater");
}

inline int index_of(axis direction) {
  const int index = static_cast<int>(direction);
  if (index < 0 || index > 2) fail("axis is ", index, "; it must be x, y or z");
  return index;
}

POLYLBM_OUT_OF_LINE inline void require_ordered(const box& region) {
  for (int a = 0; a < 3; ++a) {
    if (region.upper[a] < region.lower[a]) fail("box ", region, " must not end before it starts");
  }
}

POLYLBM_OUT_OF_LINE inline void require_inside(cell at, const box& allowed) {
  if (!allowed.contains(at)) fail<std::out_of_range>("cell ", at, " is outside; it must lie in ", allowed);
}

POLYLBM_OUT_OF_LINE inline void require_inside(const box& region, const box& allowed) {
  require_ordered(region);
  if (intersection(region, allowed) != region) {
    fail<std::out_of_range>("box ", region, " reaches outside; it must lie in ", allowed);
  }
}

/// Refuses a box whose values could not be addressed, before any integer overflows.
POLYLBM_OUT_OF_LINE inline void require_addressable(const box& region, std::size_t bytes_per_cell) {
  constexpr double most = 0x1p62;
  auto bytes = static_cast<double>(bytes_per_cell);
  for (int a = 0; a < 3; ++a) {
    const double side = static_cast<double>(region.upper[a]) - region.lower[a];
    if (side > std::numeric_limits<int>::max()) {
      fail<std::length_error>("box ", region, " is too long; a side can have ", std::numeric_limits<int>::max(),
                              " cells at most");
    }
    bytes *= side;
  }
  if (bytes > most) {
    fail<std::length_error>(region.size(), " cells need ", bytes, " bytes; at most ", most,
                            " can be addressed");
  }
}

}  // namespace polylbm::detail
