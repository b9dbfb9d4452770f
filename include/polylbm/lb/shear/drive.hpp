#pragma once

#include <optional>
#include <polylbm/backend/backend.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/lb/checks/resolution.hpp>
#include <polylbm/physics/fluid/shear.hpp>
#include <polylbm/lb/shear/pass.hpp>
#include <polylbm/lb/shear/rows.hpp>
#include <polylbm/backend/timeline.hpp>
#include <polylbm/grid/domain.hpp>

#include <concepts>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <utility>

namespace polylbm::detail {

using shear_function = std::function<shear_state(double)>;

/// The shear of a fluid: its protocol, and its two passes.
template <in_flight_view View, backend Backend>
class lees_edwards {
  using S = stencil_of<View>;
  using Real = real_of<View>;

 public:
  lees_edwards(Backend backend, domain parts) : backend_(backend), parts_(std::move(parts)) {}

  [[nodiscard]] bool active() const { return rows_.has_value(); }
  [[nodiscard]] bool is_across(const shear_plane& plane) const { return active() && plane == view_.plane; }
  [[nodiscard]] std::size_t bytes() const { return rows_ ? rows_->bytes() : 0; }
  [[nodiscard]] shear_state state(std::uint64_t step) const { return view_.schedule.at(step); }
  [[nodiscard]] const shear_view& planned() const { return view_; }
  /// Empty unless the protocol is the user's.
  [[nodiscard]] const shear_function& function() const { return function_; }

  /// The host evaluates the protocol once, unless a graph must be able to.
  [[nodiscard]] shear_view view(const step_clock& clock) const {
    return clock.now != nullptr ? view_ : shear_view{view_.plane, {.start = state(clock.fixed)}};
  }

  /// No wall may have a cell in the two rows at the plane. `has_wall(box)` looks for one.
  template <std::predicate<box> HasWall>
  void require_clear(const shear_plane& plane, const HasWall& has_wall) const {
    const int height = parts_.whole().size()[plane.normal];
    for (const int row : {0, height - 1}) {
      if (has_wall(sheet_of(parts_.whole(), plane.normal, row))) {
        fail("a wall touches the shear plane at ", "xyz"[plane.normal], " = ", row,
             "; walls must stay within rows 1 to ", height - 2);
      }
    }
  }

  template <std::predicate<box> HasWall>
  void require_clear(const HasWall& has_wall) const {
    if (active()) require_clear(view_.plane, has_wall);
  }

  template <shear_protocol Protocol>
  void set(const shear_plane& plane, Protocol protocol, std::uint64_t step, double least_speed) {
    shear_schedule schedule =
        parts_.ranks().agreed([&] { return plan(protocol, is_across(plane) ? state(step).offset : 0); });
    require_shared(schedule);
    if (!std::invocable<Protocol&, double>) require_resolved(schedule, least_speed);
    schedule.first_step = step;
    shear_function function;
    if constexpr (std::invocable<Protocol&, double>) function = std::move(protocol);
    follow({plane, schedule}, std::move(function), step);
  }

  /// The shipped protocols start at their fastest. A function may start slowly, and is not asked.
  static void require_resolved(const shear_schedule& schedule, double least_speed) {
    require_at_least("the shear's speed", std::abs(schedule.at(schedule.first_step).velocity), least_speed);
  }

  /// The schedule may have started before `step`.
  void follow(const shear_view& given, shear_function function, std::uint64_t step) {
    require_state(given.schedule.at(step));
    if (!is_across(given.plane))
      rows_ = parts_.ranks().agreed([&] { return rows(backend_, parts_, given.plane); });
    view_ = given;
    function_ = std::move(function);
    gather_ = &lees_edwards::run<gather_plane>;
    scatter_ = &lees_edwards::run<scatter_plane>;
  }

  void stop() { *this = lees_edwards(backend_, parts_); }

  /// Asks the user's function about the coming step, before anything has changed.
  void prepare(timeline<Backend>& time) {
    if (!function_) return;
    if (time.capturing()) {
      fail<std::logic_error>(
          "a shear function runs on the host, so a graph cannot replay it; use steady_shear or "
          "oscillating_shear");
    }
    const auto since_start = static_cast<double>(time.steps() + 1 - view_.schedule.first_step);
    const shear_state next = parts_.ranks().agreed([&] { return function_(since_start); });
    require_shared({.start = next});
    require_state(next);
    view_.schedule.start = next;
  }

  void gather(const lattice_view<View>& lattice) {
    if (active()) (this->*gather_)(lattice, false);
  }

  void scatter(const lattice_view<View>& lattice) {
    if (!active()) return;
    if (rows_->is_moved()) rows_->fetch(shear_of(lattice).offset);
    (this->*scatter_)(lattice, true);
  }

 private:
  using rows = shear_rows<Real, most_crossing<S>, Backend>;
  using pass = void (lees_edwards::*)(const lattice_view<View>&, bool);

  /// With the normal known at compile time, so are the directions that cross.
  template <template <in_flight_view, int> class Pass, int Normal = 0>
  void run(const lattice_view<View>& lattice, bool entering) {
    if constexpr (Normal + 1 < dimensions<S>) {
      if (view_.plane.normal != Normal) return run<Pass, Normal + 1>(lattice, entering);
    }
    const auto& scratch = entering ? rows_->entering() : rows_->leaving();
    sweep_cells(backend_, rows_->leaving().cells(),
                Pass<View, Normal>{{lattice, scratch.cells(), unchecked<true>(scratch),
                                    parts_.whole().size()[view_.plane.flow], rows_->is_moved()}});
  }

  void require_shared(const shear_schedule& given) const {
    parts_.ranks().require_same("shear of offset ", given.start.offset, ", velocity ", given.start.velocity,
                                ", drift ", given.drift, ", amplitude ", given.amplitude, ", period ",
                                given.period);
  }

  static void require_state(const shear_state& given) {
    require_finite("the shear's offset", given.offset);
    require_finite<Real>("the shear's velocity", given.velocity);
  }

  static shear_schedule plan(const shear_state& held, double /*offset*/) { return {.start = held}; }

  static shear_schedule plan(const steady_shear& steady, double offset) {
    require_state({0, steady.velocity});
    return {.start = {steady.offset.value_or(offset), steady.velocity}, .drift = steady.velocity};
  }

  static shear_schedule plan(const oscillating_shear& wave, double offset) {
    require_finite("the shear's amplitude", wave.amplitude);
    require_positive("the shear's period", wave.period);
    return {.start = {wave.offset.value_or(offset), 0}, .amplitude = wave.amplitude, .period = wave.period};
  }

  template <std::invocable<double> Function>
  static shear_schedule plan(Function& function, double /*offset*/) {
    return {.start = function(0.0)};
  }

  Backend backend_;
  domain parts_;
  shear_view view_;
  shear_function function_;
  std::optional<rows> rows_;
  pass gather_ = nullptr;  // pointers, so that only a program that shears compiles the passes
  pass scatter_ = nullptr;
};

}  // namespace polylbm::detail
