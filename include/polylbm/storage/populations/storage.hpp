#pragma once

#include <polylbm/core/precision.hpp>
#include <polylbm/field/planar_array.hpp>
#include <polylbm/storage/populations/halo.hpp>
#include <polylbm/storage/populations/line_sweep.hpp>
#include <polylbm/storage/populations/line_walk.hpp>
#include <polylbm/storage/populations/slots.hpp>
#include <polylbm/storage/populations/streaming.hpp>
#include <polylbm/storage/populations/thread_sweep.hpp>
#include <polylbm/storage/step.hpp>
#include <polylbm/storage/view.hpp>

#include <functional>
#include <string_view>
#include <variant>

namespace polylbm {

namespace detail {

/// A collision's kernel behind one indirect call. The GPU makes that call for each launch.
template <slot_layout Slots, backend Backend>
class population_kernel {
  using input = sweep_input<real_of<Slots>>;

 public:
  template <kernel_value Collision, noise_source<real_of<Slots>> Noise>
  population_kernel(const Collision& collision, const Noise& noise)
      : launch_([=](Backend backend, const Slots& slots, const box& region, const input& given) {
          const cell_update<Slots, Collision> update{collision, given.shared};
          std::visit(
              [&](const auto& force) {
                collide_cells(backend, slots, region, update, force, noise, given.clock, given.resting_walls);
              },
              given.force);
        }) {}

  void operator()(Backend backend, const Slots& slots, const box& region, const input& given) const {
    launch_(backend, slots, region, given);
  }

 private:
  std::function<void(Backend, const Slots&, const box&, const input&)> launch_;
};

/// The CPU makes it for each run of cells, so that the walk along the lines is compiled once for all
/// collisions.
template <slot_layout Slots>
class population_kernel<Slots, cpu> {
  using Real = real_of<Slots>;

 public:
  template <kernel_value Collision, noise_source<Real> Noise>
  population_kernel(const Collision& collision, const Noise& noise)
      : collide_([=](const run<Slots>& next, const run_forces<Real>& forces, const conditions<Real>& shared) {
          collide_run(next, forces, cell_update<Slots, Collision>{collision, shared}, noise);
        }) {}

  void operator()(cpu /*backend*/, const Slots& slots, const box& region,
                  const sweep_input<Real>& given) const {
    conditions<Real> shared = given.shared;
    shared.step = given.clock.step();
    const auto collide = [&](const run<Slots>& next, const run_forces<Real>& forces) {
      collide_(next, forces, shared);
    };
    std::visit([&](const auto& force) { collide_lines(slots, region, force, collide); }, given.force);
  }

 private:
  std::function<void(const run<Slots>&, const run_forces<Real>&, const conditions<Real>&)> collide_;
};

/// Owns the populations of a fluid: one value for each cell and direction.
template <stencil S, precision P, backend Backend>
class population_storage {
  using slots = streaming_slots<S, P>;

 public:
  using view_type = population_values<slots>;
  using kernel_type = population_kernel<slots, Backend>;
  using halo_type = population_halo<S, P, Backend>;

  /// Whether its sweep can bounce the links into resting walls.
  static constexpr bool reflects = !std::same_as<Backend, cpu> && sizeof(storage_t<P>) > 2;

  population_storage(Backend backend, const box_part& part, bool /*compact*/)
      : backend_(backend), array_(backend, indexable(part)) {}

  /// The cells after an even or an odd number of steps, read as deviations from a reference density.
  [[nodiscard]] view_type view(bool odd, double reference_density) const {
    return {slots_at(odd), reference_density};
  }

  /// The links of all cells are in memory anyway.
  void hold(const claimed_cells& /*cells*/) {}
  void hold_moving(function_ref<void()> /*claim*/, fault_record /*faults*/) {}

  /// What a cell has sent stays in memory until the next sweep, so the passes read after this one.
  void step(const kernel_type& collide, const sweep_input<compute_t<P>>& input, const step_phases& phases) {
    const slots before = slots_at(input.clock.odd());
    for (const box& part : phases.order.rim) collide(backend_, before, part, input);
    if (!phases.order.rim.empty()) phases.after_rim();
    collide(backend_, before, phases.order.interior, input);
    phases.after_sweep();
    phases.read();
    phases.write();
  }

 private:
  [[nodiscard]] slots slots_at(bool odd) const {
    const auto& array = array_.view();
    slots result{{}, array.cells(), array.stored(), array.strides().y, array.strides().z};
    for_each_direction<S>([&](int i) { result.planes[i] = plane_of(array, odd ? opposite_of<S>(i) : i); });
    return result;
  }

  static const box_part& indexable(const box_part& part) {
    if (sizeof(plane_index<P>) == 4) require_short_offsets(part.stored.size(), "in a 16-bit precision");
    return part;
  }

  Backend backend_;
  planar_array<storage_t<P>, directions<S>, Backend> array_;
};

}  // namespace detail

/// Keeps each cell's populations, and streams them in place. It takes any collision.
struct store_populations {
  static constexpr std::string_view name = "populations";

  template <stencil S, precision P, backend Backend>
  using type = detail::population_storage<S, P, Backend>;
};

}  // namespace polylbm
