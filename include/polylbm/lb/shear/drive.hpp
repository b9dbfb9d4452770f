#pragma once

#include <polylbm/backend/timeline.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/grid/shear_plane.hpp>
#include <polylbm/grid/team.hpp>
#include <polylbm/lb/checks/precision_limits.hpp>
#include <polylbm/physics/fluid/shear.hpp>

#include <cmath>
#include <concepts>
#include <cstdint>
#include <functional>
#include <utility>
#include <variant>

namespace polylbm::detail {

using shear_function = std::function<shear_state(double)>;
using any_shear_protocol = std::variant<shear_state, steady_shear, oscillating_shear, shear_function>;

/// No wall may have a cell in the two rows at the plane. `has_wall(box)` looks for one.
POLYLBM_OUT_OF_LINE inline void require_clear_plane(const box& whole, const shear_plane& plane,
                                                    function_ref<bool(const box&)> has_wall) {
  const int height = whole.size()[plane.normal];
  for (const int row : {0, height - 1}) {
    if (has_wall(sheet_of(whole, plane.normal, row))) {
      fail("a wall touches the shear plane at ", "xyz"[plane.normal], " = ", row,
           "; walls must stay within rows 1 to ", height - 2);
    }
  }
}

/// The shipped protocols start at their fastest. A function may start slowly, and is not asked.
inline void require_resolved(const shear_schedule& schedule, double least_speed) {
  require_at_least("the shear's speed", std::abs(schedule.at(schedule.first_step).velocity), least_speed);
}

/// How a fluid's offset and velocity go with time. A default one rests.
template <std::floating_point Real>
class shear_drive {
 public:
  shear_drive() = default;

  /// Follows a schedule, which may have started before `step`. Only the user's protocol has a function.
  shear_drive(const shear_view& planned, shear_function function, std::uint64_t step)
      : view_(planned), function_(std::move(function)) {
    require_state(state(step));
  }

  /// Starts a protocol at this step. `offset` stands in for one that it leaves out. Collective.
  static shear_drive start(const team& ranks, const shear_plane& plane, any_shear_protocol protocol,
                           double offset, std::uint64_t step, double least_speed) {
    shear_schedule schedule = ranks.agreed(
        [&] { return std::visit([&](const auto& each) { return plan(each, offset); }, protocol); });
    require_shared(ranks, schedule);
    shear_function* const function = std::get_if<shear_function>(&protocol);
    if (function == nullptr) require_resolved(schedule, least_speed);
    schedule.first_step = step;
    return {{plane, schedule}, function != nullptr ? std::move(*function) : nullptr, step};
  }

  [[nodiscard]] shear_state state(std::uint64_t step) const { return view_.schedule.at(step); }
  [[nodiscard]] const shear_view& planned() const { return view_; }
  [[nodiscard]] const shear_function& function() const { return function_; }

  /// The host evaluates the protocol once, unless a graph must be able to.
  [[nodiscard]] shear_view view(const step_clock& clock) const {
    return clock.now != nullptr ? view_ : shear_view{view_.plane, {.start = state(clock.fixed)}};
  }

  /// Asks the user's function for the values of a step. Collective.
  void ask_function(const team& ranks, std::uint64_t step) {
    const auto since_start = static_cast<double>(step - view_.schedule.first_step);
    const shear_state next = ranks.agreed([&] { return function_(since_start); });
    require_shared(ranks, {.start = next});
    require_state(next);
    view_.schedule.start = next;
  }

 private:
  static void require_shared(const team& ranks, const shear_schedule& given) {
    ranks.require_same("shear of offset ", given.start.offset, ", velocity ", given.start.velocity, ", drift ",
                       given.drift, ", amplitude ", given.amplitude, ", period ", given.period);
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

  static shear_schedule plan(const shear_function& function, double /*offset*/) {
    return {.start = function(0.0)};
  }

  shear_view view_;
  shear_function function_;
};

}  // namespace polylbm::detail
