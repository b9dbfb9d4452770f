#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/values.hpp>
#include <polylbm/field/accessor.hpp>
#include <polylbm/field/finding.hpp>
#include <polylbm/field/flat_array.hpp>
#include <polylbm/grid/team.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace polylbm {
namespace detail {

enum class change { set, add };

/// The bits of a NaN that no arithmetic makes. In an array of new values it leaves that number as it is, and a
/// cell with no other is not written at all.
inline constexpr std::uint64_t unchanged_bits = 0x7FF8'0000'6B65'7074;

POLYLBM_HOST_DEVICE inline bool is_unchanged(double number) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &number, sizeof bits);
  return bits == unchanged_bits;
}

/// One round of a write: it checks the new values of some cells, or stores them.
struct write_round {
  change kind;
  bool checking;
  box cells;
  box covered;                     ///< by `values` as a flat array; empty if they are one value for all cells
  std::span<const double> values;  ///< on the host; an array may lie on the backend too
};

using round_runner = function_ref<void(const write_round&)>;

/// Checks all values before it writes any, so that a refusal on any rank changes nothing.
POLYLBM_OUT_OF_LINE inline void write_one_value(round_runner run, const team& ranks, change kind,
                                                const box& held, const box& region,
                                                std::span<const double> value) {
  require_ordered(region);
  const box cells = intersection(region, held);
  ranks.agree([&] { run({kind, true, cells, {}, value}); });
  run({kind, false, cells, {}, value});
}

/// The same with a value for each cell. `take(needed)` fetches them from the caller.
POLYLBM_OUT_OF_LINE inline void write_values(round_runner run, const team& ranks, change kind, const box& held,
                                             const box& region, int components,
                                             function_ref<box_values(const box&)> take) {
  std::optional<box_values> given;
  const auto for_all_slabs = [&](bool checking) {
    for_each_slab(given->region(), components, [&](const box& slab, std::size_t offset) {
      if (const box cells = intersection(slab, held); !cells.empty())
        run({kind, checking, cells, slab, std::span(given->data() + offset, slab.volume() * components)});
    });
  };
  ranks.agree([&] {
    require_ordered(region);
    given.emplace(take(intersection(region, held)));
    for_all_slabs(true);
  });
  for_all_slabs(false);
}

/// Sets or adds one value, or those of a flat array if there is one.
template <writable_accessor A>
struct modification {
  A target;
  change kind;
  const numbers_of<A>* array;
  box covered;
  numbers_of<A> uniform;

  /// Makes `value` the cell's new one. Returns false if the cell is to stay as it is.
  POLYLBM_HOST_DEVICE bool outcome(cell at, numbers_of<A>& value) const {
    value = array ? array[flat_index(covered, at)] : uniform;
    int kept = 0;
    for (const double number : value.elements) kept += is_unchanged(number) ? 1 : 0;
    if (kept == numbers_of<A>::size) return false;
    if (kept == 0 && kind == change::set) return true;
    const numbers_of<A> old(target.read(at));
    for (int k = 0; k < numbers_of<A>::size; ++k)
      value[k] = is_unchanged(value[k]) ? old[k] : kind == change::add ? value[k] + old[k] : value[k];
    return true;
  }

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    if (numbers_of<A> value; outcome(at, value)) target.write(at, value);
  }
};

template <writable_accessor A>
struct find_refused {
  modification<A> proposed;

  POLYLBM_HOST_DEVICE finding<numbers_of<A>> operator()(cell at) const {
    constexpr double largest = std::numeric_limits<typename A::real_type>::max();
    numbers_of<A> value;
    if (!proposed.outcome(at, value)) return {};
    bool fine = proposed.target.accepts(at, value);
    for (const double number : value.elements) fine = fine && -largest <= number && number <= largest;
    if (fine) return {};
    return {flat_index(proposed.target.stored(), at), value};
  }
};

template <std::floating_point Real, int Size>
[[noreturn]] POLYLBM_OUT_OF_LINE void refuse_value(std::string_view name, cell at,
                                                   const vec<double, Size>& value,
                                                   std::string_view requirement) {
  const std::string what = text("the new ", name, " at cell ", at);
  require_finite<Real>(what, value);
  fail(what, " is ", value, "; it must ", requirement);
}

/// All that is compiled to write one accessor.
template <backend Backend, writable_accessor A>
struct writing {
  static void run(Backend backend, const A& target, const write_round& round);
};

template <backend Backend, writable_accessor A>
void writing<Backend, A>::run(Backend backend, const A& target, const write_round& round) {
  const bool uniform = round.covered.empty();
  stage_from_host(
      backend, std::as_bytes(round.values.first(uniform ? 0 : round.values.size())), [&](const void* array) {
        modification<A> proposed{target,
                                 round.kind,
                                 uniform ? nullptr : static_cast<const numbers_of<A>*>(array),
                                 round.covered,
                                 {}};
        if (uniform) std::copy_n(round.values.data(), A::value_type::size, proposed.uniform.elements);
        if (!round.checking) return for_each_cell(backend, round.cells, proposed);
        const auto refused =
            reduce(backend, round.cells, finding<numbers_of<A>>{}, find_refused<A>{proposed}, earlier{});
        if (refused)
          refuse_value<typename A::real_type>(target.name(), cell_at(target.stored(), refused.index),
                                              refused.value, target.requirement());
      });
}

/// Writes into the cells of an accessor that are `held`, and passes over the rest of a box.
template <backend Backend, writable_accessor A>
struct cell_writer {
  Backend backend;
  A target;
  box held;
  team ranks{};

  void operator()(const write_round& round) const { writing<Backend, A>::run(backend, target, round); }

  void one_value(change kind, const box& region, const numbers_of<A>& value) const {
    write_one_value(*this, ranks, kind, held, region, value.elements);
  }

  template <box_source<A::value_type::size> Source>
  void values(change kind, const box& region, const Source& source) const {
    write_values(*this, ranks, kind, held, region, A::value_type::size,
                 [&](const box& needed) { return values_for<A::value_type::size>(region, needed, source); });
  }
};

template <backend Backend, writable_view View>
cell_writer<Backend, accessor_t<View>> writer_of(Backend backend, const View& view) {
  return {backend, accessor_of(view), view.stored()};
}

template <writable_view View>
using input_of = values<components_of<View>>;

}  // namespace detail

// These operations run on `backend`, where the view's memory must be. They reach ghosts, and clip a box to the
// view. A value that is not finite, or that the quantity cannot take, is refused, and then nothing has changed.

template <backend Backend, writable_view View>
void set(Backend backend, const View& view, cell at, const detail::input_of<View>& value) {
  detail::require_inside(at, view.stored());
  detail::writer_of(backend, view).one_value(detail::change::set, detail::only(at), value);
}

template <backend Backend, writable_view View>
void add(Backend backend, const View& view, cell at, const detail::input_of<View>& value) {
  detail::require_inside(at, view.stored());
  detail::writer_of(backend, view).one_value(detail::change::add, detail::only(at), value);
}

/// `source` is a flat array over all of `region`, or a function of the cell's centre.
template <backend Backend, writable_view View, detail::box_source<detail::components_of<View>> Source>
void set(Backend backend, const View& view, const box& region, const Source& source) {
  detail::writer_of(backend, view).values(detail::change::set, region, source);
}

template <backend Backend, writable_view View, detail::box_source<detail::components_of<View>> Source>
void add(Backend backend, const View& view, const box& region, const Source& source) {
  detail::writer_of(backend, view).values(detail::change::add, region, source);
}

template <backend Backend, writable_view View>
void fill(Backend backend, const View& view, const box& region, const detail::input_of<View>& value) {
  detail::writer_of(backend, view).one_value(detail::change::set, region, value);
}

/// Sets every cell, ghosts included.
template <backend Backend, writable_view View>
void fill(Backend backend, const View& view, const detail::input_of<View>& value) {
  fill(backend, view, view.stored(), value);
}

/// Adds to every cell, ghosts included.
template <backend Backend, writable_view View>
void add(Backend backend, const View& view, const detail::input_of<View>& value) {
  detail::writer_of(backend, view).one_value(detail::change::add, view.stored(), value);
}

}  // namespace polylbm
