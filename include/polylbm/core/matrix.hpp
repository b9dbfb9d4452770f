#pragma once

// The little linear algebra that cell code needs. Eigen's does not run in kernels.

#include <polylbm/core/config.hpp>
#include <polylbm/core/unrolled.hpp>
#include <polylbm/core/vec.hpp>

#include <concepts>

namespace polylbm::detail {

/// A symmetric matrix, kept as its lower triangle.
template <std::floating_point Real, int Size>
struct symmetric : vec<Real, Size*(Size + 1) / 2> {
  POLYLBM_HOST_DEVICE static constexpr int place_of(int row, int column) {
    return row < column ? column * (column + 1) / 2 + row : row * (row + 1) / 2 + column;
  }

  POLYLBM_HOST_DEVICE constexpr Real& operator()(int row, int column) { return (*this)[place_of(row, column)]; }
  POLYLBM_HOST_DEVICE constexpr Real operator()(int row, int column) const {
    return (*this)[place_of(row, column)];
  }

  /// The matrix whose lower triangle is `element(row, column)`.
  template <std::invocable<int, int> Element>
  POLYLBM_HOST_DEVICE static symmetric of(Element element) {
    symmetric made;
    POLYLBM_UNROLL
    for (int row = 0; row < Size; ++row) {
      POLYLBM_UNROLL
      for (int column = 0; column < Size; ++column) {
        if (column <= row) made(row, column) = static_cast<Real>(element(row, column));
      }
    }
    return made;
  }

  POLYLBM_HOST_DEVICE vec<Real, Size> operator()(const vec<Real, Size>& vector) const {
    vec<Real, Size> product;
    POLYLBM_UNROLL
    for (int row = 0; row < Size; ++row) {
      product[row] = (*this)(row, 0) * vector[0];
      POLYLBM_UNROLL
      for (int column = 1; column < Size; ++column) product[row] += (*this)(row, column) * vector[column];
    }
    return product;
  }
};

using symmetric3 = symmetric<double, 3>;

/// (ab + ba)/2.
template <std::floating_point Real, int Size>
POLYLBM_HOST_DEVICE symmetric<Real, Size> outer(const vec<Real, Size>& a, const vec<Real, Size>& b) {
  return symmetric<Real, Size>::of([&](int row, int column) {
    return row == column ? a[row] * b[row] : (a[row] * b[column] + a[column] * b[row]) / 2;
  });
}

/// `along` on a unit vector, and `across` on all that is normal to it.
POLYLBM_HOST_DEVICE inline symmetric3 axial(const vec<double>& unit, double along, double across) {
  return symmetric3::of([&](int row, int column) {
    return (along - across) * unit[row] * unit[column] + (row == column ? across : 0);
  });
}

/// Of a positive definite matrix, by the sweep operator (Goodnight, 1979), which needs no pivoting.
template <int Size>
POLYLBM_HOST_DEVICE symmetric<double, Size> inverse_of(symmetric<double, Size> matrix) {
  unrolled<Size>([&](int k) {
    const double scale = 1 / matrix(k, k);
    matrix = symmetric<double, Size>::of([&](int row, int column) {
      if (row == k && column == k) return -scale;
      if (row == k || column == k) return scale * matrix(row, column);
      return matrix(row, column) - scale * matrix(row, k) * matrix(k, column);
    });
  });
  return -1.0 * matrix;
}

POLYLBM_HOST_DEVICE inline vec<double> normalised(const vec<double>& vector) {
  return (1 / length_of(vector)) * vector;
}

/// A vector with that length along axis a.
POLYLBM_HOST_DEVICE inline vec<double> along_axis(int a, double length) {
  return {a == 0 ? length : 0, a == 1 ? length : 0, a == 2 ? length : 0};
}

/// Indexing by a variable would move the vector out of a GPU's registers.
POLYLBM_HOST_DEVICE inline double part_along(int a, const vec<double>& vector) {
  return a == 0 ? vector[0] : a == 1 ? vector[1] : vector[2];
}

}  // namespace polylbm::detail
