#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/values.hpp>
#include <polylbm/field/accessor.hpp>
#include <polylbm/field/flat_array.hpp>
#include <polylbm/field/profile.hpp>
#include <polylbm/field/stretch.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>

namespace polylbm {
namespace detail {

template <accessor A>
struct read_term {
  A source;
  bool counted_only;

  [[nodiscard]] POLYLBM_HOST_DEVICE bool skips(cell at) const { return counted_only && !source.counts(at); }

  POLYLBM_HOST_DEVICE numbers_of<A> operator()(cell at) const {
    return skips(at) ? numbers_of<A>{} : source.read(at);
  }
};

/// An array over a block, of `double`, `float` or bytes, that takes values times a unit.
template <int Size>
struct scaled_block {
  void* numbers;
  std::size_t number_bytes;
  double unit;
  box block;
  array_order order;

  POLYLBM_HOST_DEVICE void put(cell at, const vec<double, Size>& value) const {
    const std::int64_t index = index_in(order, block, at);
    if (number_bytes == sizeof(double)) return put_as<double>(index, value);
    number_bytes == sizeof(float) ? put_as<float>(index, value) : put_as<std::uint8_t>(index, value);
  }

 private:
  template <number T>
  POLYLBM_HOST_DEVICE void put_as(std::int64_t index, const vec<double, Size>& value) const {
    static_cast<vec<T, Size>*>(numbers)[index] = convert<T>(unit * value);
  }
};

template <accessor A>
struct read_into {
  A source;
  scaled_block<A::value_type::size> target;

  POLYLBM_HOST_DEVICE void operator()(cell at) const { target.put(at, source.read(at)); }
};

template <backend Backend, accessor A>
void read_block(Backend backend, const A& source, const scaled_block<A::value_type::size>& target) {
  for_each_cell(backend, target.block, read_into<A>{source, target});
}

template <backend Backend, accessor A>
numbers_of<A> sum_cells(Backend backend, const read_term<A>& term, const box& region) {
  return reduce(backend, region, numbers_of<A>{}, term, plus{});
}

/// An accessor with a faster way overloads this.
template <accessor A>
POLYLBM_OUT_OF_LINE void read_stretch(const read_term<A>& term, const stretch& values) {
  for (int k = 0; k < values.cells.length; ++k) values.put(k, term(values.cells.at(k)));
}

template <int Size>
POLYLBM_OUT_OF_LINE void read_lines(stretch_reader read, const scaled_block<Size>& target) {
  line_batches(target.block).for_each([&](const cell_line& line) {
    read_line<Size>(read, line, [target](const stretch& values) {
      for (int k = 0; k < values.cells.length; ++k) target.put(values.cells.at(k), values.get<Size>(k));
    });
  });
}

template <accessor A>
auto stretches_of(const read_term<A>& term) {
  return [&term](const stretch& values) { read_stretch(term, values); };
}

template <accessor A>
void read_block(cpu /*backend*/, const A& source, const scaled_block<A::value_type::size>& target) {
  read_lines<A::value_type::size>(stretches_of(read_term<A>{source, false}), target);
}

template <accessor A>
numbers_of<A> sum_cells(cpu /*backend*/, const read_term<A>& term, const box& region) {
  return sum_lines<A::value_type::size>(stretches_of(term), region);
}

/// All that is compiled to read one accessor.
template <backend Backend, accessor A>
struct reading {
  /// The values times `unit`, as `double`, `float` or `std::uint8_t`.
  static cell_source source(Backend backend, const A& from, number_type type = type_of<double>,
                            double unit = 1);

  static void total(Backend backend, const A& from, const box& region, bool counted_only, double* sum);

  /// Fills `host` with the tallies of the lines that start in the face and run along an axis.
  static void lines(Backend backend, const A& from, const box& face, int along, std::span<double> host);
};

template <backend Backend, accessor A>
cell_source reading<Backend, A>::source(Backend backend, const A& from, number_type type, double unit) {
  constexpr int size = A::value_type::size;
  return staged_source(backend, type, size, [=](const box& block, array_order order, void* numbers) {
    read_block(backend, from, scaled_block<size>{numbers, type.bytes, unit, block, order});
  });
}

template <backend Backend, accessor A>
void reading<Backend, A>::total(Backend backend, const A& from, const box& region, bool counted_only,
                                double* sum) {
  std::copy_n(sum_cells(backend, read_term<A>{from, counted_only}, region).elements, A::value_type::size, sum);
}

template <backend Backend, accessor A>
void reading<Backend, A>::lines(Backend backend, const A& from, const box& face, int along,
                                std::span<double> host) {
  stage_to_host(backend, std::as_writable_bytes(host), [&](void* out) {
    for_each_cell(backend, face,
                  tally_line<A>{from, face, along, static_cast<tally<A::value_type::size>*>(out)});
  });
}

template <backend Backend, readable_view View>
using reading_of = reading<Backend, accessor_t<View>>;

template <backend Backend, readable_view View>
auto total_of(Backend backend, const View& view, const box& region, bool counted_only) {
  typename accessor_t<View>::value_type sum{};
  reading_of<Backend, View>::total(backend, accessor_of(view), region, counted_only, sum.elements);
  return to_result(sum);
}

}  // namespace detail

// These operations run on `backend`, where the view's memory must be, and wait for their result.

/// The value at a cell, which may be a ghost: a number, an Eigen vector or an Eigen matrix.
template <backend Backend, readable_view View>
auto get(Backend backend, const View& view, cell at) {
  detail::require_inside(at, view.stored());
  return detail::total_of(backend, view, detail::only(at), false);
}

/// A flat array over `region`, x slowest and the component fastest. Cells that the view lacks read 0.
template <backend Backend, readable_view View>
Eigen::VectorXd get(Backend backend, const View& view, const box& region) {
  return detail::read_flat(detail::reading_of<Backend, View>::source(backend, detail::accessor_of(view)),
                           view.stored(), region);
}

/// The sum over `region`, without ghosts and walls. It accumulates in double and repeats bit for bit.
template <backend Backend, readable_view View>
auto sum(Backend backend, const View& view, const box& region) {
  detail::require_ordered(region);
  return detail::total_of(backend, view, detail::intersection(region, view.cells()), true);
}

template <backend Backend, readable_view View>
auto sum(Backend backend, const View& view) {
  return sum(backend, view, view.cells());
}

/// The mean of each plane across an axis: a row for each plane, a column for each component. Walls are left
/// out, except in a plane that has nothing else.
template <backend Backend, readable_view View>
Eigen::Matrix<double, Eigen::Dynamic, detail::components_of<View>> profile(Backend backend, const View& view,
                                                                           axis direction) {
  return detail::plane_means({}, view.cells(), view.cells(), detail::components_of<View>, direction,
                             [&](const box& face, int along, std::span<double> host) {
                               detail::reading_of<Backend, View>::lines(backend, detail::accessor_of(view),
                                                                        face, along, host);
                             });
}

}  // namespace polylbm
