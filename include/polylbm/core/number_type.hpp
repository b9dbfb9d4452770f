#pragma once

#include <polylbm/core/values.hpp>

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstring>
#include <ostream>
#include <span>
#include <type_traits>

namespace polylbm::detail {

static_assert(std::endian::native == std::endian::little, "polylbm: files are written as they lie in memory");

/// The type of a file's elements, at run time.
struct number_type {
  enum class family { real, signed_integer, unsigned_integer, text };

  family kind = family::real;
  std::size_t bytes = 0;

  friend bool operator==(const number_type&, const number_type&) = default;

  /// As VTK spells it.
  friend std::ostream& operator<<(std::ostream& out, const number_type& type) {
    if (type.kind == family::text) return out << "text";
    return out << (type.kind == family::real             ? "Float"
                   : type.kind == family::signed_integer ? "Int"
                                                         : "UInt")
               << 8 * type.bytes;
  }
};

template <number T>
inline constexpr number_type type_of{std::floating_point<T> ? number_type::family::real
                                     : std::is_signed_v<T>  ? number_type::family::signed_integer
                                                            : number_type::family::unsigned_integer,
                                     sizeof(T)};

/// Reals convert to each other, and nothing else does.
inline bool converts(number_type from, number_type to) {
  return from == to || (from.kind == to.kind && from.kind == number_type::family::real);
}

template <number T>
T element_of(std::span<const std::byte> bytes, std::size_t index) {
  T value;
  std::memcpy(&value, &bytes[index * sizeof(T)], sizeof(T));
  return value;
}

/// Copies numbers from one type to another. `converts(from, to)` must hold.
inline void convert_elements(number_type from, std::span<const std::byte> in, number_type to, std::byte* out) {
  if (from == to) return static_cast<void>(std::copy(in.begin(), in.end(), out));
  const auto each = [&]<std::floating_point From, std::floating_point To>(From /*from*/, To /*to*/) {
    for (std::size_t k = 0; k < in.size() / sizeof(From); ++k) {
      const auto value = static_cast<To>(element_of<From>(in, k));
      std::memcpy(out + k * sizeof(To), &value, sizeof(To));
    }
  };
  from == type_of<float> ? each(0.0F, 0.0) : each(0.0, 0.0F);
}

}  // namespace polylbm::detail
