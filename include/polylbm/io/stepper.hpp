#pragma once

#include <polylbm/coupling/bodies/suspension.hpp>
#include <polylbm/coupling/ions.hpp>
#include <polylbm/ek/basic_electrolyte.hpp>
#include <polylbm/grid/team.hpp>
#include <polylbm/lb/basic_fluid.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace polylbm::detail {

/// Solvers that step together, as a time loop sees them. It refers to them.
struct stepper {
  team ranks;
  std::int64_t cells;
  std::function<std::uint64_t()> steps;
  std::function<void(std::int64_t)> step;
  std::function<void()> check;
  std::function<void()> wait;
  std::function<std::vector<std::string>()> settings;
  std::vector<const std::string*> last_files;  ///< empty for a solver that was never saved or loaded
  std::function<void()> remove_flicker = [] {};
};

/// The options that a checkpoint brings with it.
template <fluid_solver Fluid>
std::vector<std::string> settings_of(const Fluid& fluid) {
  return listed_options(core_of(fluid).options(), usual_digits);
}

template <ion_solver Ions>
std::vector<std::string> settings_of(const Ions& ions) {
  std::vector<std::string> all = listed_options(core_of(ions).options(), usual_digits);
  for (int id = 1; id <= core_of(ions).count_species(); ++id)
    all.push_back(text(label_of_species(core_of(ions).options_of({id}))));
  return all;
}

template <solver Solver>
stepper stepper_of(Solver& solver) {
  stepper made{core_of(solver).parts().ranks(),
               solver.bounds().volume(),
               [&solver] { return solver.steps(); },
               [&solver](std::int64_t count) { solver.step(count); },
               [&solver] { solver.check(); },
               [&solver] { core_of(solver).wait_for_backend(); },
               [&solver] { return settings_of(solver); },
               {&last_file_of(solver)}};
  if constexpr (fluid_solver<Solver>) made.remove_flicker = [&solver] { solver.remove_flicker(); };
  return made;
}

template <on_demand = void>
void add_settings(stepper& solvers, const std::function<std::vector<std::string>()>& more) {
  solvers.settings = [before = solvers.settings, more] {
    std::vector<std::string> all = before();
    for (const std::string& each : more()) all.push_back(each);
    return all;
  };
}

template <on_demand = void>
stepper with_bodies(stepper fluid, const std::shared_ptr<suspension_interface>& bodies) {
  fluid.remove_flicker = [] {};
  add_settings(fluid, [bodies] { return listed_options(bodies->options()); });
  return fluid;
}

template <ion_solver Ions>
stepper with_ions(stepper fluid, Ions& ions) {
  fluid.check = [before = fluid.check, &ions] {
    before();
    ions.check();
  };
  add_settings(fluid, [&ions] { return settings_of(ions); });
  fluid.last_files.push_back(&last_file_of(ions));
  return fluid;
}

template <fluid_solver Fluid>
stepper stepper_of(Fluid& fluid, suspension& bodies) {
  stepper both = with_bodies(stepper_of(fluid), bodies_in(fluid, bodies));
  both.step = [&](std::int64_t count) { step(fluid, bodies, count); };
  return both;
}

template <fluid_solver Fluid, ion_solver Ions>
stepper stepper_of(Fluid& fluid, Ions& ions) {
  stepper both = with_ions(stepper_of(fluid), ions);
  both.step = [&](std::int64_t count) { step(fluid, ions, count); };
  return both;
}

template <fluid_solver Fluid, ion_solver Ions>
stepper stepper_of(Fluid& fluid, suspension& bodies, Ions& ions) {
  stepper all = with_ions(stepper_of(fluid, bodies), ions);
  all.step = [&](std::int64_t count) { step(fluid, bodies, ions, count); };
  return all;
}

}  // namespace polylbm::detail
