#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/vec.hpp>

#ifdef __CUDACC__
#pragma nv_diagnostic push
#pragma nv_diag_suppress 20012  // Eigen marks defaulted functions as __host__ __device__
#endif
#include <Eigen/Core>
#include <Eigen/Geometry>  // without it, a velocity such as omega.cross(r) compiles and then fails to link
#ifdef __CUDACC__
#pragma nv_diagnostic pop
#endif

#include <array>
#include <concepts>
#include <ostream>
#include <string_view>
#include <type_traits>

static_assert(EIGEN_VERSION_AT_LEAST(3, 4, 0), "polylbm needs Eigen 3.4 or later");

namespace polylbm {

/// An input of `Size` numbers. It is zero by default, and converts from numbers, from a `std::array` and from
/// an Eigen vector. A 3-vector also takes two numbers, for flows in a plane.
template <int Size>
struct values : vec<double, Size> {
  constexpr values() : vec<double, Size>{} {}

  template <detail::number... Numbers>
    requires(sizeof...(Numbers) == Size || (Size == 3 && sizeof...(Numbers) == 2))
  constexpr values(Numbers... numbers) : vec<double, Size>{static_cast<double>(numbers)...} {}

  template <detail::number T>
  constexpr values(const std::array<T, Size>& numbers) : vec<double, Size>{} {
    for (int k = 0; k < Size; ++k) (*this)[k] = static_cast<double>(numbers[k]);
  }

  template <class Derived>
    requires(Derived::IsVectorAtCompileTime != 0 &&
             (Derived::SizeAtCompileTime == Size || Derived::SizeAtCompileTime == Eigen::Dynamic))
  values(const Eigen::DenseBase<Derived>& numbers) : vec<double, Size>{} {
    if (numbers.size() != Size) detail::fail("the vector has ", numbers.size(), " values; it must have ", Size);
    const auto& evaluated = numbers.derived().eval();
    for (int k = 0; k < Size; ++k) (*this)[k] = static_cast<double>(evaluated(k));
  }
};

using vector3 = values<3>;

template <detail::number T, int Size>
std::ostream& operator<<(std::ostream& out, const vec<T, Size>& vector) {
  out << (Size > 1 ? "(" : "") << vector[0];
  for (int k = 1; k < Size; ++k) out << ", " << vector[k];
  return out << (Size > 1 ? ")" : "");
}

namespace detail {

/// What the interface returns for a value of cell code: a number, an Eigen vector or an Eigen matrix.
inline double to_result(const vec<double, 1>& value) { return value[0]; }

template <int Size>
Eigen::Matrix<double, Size, 1> to_result(const vec<double, Size>& value) {
  Eigen::Matrix<double, Size, 1> vector;  // Eigen's own assignments take long to compile
  for (int k = 0; k < Size; ++k) vector.data()[k] = value[k];
  return vector;
}

inline Eigen::Matrix3d to_result(const tensor<double>& value) {
  Eigen::Matrix3d matrix;
  for (int k = 0; k < 9; ++k) matrix.data()[k] = value(k % 3, k / 3);
  return matrix;
}

inline Eigen::Vector3d position_of(cell at) { return to_result(centre_of<double>(at)); }

/// Maps the centre of a cell to `Size` numbers.
template <class Function, int Size>
concept function_of_position = !requires { typename Function::Scalar; } &&  // Eigen's vectors are callable too
                               requires(const Function& function, const Eigen::Vector3d& position) {
                                 { function(position) } -> std::convertible_to<values<Size>>;
                               };

template <std::floating_point Real = double, int Size>
POLYLBM_OUT_OF_LINE void require_finite(text_part name, const vec<double, Size>& vector) {
  for (int k = 0; k < Size; ++k) {
    if (!(std::abs(vector[k]) <= std::numeric_limits<Real>::max())) {
      require_finite<Real>(Size == 1 ? text(name) : text("component ", k, " of ", name), vector[k]);
    }
  }
}

}  // namespace detail
}  // namespace polylbm
