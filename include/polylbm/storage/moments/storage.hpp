#pragma once

#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/precision.hpp>
#include <polylbm/storage/moments/cell_update.hpp>
#include <polylbm/storage/moments/column_sweep.hpp>
#include <polylbm/storage/moments/grids.hpp>
#include <polylbm/storage/moments/halo.hpp>
#include <polylbm/storage/moments/held_cells.hpp>
#include <polylbm/storage/moments/row_sweep.hpp>
#include <polylbm/storage/moments/view.hpp>
#include <polylbm/storage/step.hpp>

#include <concepts>
#include <string_view>
#include <type_traits>
#include <variant>

namespace polylbm {

namespace detail {

template <std::floating_point Real>
struct consume_force {
  consumed_force<Real> source;

  template <cell_or_pack Cells>
  POLYLBM_HOST_DEVICE void operator()(const Cells& at) const {
    source.record(at, source.own(at));
  }
};

/// A sweep collides the cells of a rim twice, so their queue is emptied before it.
template <backend Backend, std::floating_point Real>
void consume_forces(Backend backend, const box& cells, const consumed_force<Real>& source) {
  for_each_cell(backend, cells, consume_force<Real>{source});
}

template <std::floating_point Real>
POLYLBM_COMPILED_ONCE void consume_line(const cell_line line, const consume_force<Real> consume) {
  for_each_pack<Real>(line, [&](int /*k*/, const auto& some) { consume(some); });
}

template <std::floating_point Real>
void consume_forces(cpu /*backend*/, const box& cells, const consumed_force<Real>& source) {
  line_batches(cells).for_each([&](const cell_line& line) { consume_line<Real>(line, {source}); });
}

/// Owns the moments of a fluid, in one grid or in two that take turns. Two `compact` ones overlap.
template <stencil S, precision P, backend Backend, std::movable Sweep>
class moment_storage {
  using Real = compute_t<P>;

 public:
  using view_type = moment_view<S, P>;
  using kernel_type = typename Sweep::kernel;
  using halo_type = moment_halo<S, P, Backend>;

  static constexpr bool reflects = false;

  moment_storage(Backend backend, const box_part& part, bool compact)
      : backend_(backend), part_(part), grids_(backend, part, layout_for(compact)), sweep_(backend, part) {}

  [[nodiscard]] view_type view(bool odd, double reference_density) const {
    return {grids_.planes(odd), part_.own, part_.stored, held_.view(), reference_density};
  }

  void hold(const claimed_cells& cells) { held_ = {backend_, part_.own, cells}; }
  void hold_moving(function_ref<void()> claim, fault_record faults) { held_.renew_moving(claim, faults); }

  /// The sweep takes all cells at once, so the halos travel after it.
  void step(const kernel_type& collide, const sweep_input<Real>& input, const step_phases& phases) {
    sweep_.prepare();
    const bool odd = input.clock.odd();
    moment_step<S, P> work{view(odd, 0), grids_.planes(!odd), input.shared, input.clock, {}, {}};
    work.body_force = std::visit([](const auto& force) { return force.everywhere; }, input.force);
    if (const auto* const source = std::get_if<consumed_force<Real>>(&input.force)) {
      if (!source->is_recorded) consume_forces(backend_, work.before.inner, *source);
      work.own_force = source->applied;
    }
    if constexpr (Sweep::in_place) {
      sweep_.run(collide, work);
    } else {
      grids_.for_each_slab(odd, [&](const layer_slab& slab) { sweep_.run(collide, work, slab); });
    }
    phases.after_rim();
    phases.after_sweep();
    phases.read();
    phases.write();
    for_each_index(backend_, held_.room(),
                   settle_held<S, P>{held_.view(), held_.list(), work.after, input.clock});
  }

 private:
  static grid_layout layout_for(bool compact) {
    if (Sweep::in_place) return grid_layout::single;
    return compact ? grid_layout::overlapping : grid_layout::apart;
  }

  Backend backend_;
  box_part part_;
  moment_grids<S, P, Backend> grids_;
  Sweep sweep_;
  held_cells<S, Real, Backend> held_;
};

}  // namespace detail

/// Keeps only each cell's density, momentum and stress, which moves half the bytes of `store_populations`. It
/// takes `regularized`, `ghost_free<C>`, and `thermal` of either.
struct store_moments {
  static constexpr std::string_view name = "moments";

  template <stencil S, precision P, backend Backend>
  using type = detail::moment_storage<S, P, Backend,
                                      std::conditional_t<std::same_as<Backend, cpu>, detail::row_sweep<S, P>,
                                                         detail::column_sweep<S, P, Backend>>>;
};

}  // namespace polylbm
