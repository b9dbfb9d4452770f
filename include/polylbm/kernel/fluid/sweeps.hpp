#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/values.hpp>
#include <polylbm/kernel/fluid/lattice.hpp>
#include <polylbm/kernel/fluid/populations.hpp>
#include <polylbm/kernel/sweep.hpp>
#include <polylbm/lb/fluid_cell.hpp>

#include <concepts>

namespace polylbm {
namespace detail {

/// `Inner` is for rows along which no neighbour wraps and the x stride is 1, so that they vectorise.
template <stencil S, native_real Real, bool Inner>
struct pull_populations {
  plain_view<S, Real, Inner> from;
  plain_view<S, Real, Inner> to;

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    to.store(at, generate<distribution<S, Real>>([&](int i) {
               const cell c = velocity_of<S>(i);
               return Inner
                          ? from.slots.slot(neighbour(from.stored(), at, {0, -c.y, -c.z}) - cell{c.x, 0, 0}, i)
                          : from.slots.received(at, i);
             }));
  }
};

template <kernel::caller_populations P>
struct launch_stream {
  template <bool Inner>
  using pull = pull_populations<typename P::stencil_type, typename P::real_type, Inner>;

  P from;
  P to;

  template <backend Backend>
  void operator()(Backend backend, const box& region) const {
    const pull<false> anywhere{plain(from), plain(to)};
    const box inner = intersection(region, grown(from.view.stored(), {-1, 0, 0}));
    if (inner.empty() || from.view.strides().x != 1 || to.view.strides().x != 1) {
      return for_each_cell(backend, region, anywhere);
    }
    for_each_cell(backend, {region.lower, {inner.lower.x, region.upper.y, region.upper.z}}, anywhere);
    sweep_cells(backend, inner, pull<true>{plain<true>(from), plain<true>(to)});
    for_each_cell(backend, {{inner.upper.x, region.lower.y, region.lower.z}, region.upper}, anywhere);
  }
};

template <population_view View>
struct store_velocity {
  lattice_view<View> lattice;

  POLYLBM_HOST_DEVICE void operator()(cell at) const { fluid_cell<View>(lattice, at).refresh_velocity(); }
};

/// An argument that is one value for all cells, or a view.
template <std::floating_point Real, int Components>
struct value_or_view : cell_values<Real, Components> {
  template <class... Numbers>
    requires std::constructible_from<values<Components>, Numbers...>
  value_or_view(const Numbers&... numbers) : cell_values<Real, Components>{values<Components>(numbers...)} {}

  template <class T>
    requires std::same_as<const T, const Real>
  value_or_view(const field_view<T, Components>& given) : cell_values<Real, Components>{{}, given} {}
};

}  // namespace detail

namespace kernel {

/// Pulls f_i(x) ← f_i(x − c_i) from one array into another. Fill the ghosts of `from` first; an axis without
/// ghosts is periodic.
template <caller_populations P>
[[nodiscard]] auto stream(const P& from, const P& to) {
  auto target = detail::plain(to);
  if (detail::plain(from).slots.values.data == target.slots.values.data) {
    detail::fail("stream was given one array twice; it needs a source and a different target");
  }
  if (from.reference_density != to.reference_density) {
    detail::fail("the source's reference_density is ", from.reference_density, "; it must be the target's, ",
                 to.reference_density);
  }
  detail::require_cover("source", from.view, target.slots.inner, target.slots.outer);
  return sweep(target.cells(), target.stored(), detail::launch_stream<P>{from, to});
}

/// Writes the equilibrium that reads as this density and velocity under the lattice's force. Each is one value,
/// or a view; the velocity may be the lattice's own.
template <caller_populations P, detail::kernel_value Collision>
[[nodiscard]] auto equilibrate(const lattice<P, Collision>& given,
                               const detail::value_or_view<typename P::real_type, 1>& flow_density,
                               const detail::value_or_view<typename P::real_type, 3>& flow_velocity) {
  using Real = typename P::real_type;
  const auto cells = detail::view_lattice(given);
  box stored = cells.populations.stored();
  if (!flow_density.view) detail::require_positive<Real>("density", flow_density.uniform[0]);
  detail::require_vector<Real>("velocity", flow_velocity.uniform, dimensions<typename P::stencil_type>);
  detail::require_cover("density", flow_density.view, cells.populations.cells(), stored);
  detail::require_cover("velocity", flow_velocity.view, cells.populations.cells(), stored);
  using body = detail::start_flow<decltype(cells.populations)>;
  return detail::cell_sweep(cells.populations.cells(), stored, body{cells, flow_density, flow_velocity});
}

/// Computes the lattice's `velocity` view from its populations and force, as after streaming.
template <caller_populations P, detail::kernel_value Collision>
[[nodiscard]] auto update_velocity(const lattice<P, Collision>& given) {
  if (!given.velocity) detail::fail("the lattice's velocity is empty; update_velocity needs that view");
  const auto cells = detail::view_lattice(given);
  using body = detail::store_velocity<decltype(cells.populations)>;
  return detail::cell_sweep(cells.populations.cells(), cells.populations.stored(), body{cells});
}

}  // namespace kernel
}  // namespace polylbm
