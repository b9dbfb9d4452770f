#pragma once

#include <polylbm/core/config.hpp>

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

// The values of several cells in one SIMD register, on the vector extensions of g++ and clang.

namespace polylbm {
namespace detail {

template <class T>
concept number = std::is_arithmetic_v<T>;

template <class T>
concept lane_value = number<T> || std::is_enum_v<T>;

template <lane_value T>
using plain_lane =
    typename std::conditional_t<std::is_enum_v<T>, std::underlying_type<T>, std::type_identity<T>>::type;

/// The outcome of a comparison in each lane.
template <lane_value T, int Lanes>
struct pack_mask {
  using lane = std::conditional_t<sizeof(T) == 8, std::int64_t, std::int32_t>;
  using native [[gnu::vector_size(Lanes * sizeof(T))]] = lane;

  native lanes;

  explicit operator bool() const {
    static_assert(
        Lanes == 0,
        "polylbm: the policy takes packs, so it cannot branch on a cell's values; use polylbm::math::select");
    return false;
  }

  POLYLBM_INLINE friend pack_mask operator&&(pack_mask a, pack_mask b) { return {a.lanes & b.lanes}; }
  POLYLBM_INLINE friend pack_mask operator||(pack_mask a, pack_mask b) { return {a.lanes | b.lanes}; }
  POLYLBM_INLINE friend pack_mask operator!(pack_mask a) { return {~a.lanes}; }
};

/// It computes like a `T`, lane by lane. A plain number stands for the same value in all lanes.
template <lane_value T, int Lanes>
struct pack {
  using native [[gnu::vector_size(Lanes * sizeof(T))]] = plain_lane<T>;
  using mask = pack_mask<T, Lanes>;

  native lanes;

  pack() = default;
  POLYLBM_INLINE constexpr pack(native all) : lanes(all) {}

  template <number U>
  POLYLBM_INLINE constexpr pack(U value) : lanes(static_cast<T>(value) - native{}) {}  // a sum would lose −0

  template <number U>
  POLYLBM_INLINE explicit pack(pack<U, Lanes> other) : pack(other, std::make_index_sequence<Lanes>{}) {}

  /// From the values at `first` and after it.
  POLYLBM_INLINE static pack load(const T* first) { return native(*reinterpret_cast<const unaligned*>(first)); }
  POLYLBM_INLINE void store(T* first) const { *reinterpret_cast<unaligned*>(first) = lanes; }

  POLYLBM_INLINE friend pack operator+(pack a, pack b) { POLYLBM_FUSE return a.lanes + b.lanes; }
  POLYLBM_INLINE friend pack operator-(pack a, pack b) { POLYLBM_FUSE return a.lanes - b.lanes; }
  POLYLBM_INLINE friend pack operator*(pack a, pack b) { POLYLBM_FUSE return a.lanes * b.lanes; }
  POLYLBM_INLINE friend pack operator/(pack a, pack b) { return a.lanes / b.lanes; }
  POLYLBM_INLINE friend pack operator+(pack a) { return a; }
  POLYLBM_INLINE friend pack operator-(pack a) { return -a.lanes; }

  POLYLBM_INLINE friend pack& operator+=(pack& a, pack b) { return a = a + b; }
  POLYLBM_INLINE friend pack& operator-=(pack& a, pack b) { return a = a - b; }
  POLYLBM_INLINE friend pack& operator*=(pack& a, pack b) { return a = a * b; }
  POLYLBM_INLINE friend pack& operator/=(pack& a, pack b) { return a = a / b; }

  POLYLBM_INLINE friend pack operator&(pack a, pack b) { return a.lanes & b.lanes; }
  POLYLBM_INLINE friend pack operator|(pack a, pack b) { return a.lanes | b.lanes; }
  POLYLBM_INLINE friend pack operator^(pack a, pack b) { return a.lanes ^ b.lanes; }
  POLYLBM_INLINE friend pack operator<<(pack a, unsigned bits) { return a.lanes << bits; }
  POLYLBM_INLINE friend pack operator>>(pack a, unsigned bits) { return a.lanes >> bits; }

  POLYLBM_INLINE friend mask operator<(pack a, pack b) { return {a.lanes < b.lanes}; }
  POLYLBM_INLINE friend mask operator>(pack a, pack b) { return {a.lanes > b.lanes}; }
  POLYLBM_INLINE friend mask operator<=(pack a, pack b) { return {a.lanes <= b.lanes}; }
  POLYLBM_INLINE friend mask operator>=(pack a, pack b) { return {a.lanes >= b.lanes}; }
  POLYLBM_INLINE friend mask operator==(pack a, pack b) { return {a.lanes == b.lanes}; }
  POLYLBM_INLINE friend mask operator!=(pack a, pack b) { return {a.lanes != b.lanes}; }

 private:
  using unaligned [[gnu::vector_size(Lanes * sizeof(T)), gnu::aligned(sizeof(T)), gnu::may_alias]] =
      plain_lane<T>;

  /// Both compilers make one instruction of this. g++ splits `__builtin_convertvector` into halves.
  template <number U, std::size_t... Lane>
  POLYLBM_INLINE pack(pack<U, Lanes> other, std::index_sequence<Lane...> /*each*/)
      : lanes{static_cast<T>(other.lanes[Lane])...} {}
};

template <class T>
struct lane_traits {
  using scalar = T;
  static constexpr int lanes = 1;

  template <class U>
  using with = U;
};

template <lane_value T, int Lanes>
struct lane_traits<pack<T, Lanes>> {
  using scalar = T;
  static constexpr int lanes = Lanes;

  template <class U>
  using with = pack<U, Lanes>;
};

template <class T>
using scalar_of = typename lane_traits<T>::scalar;

template <class T>
inline constexpr int lanes_of = lane_traits<T>::lanes;

template <class T>
concept is_pack = !std::same_as<T, scalar_of<T>>;

/// As many of `U` as `Like` has lanes.
template <class Like, class U>
using lanes_like = typename lane_traits<Like>::template with<U>;

/// The compiler's own type behind a number or a pack.
template <class Number>
POLYLBM_INLINE POLYLBM_HOST_DEVICE constexpr auto bare(Number value) {
  if constexpr (is_pack<Number>) {
    return value.lanes;
  } else {
    return value;
  }
}

/// The same bits as another type. `std::bit_cast` would pass a pack through memory.
template <class To, class From>
POLYLBM_INLINE POLYLBM_HOST_DEVICE To same_bits(From from) {
  if constexpr (is_pack<To>) {
    return reinterpret_cast<typename To::native>(from.lanes);
  } else {
    return std::bit_cast<To>(from);
  }
}

/// One value, or a pack of those from there on.
template <class Number>
POLYLBM_INLINE Number load_lanes(const scalar_of<Number>* first) {
  if constexpr (is_pack<Number>) {
    return Number::load(first);
  } else {
    return *first;
  }
}

template <class Number>
POLYLBM_INLINE void store_lanes(scalar_of<Number>* first, Number value) {
  if constexpr (is_pack<Number>) {
    value.store(first);
  } else {
    *first = value;
  }
}

/// The pack whose lane k is `element(k)`.
template <is_pack Pack, std::invocable<int> Element>
POLYLBM_INLINE Pack from_lanes(const Element& element) {
  alignas(Pack) scalar_of<Pack> values[lanes_of<Pack>];
  POLYLBM_SIMD
  for (int lane = 0; lane < lanes_of<Pack>; ++lane) values[lane] = static_cast<scalar_of<Pack>>(element(lane));
  return Pack::load(values);
}

/// 0, 1, 2 and so on.
template <is_pack Pack>
POLYLBM_INLINE Pack lane_numbers() {
  static constexpr scalar_of<Pack> numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return Pack::load(numbers);
}

/// Whether a policy's cell functions may be called with packs. A shipped one sets `ships_with_packs` instead of
/// the member, which a user's policy would inherit from it.
template <class Policy>
inline constexpr bool ships_with_packs = false;

template <class Policy>
concept takes_packs = ships_with_packs<Policy> || requires { requires Policy::takes_packs; };

}  // namespace detail

/// What a cell body computes with: `float` or `double`, or on the CPU a pack of them, one for each SIMD lane.
template <class T>
concept real_or_pack = std::floating_point<detail::scalar_of<T>>;

}  // namespace polylbm
