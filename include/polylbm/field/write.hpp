#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/values.hpp>
#include <polylbm/field/accessor.hpp>
#include <polylbm/field/flat_array.hpp>

#include <cstdint>
#include <limits>
#include <optional>
#include <span>

namespace polylbm {
namespace detail {

enum class change { set, add };

/// The first cell of a search, in flat order, and what was found there.
template <class Value>
struct finding {
  static constexpr std::int64_t nothing = std::numeric_limits<std::int64_t>::max();

  std::int64_t index = nothing;
  Value value{};

  POLYLBM_HOST_DEVICE explicit operator bool() const { return index != nothing; }
};

struct earlier {
  template <class Value>
  POLYLBM_HOST_DEVICE finding<Value> operator()(const finding<Value>& left, const finding<Value>& right) const {
    return right.index < left.index ? right : left;
  }
};

/// Sets or adds one value, or those of a flat array if there is one.
template <writable_accessor A>
struct modification {
  A target;
  change kind;
  flat_view<A::value_type::size> array;
  numbers_of<A> uniform;

  [[nodiscard]] POLYLBM_HOST_DEVICE numbers_of<A> outcome(cell at) const {
    const numbers_of<A> given = array.data ? load_vec<double, A::value_type::size>(array, at) : uniform;
    return kind == change::add ? given + numbers_of<A>(target.read(at)) : given;
  }

  POLYLBM_HOST_DEVICE void operator()(cell at) const { target.write(at, outcome(at)); }
};

template <writable_accessor A>
struct find_refused {
  modification<A> proposed;

  POLYLBM_HOST_DEVICE finding<numbers_of<A>> operator()(cell at) const {
    constexpr double largest = std::numeric_limits<typename A::real_type>::max();
    const numbers_of<A> value = proposed.outcome(at);
    bool fine = proposed.target.accepts(at, value);
    for (const double number : value.elements) fine = fine && -largest <= number && number <= largest;
    if (fine) return {};
    return {flat_index(proposed.target.stored(), at), value};
  }
};

template <backend Backend, writable_accessor A>
void require_accepted(Backend backend, const box& region, const modification<A>& proposed) {
  const auto refused = reduce(backend, region, finding<numbers_of<A>>{}, find_refused<A>{proposed}, earlier{});
  if (!refused) return;
  const std::string name =
      text(proposed.target.name(), " at cell ", cell_at(proposed.target.stored(), refused.index));
  require_finite<typename A::real_type>(text("the new ", name), refused.value);
  fail("the new ", name, " is ", refused.value, "; it must ", proposed.target.requirement());
}

/// Runs the checks that come before a write. A solver's ranks stand in its place, so that all refuse or none.
struct sole_judge {
  template <std::invocable Check>
  void agree(const Check& check) const {
    check();
  }
};

template <class Judge>
concept judge = requires(const Judge& given, void (*check)()) { given.agree(check); };

template <backend Backend, writable_accessor A, judge Judge = sole_judge>
void modify(Backend backend, const A& target, change kind, const box& region, const numbers_of<A>& value,
            const Judge& checks = {}) {
  require_ordered(region);
  const box held = intersection(region, target.stored());
  const modification<A> proposed{target, kind, {}, value};
  checks.agree([&] { require_accepted(backend, held, proposed); });
  for_each_cell(backend, held, proposed);
}

/// Checks all values before it writes any, so that a refusal changes nothing.
template <backend Backend, writable_accessor A, box_source<A::value_type::size> Source,
          judge Judge = sole_judge>
void modify_each(Backend backend, const A& target, change kind, const box& region, const Source& source,
                 const Judge& checks = {}) {
  constexpr int components = A::value_type::size;
  std::optional<box_values<components>> given;
  const auto pass = [&](bool checking) {
    for_each_slab<components>(backend, given->region(), [&](const slab<components>& part, auto& staging) {
      const box held = intersection(part.region, target.stored());
      if (held.empty()) return;
      const modification<A> proposed{target, kind, part.view, {}};
      staging.upload(part.part_of(given->span()));
      checking ? require_accepted(backend, held, proposed) : for_each_cell(backend, held, proposed);
    });
  };
  checks.agree([&] {
    require_ordered(region);
    given.emplace(region, intersection(region, target.stored()), source);
    pass(true);
  });
  pass(false);
}

template <writable_view View>
using input_of = values<components_of<View>>;

}  // namespace detail

// These operations run on `backend`, where the view's memory must be. They reach ghosts, and clip a box to the
// view. A value that is not finite, or that the quantity cannot take, is refused, and then nothing has changed.

template <backend Backend, writable_view View>
void set(Backend backend, const View& view, cell at, const detail::input_of<View>& value) {
  detail::require_inside(at, view.stored());
  detail::modify(backend, detail::accessor_of(view), detail::change::set, detail::only(at), value);
}

template <backend Backend, writable_view View>
void add(Backend backend, const View& view, cell at, const detail::input_of<View>& value) {
  detail::require_inside(at, view.stored());
  detail::modify(backend, detail::accessor_of(view), detail::change::add, detail::only(at), value);
}

/// `source` is a flat array over all of `region`, or a function of the cell's centre.
template <backend Backend, writable_view View, detail::box_source<detail::components_of<View>> Source>
void set(Backend backend, const View& view, const box& region, const Source& source) {
  detail::modify_each(backend, detail::accessor_of(view), detail::change::set, region, source);
}

template <backend Backend, writable_view View, detail::box_source<detail::components_of<View>> Source>
void add(Backend backend, const View& view, const box& region, const Source& source) {
  detail::modify_each(backend, detail::accessor_of(view), detail::change::add, region, source);
}

template <backend Backend, writable_view View>
void fill(Backend backend, const View& view, const box& region, const detail::input_of<View>& value) {
  detail::modify(backend, detail::accessor_of(view), detail::change::set, region, value);
}

/// Sets every cell, ghosts included.
template <backend Backend, writable_view View>
void fill(Backend backend, const View& view, const detail::input_of<View>& value) {
  fill(backend, view, view.stored(), value);
}

/// Adds to every cell, ghosts included.
template <backend Backend, writable_view View>
void add(Backend backend, const View& view, const detail::input_of<View>& value) {
  detail::modify(backend, detail::accessor_of(view), detail::change::add, view.stored(), value);
}

}  // namespace polylbm
