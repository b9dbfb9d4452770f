#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/core/pack.hpp>
#include <polylbm/core/unrolled.hpp>

#include <cmath>
#include <concepts>

namespace polylbm {

/// The small vector of cell code, on host and device. `vec<float>{}` is zero.
template <class T, int Size = 3>
struct vec {
  using value_type = T;
  static constexpr int size = Size;

  T elements[Size];

  POLYLBM_HOST_DEVICE constexpr T& operator[](int index) { return elements[index]; }
  POLYLBM_HOST_DEVICE constexpr const T& operator[](int index) const { return elements[index]; }
};

/// A 3×3 tensor, row by row.
template <class T>
struct tensor : vec<T, 9> {
  POLYLBM_HOST_DEVICE constexpr T& operator()(int row, int column) { return this->elements[3 * row + column]; }
  POLYLBM_HOST_DEVICE constexpr const T& operator()(int row, int column) const {
    return this->elements[3 * row + column];
  }
};

/// A `vec`, or a type derived from one. Arithmetic keeps the derived type.
template <class V>
concept vec_like = std::derived_from<V, vec<typename V::value_type, V::size>>;

namespace detail {

/// The vector whose element k is `element(k)`.
template <vec_like V, class Element>
POLYLBM_HOST_DEVICE constexpr V generate(Element element) {
  V result;  // g++ would not drop the zeroing of a large one
  POLYLBM_UNROLL
  for (int k = 0; k < V::size; ++k) result[k] = static_cast<typename V::value_type>(element(k));
  return result;
}

template <class To, class From, int Size>
POLYLBM_HOST_DEVICE constexpr vec<To, Size> convert(const vec<From, Size>& from) {
  return generate<vec<To, Size>>([&](int k) { return from[k]; });
}

/// A sum whose coefficients are known at compile time. Terms with a zero coefficient cost nothing.
template <real_or_pack Real>
struct sparse_sum {
  Real value = -Real{0};  // the compiler may drop −0 + x, but not 0 + x

  POLYLBM_HOST_DEVICE constexpr void add(double coefficient, Real term) {
    if (coefficient != 0) value += static_cast<Real>(coefficient) * term;
  }
};

}  // namespace detail

template <vec_like V>
POLYLBM_HOST_DEVICE constexpr V operator+(const V& left, const V& right) {
  return detail::generate<V>([&](int k) { return left[k] + right[k]; });
}

template <vec_like V>
POLYLBM_HOST_DEVICE constexpr V operator-(const V& left, const V& right) {
  return detail::generate<V>([&](int k) { return left[k] - right[k]; });
}

template <vec_like V>
POLYLBM_HOST_DEVICE constexpr V operator*(typename V::value_type factor, const V& vector) {
  return detail::generate<V>([&](int k) { return factor * vector[k]; });
}

/// Σ a_k b_k. For tensors this is the double contraction A:B.
template <vec_like V>
POLYLBM_HOST_DEVICE constexpr typename V::value_type dot(const V& left, const V& right) {
  detail::sparse_sum<typename V::value_type> sum;
  unrolled<V::size>([&](int k) { sum.add(1, left[k] * right[k]); });
  return sum.value;
}

template <real_or_pack Real>
POLYLBM_HOST_DEVICE constexpr Real trace(const tensor<Real>& matrix) {
  return matrix(0, 0) + matrix(1, 1) + matrix(2, 2);
}

namespace detail {

template <std::floating_point Real>
POLYLBM_HOST_DEVICE Real length_of(const vec<Real>& vector) {
  return std::sqrt(dot(vector, vector));
}

template <real_or_pack Real>
POLYLBM_HOST_DEVICE constexpr vec<Real> cross(const vec<Real>& a, const vec<Real>& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// The symmetric tensor whose upper triangle is `element(row, column)`.
template <real_or_pack Real, class Element>
POLYLBM_HOST_DEVICE constexpr tensor<Real> symmetric_tensor(Element element) {
  const Real xy = element(0, 1);
  const Real xz = element(0, 2);
  const Real yz = element(1, 2);
  return {element(0, 0), xy, xz, xy, element(1, 1), yz, xz, yz, element(2, 2)};
}

/// ab + ba.
template <real_or_pack Real>
POLYLBM_HOST_DEVICE constexpr tensor<Real> symmetric_product(const vec<Real>& a, const vec<Real>& b) {
  return symmetric_tensor<Real>([&](int row, int column) { return a[row] * b[column] + a[column] * b[row]; });
}

}  // namespace detail
}  // namespace polylbm
