#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/precision.hpp>
#include <polylbm/core/vec.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string_view>
#include <type_traits>
#include <utility>

namespace polylbm {
namespace detail {

/// The number that a record such as `float4`, `Eigen::Vector3d` or `std::array` starts with.
template <class Record>
auto first_number(const Record& record) {
  if constexpr (std::is_arithmetic_v<Record>) {
    return record;
  } else if constexpr (requires { record[0]; }) {
    return record[0];
  } else if constexpr (requires { requires std::is_member_object_pointer_v<decltype(&Record::x)>; }) {
    return record.x;
  }
}

template <class Record>
using number_in = decltype(first_number(std::declval<const Record&>()));

/// What an array of `Value` may hold: reals of either width, or ids of 32 or 64 bits.
template <class Record, class Value>
concept record_of = (std::floating_point<Value> && native_real<number_in<Record>>) ||
                    (std::integral<Value> && std::integral<Record> && sizeof(Record) >= 4);

/// The caller's array of `Size` numbers for each particle, in host or device memory. `Value` is what they are
/// read as, and is const unless they may be written. A default one is absent.
template <class Value, int Size>
class particle_array {
  using number = std::remove_const_t<Value>;
  using byte = std::conditional_t<std::is_const_v<Value>, const std::byte, std::byte>;

  template <class Record>
  static constexpr bool fits =
      record_of<std::remove_const_t<Record>, number> && (std::is_const_v<Value> || !std::is_const_v<Record>);

  /// Plain numbers are packed; any other record holds one particle's.
  template <class Record>
  static constexpr std::ptrdiff_t packed = sizeof(Record) * (std::is_arithmetic_v<Record> ? Size : 1);

 public:
  using value_type = number;
  static constexpr int components = Size;

  particle_array() = default;

  /// Strides are in bytes: from one particle to the next, and from one of its numbers to the next.
  template <class Record>
    requires fits<Record>
  particle_array(Record* data, std::size_t count, std::ptrdiff_t stride = packed<Record>,
                 std::ptrdiff_t component_stride = sizeof(number_in<Record>))
      : data_(reinterpret_cast<byte*>(data)),
        count_(static_cast<std::int64_t>(count)),
        stride_(stride),
        component_stride_(component_stride),
        wide_(sizeof(number_in<Record>) == 8),
        signed_(std::is_signed_v<number_in<Record>>) {
    constexpr std::ptrdiff_t width = sizeof(number_in<Record>);
    static_assert(packed<Record> >= Size * width, "polylbm: this record is too small for a particle's numbers");
    if (count > most) note(flaw::too_many, count_);
    if (data == nullptr && count > 0) note(flaw::null, count_);
    if (stride % width != 0 || component_stride % width != 0) note(flaw::strides, stride, component_stride);
  }

  /// A `std::vector`, a `std::span` or an Eigen matrix with a column for each particle.
  template <class Range, class Record = std::remove_pointer_t<decltype(std::declval<Range&>().data())>>
    requires fits<Record> && requires(Range& range) { range.size(); } &&
             (!requires { std::remove_cvref_t<Range>::components; })
  particle_array(Range&& range)
      : particle_array(range.data(), static_cast<std::size_t>(range.size()) * sizeof(Record) / packed<Record>) {
    const auto size = static_cast<std::int64_t>(range.size());
    if (size * sizeof(Record) % packed<Record> != 0) note(flaw::ragged, size);
    if constexpr (requires { range.innerStride(); }) {
      const bool vector = range.rows() == 1 || range.cols() == 1;
      if (range.innerStride() != 1 ||
          !(vector || (!range.IsRowMajor && range.rows() == Size && range.outerStride() == Size))) {
        note(flaw::matrix, range.rows(), range.cols());
      }
    }
  }

  /// The call that takes the array refuses it, rather than the constructor, so that all ranks can throw.
  POLYLBM_OUT_OF_LINE void require_sound() const {
    if (flaw_ == flaw::too_many)
      fail<std::length_error>("there are ", static_cast<std::size_t>(stride_),
                              " particles; a call takes at most ", most);
    if (flaw_ == flaw::null) fail("an array of ", stride_, " particles is null; it must point at their data");
    if (flaw_ == flaw::strides) {
      fail("the strides are ", stride_, " and ", component_stride_,
           "; they are in bytes, and must be multiples of ", wide_ ? 8 : 4);
    }
    if (flaw_ == flaw::ragged)
      fail("the array has ", stride_, " values; it must have ", Size, " for each particle");
    if (flaw_ == flaw::matrix)
      fail("the matrix is ", stride_, " x ", component_stride_,
           "; it must be packed, with a column for each particle");
  }

  [[nodiscard]] bool absent() const { return data_ == nullptr && flaw_ == flaw::none; }
  [[nodiscard]] POLYLBM_HOST_DEVICE std::int64_t count() const { return count_; }
  [[nodiscard]] POLYLBM_HOST_DEVICE const void* address() const { return data_; }

  [[nodiscard]] POLYLBM_HOST_DEVICE vec<number, Size> load(std::int64_t particle) const {
    return generate<vec<number, Size>>(
        [&](int k) { return wide_ ? at<number>(particle, k) : number(at<narrow>(particle, k)); });
  }

  /// An unsigned id with its top bit set loads as a negative number, but is none.
  [[nodiscard]] POLYLBM_HOST_DEVICE bool is_negative(std::int64_t particle) const {
    return signed_ && load(particle)[0] < 0;
  }

  /// The same values, as `load` gives them, in another place.
  [[nodiscard]] particle_array packed_at(number* numbers) const {
    particle_array copied(numbers, count_);
    copied.signed_ = signed_;
    return copied;
  }

  POLYLBM_HOST_DEVICE void store(std::int64_t particle, const vec<number, Size>& value) const
    requires(!std::is_const_v<Value>)
  {
    for (int k = 0; k < Size; ++k) {
      if (wide_) {
        at<number>(particle, k) = value[k];
      } else {
        at<narrow>(particle, k) = static_cast<narrow>(value[k]);
      }
    }
  }

 private:
  using narrow = std::conditional_t<std::floating_point<number>, float, std::int32_t>;

  enum class flaw : std::uint8_t { none, too_many, null, strides, ragged, matrix };

  static constexpr std::size_t most = std::size_t{1} << 32U;

  /// The array becomes empty, and its strides hold the numbers for the message.
  void note(flaw found, std::int64_t first, std::int64_t second = 0) {
    flaw_ = found;
    count_ = 0;
    stride_ = first;
    component_stride_ = second;
  }

  template <class T>
  [[nodiscard]] POLYLBM_HOST_DEVICE auto& at(std::int64_t particle, int k) const {
    using target = std::conditional_t<std::is_const_v<Value>, const T, T>;
    return *reinterpret_cast<target*>(data_ + particle * stride_ + k * component_stride_);
  }

  byte* data_ = nullptr;
  std::int64_t count_ = 0;
  std::ptrdiff_t stride_ = 0;
  std::ptrdiff_t component_stride_ = 0;
  bool wide_ = true;
  bool signed_ = true;
  flaw flaw_ = flaw::none;
};

template <class Value, int Size>
void require_one_each(std::string_view name, const particle_array<Value, Size>& given, std::int64_t positions) {
  given.require_sound();
  if (given.count() != positions)
    fail("there are ", given.count(), " ", name, "; there must be one for each of the ", positions,
         " positions");
}

}  // namespace detail

// Each is made from a container, from `{records, count}` such as `float4*`, or from `{numbers, count, stride}`
// with the stride in bytes. The numbers are `float` or `double`, and ids are integers of 32 or 64 bits.

using particle_vectors = detail::particle_array<const double, 3>;
using particle_scalars = detail::particle_array<const double, 1>;
using particle_ids = detail::particle_array<const std::int64_t, 1>;
using writable_particle_vectors = detail::particle_array<double, 3>;
using writable_particle_scalars = detail::particle_array<double, 1>;

}  // namespace polylbm
