#pragma once

#include <polylbm/core/values.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <random>
#include <type_traits>

namespace test {

namespace plbm = polylbm;
using array = Eigen::VectorXd;

/// Any number, vector or tensor as a flat array, row by row.
template <class Value>
array flat(const Value& value) {
  if constexpr (std::is_arithmetic_v<Value>) {
    return array::Constant(1, value);
  } else {
    return Eigen::MatrixXd(value).transpose().reshaped();
  }
}

/// max|difference| / max(1, max|expected|); infinite if the sizes differ or a value is not finite.
inline double distance(const array& actual, const array& expected) {
  if (actual.size() != expected.size() || !actual.allFinite() || !expected.allFinite()) {
    return std::numeric_limits<double>::infinity();
  }
  return (actual - expected).lpNorm<Eigen::Infinity>() / std::max(1.0, expected.lpNorm<Eigen::Infinity>());
}

inline double distance(double actual, double expected) { return distance(flat(actual), flat(expected)); }

/// The tolerance of the reference cases.
template <class Real>
inline constexpr double rounding = std::is_same_v<Real, float> ? 2e-6 : 1e-13;

/// Uniform in `centre ± spread`, the same with every standard library.
inline array random_array(std::int64_t size, double centre, double spread, std::uint64_t seed) {
  std::mt19937_64 generator(seed);
  array values(size);
  for (double& value : values)
    value = centre + spread * (static_cast<double>(generator() >> 11U) * 0x1p-52 - 1);
  return values;
}

/// A flat array as a matrix with a column for each cell.
inline Eigen::MatrixXd by_cell(const array& values, int components) {
  return values.reshaped(components, values.size() / components);
}

}  // namespace test
