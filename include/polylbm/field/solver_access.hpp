#pragma once

// What the operations on a solver's quantities do, for those that are known at compile time and at run time.

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/field/blocks.hpp>
#include <polylbm/field/profile.hpp>
#include <polylbm/field/quantity.hpp>
#include <polylbm/field/read.hpp>
#include <polylbm/field/write.hpp>
#include <polylbm/grid/domain.hpp>

#include <concepts>
#include <optional>
#include <span>
#include <utility>

namespace polylbm::detail {

/// Sums over a box of this rank's cells. Its second argument says whether to leave out those that do not count.
using own_total = function_ref<void(const box&, bool, double*)>;

POLYLBM_OUT_OF_LINE inline void read_cell(const domain& parts, text_part quantity, cell at, own_total total,
                                          std::span<double> value) {
  parts.ranks().require_same("get ", quantity, " at ", at);
  require_inside(at, parts.whole());
  total(intersection(only(at), parts.own()), false, value.data());
  parts.ranks().combine_sums(value);
}

POLYLBM_OUT_OF_LINE inline void sum_box(const domain& parts, text_part quantity, const box& region,
                                        own_total total, std::span<double> sum) {
  parts.ranks().require_same("sum ", quantity, " in ", region);
  require_inside(region, parts.whole());
  total(intersection(region, parts.own()), true, sum.data());
  parts.ranks().combine_sums(sum);
}

/// Gives every rank the whole of a flat array, from the cells that each has.
POLYLBM_OUT_OF_LINE inline Eigen::VectorXd read_box(const domain& parts, text_part quantity, const box& region,
                                                    function_ref<cell_source()> source) {
  parts.ranks().require_same("get ", quantity, " in ", region);
  require_inside(region, parts.whole());
  const cell_source values = source();
  Eigen::VectorXd flat;
  parts.ranks().agree([&] { flat = read_flat(values, parts.own(), region); });
  parts.ranks().add_up(std::span(flat.data(), flat.size()));
  return flat;
}

inline Eigen::VectorXd read_own_box(const domain& parts, const box& region,
                                    function_ref<cell_source()> source) {
  require_inside(region, parts.own());
  return read_flat(source(), region, region);
}

template <on_demand = void>
Eigen::MatrixXd profile_of(const domain& parts, text_part quantity, int components, axis direction,
                           line_tallies lines) {
  parts.ranks().require_same("profile of ", quantity, " along ", static_cast<int>(direction));
  return plane_means(parts.ranks(), parts.whole(), parts.own(), components, direction, lines);
}

/// `place` is a cell or a box, and may differ between the ranks.
template <plain_data Place>
POLYLBM_OUT_OF_LINE void begin_write(const domain& parts, text_part quantity, const Place& place) {
  parts.ranks().require_same("a write of ", quantity);
  parts.ranks().agree([&] { require_inside(place, parts.whole()); });
}

struct source_form {
  std::optional<number_type> type = type_of<double>;  ///< or empty for the solver's own precision
  double unit = 1;
  bool local = false;  ///< whether this rank asks by itself
};

/// The part of each operation that depends on the quantity. The core has `reader(q)`, `local_reader(q)` and
/// `writer(q)`, which return accessors. `Binding::bind(core, q)` completes a quantity that depends on a policy
/// which the core does not know.
template <class Core, std::default_initializable Binding, quantity_of<typename Core::site> Q>
struct quantity_kernels {
  using backend_type = typename Core::backend_type;
  using view = decltype(std::declval<Core&>().reader(Binding::bind(std::declval<Core&>(), std::declval<Q>())));
  using read = reading<backend_type, view>;
  static constexpr int components = view::value_type::size;

  Core& core;
  Q which;

  void operator()(const box& region, bool counted_only, double* sum) const {
    read::total(core.backend(), core.reader(Binding::bind(core, which)), region, counted_only, sum);
  }

  void operator()(const box& face, int along, std::span<double> host) const {
    read::lines(core.backend(), core.reader(Binding::bind(core, which)), face, along, host);
  }

  /// It covers this rank's cells, until the solver is next changed.
  [[nodiscard]] cell_source source(const source_form& form) const {
    const auto bound = Binding::bind(core, which);
    const number_type type = form.type.value_or(type_of<typename view::real_type>);
    return read::source(core.backend(), form.local ? core.local_reader(bound) : core.reader(bound), type,
                        form.unit);
  }

  [[nodiscard]] auto writer() const
    requires writable_quantity_of<Q, typename Core::site>
  {
    return cell_writer<backend_type, view>{core.backend(), core.writer(which), core.parts().own(),
                                           core.parts().ranks()};
  }
};

}  // namespace polylbm::detail
