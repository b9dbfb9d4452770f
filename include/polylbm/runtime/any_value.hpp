#pragma once

#include <polylbm/core/errors.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <span>

namespace polylbm::detail {

/// One cell's value, whose size is known only at run time: a number, a braced list or an Eigen vector.
class any_value {
 public:
  any_value(double number) : any_value(1, [&](int /*k*/) { return number; }) {}
  any_value(std::initializer_list<double> numbers)
      : any_value(numbers.size(), [&](int k) { return numbers.begin()[k]; }) {}

  template <int Size>
  any_value(const vec<double, Size>& numbers) : any_value(Size, [&](int k) { return numbers[k]; }) {}

  template <class Derived>
    requires(Derived::IsVectorAtCompileTime != 0)
  any_value(const Eigen::DenseBase<Derived>& numbers)
      : any_value(numbers.size(),
                  [all = numbers.derived().eval()](int k) { return static_cast<double>(all(k)); }) {}

  /// The value for a quantity of that size. A 3-vector also takes two numbers, as `values` does.
  [[nodiscard]] std::span<const double> numbers(std::size_t size) const {
    if (size_ != size && (size != 3 || size_ != 2))
      fail("the vector has ", size_, " values; it must have ", size);
    return {numbers_, size};
  }

 private:
  static constexpr std::size_t most = 27;  ///< that any quantity has

  template <std::invocable<int> Number>
  any_value(std::size_t size, const Number& number) : size_(size) {
    for (std::size_t k = 0; k < std::min(size, most); ++k) numbers_[k] = number(static_cast<int>(k));
  }

  std::size_t size_;
  double numbers_[most]{};
};

}  // namespace polylbm::detail
