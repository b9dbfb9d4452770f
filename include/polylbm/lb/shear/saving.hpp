#pragma once

#include <polylbm/field/state/fields.hpp>
#include <polylbm/grid/shear_plane.hpp>
#include <polylbm/physics/fluid/shear.hpp>

#include <cstdint>

namespace polylbm::detail {

inline void for_each_shear_value(shear_schedule& schedule, function_ref<void(const char*, double&)> visit) {
  visit("fluid/shear/offset", schedule.start.offset);
  visit("fluid/shear/velocity", schedule.start.velocity);
  visit("fluid/shear/drift", schedule.drift);
  visit("fluid/shear/amplitude", schedule.amplitude);
  visit("fluid/shear/period", schedule.period);
}

inline void describe_shear(state_writer& out, shear_view shear, bool by_function) {
  out.put("fluid/shear/flow_axis", shear.plane.flow);
  out.put("fluid/shear/normal_axis", shear.plane.normal);
  out.put("fluid/shear/first_step", shear.schedule.first_step);
  out.put("fluid/shear/by_function", as_flag(by_function));
  for_each_shear_value(shear.schedule, [&](const char* name, double value) { out.put(name, value); });
}

inline bool holds_shear(const state_reader& in) { return in.has("fluid/shear/by_function"); }

inline bool holds_shear_function(const state_reader& in) {
  return holds_shear(in) && in.flag("fluid/shear/by_function");
}

template <stencil S>
shear_view read_shear(const state_reader& in) {
  shear_view found{checked_plane<S>({static_cast<axis>(in.value<int>("fluid/shear/flow_axis")),
                                     static_cast<axis>(in.value<int>("fluid/shear/normal_axis"))}),
                   {in.value<std::uint64_t>("fluid/shear/first_step")}};
  for_each_shear_value(found.schedule,
                       [&](const char* name, double& value) { value = in.value<double>(name); });
  return found;
}

}  // namespace polylbm::detail
