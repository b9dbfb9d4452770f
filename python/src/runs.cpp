#include "module.hpp"

#include <polylbm/io/simulate.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

namespace polylbm::python {
namespace {

using detail::stepper;

/// Runs Python's signal handlers and then `report`. If either raises on one rank, all ranks stop.
void look_up(const stepper& solvers, nb::handle report) {
  std::optional<nb::python_error> raised;
  try {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    report(solvers.steps());
  } catch (const nb::python_error& error) {
    raised.emplace(error);
  }
  if (!solvers.ranks.any(raised.has_value())) return;
  if (raised) throw nb::python_error(*raised);
  PyErr_SetString(PyExc_KeyboardInterrupt, "another rank was interrupted");
  throw nb::python_error();
}

/// Steps without the GIL, in stretches that grow to a tenth of a second. An interruption leaves a whole step.
void advance(const stepper& solvers, std::int64_t count, nb::handle report) {
  constexpr double longest_stretch = 0.1;
  solvers.ranks.require_same("step ", count);
  for (std::int64_t stride = 1;;) {
    if (count <= stride) {
      const nb::gil_scoped_release unlocked;
      return solvers.step(count);
    }
    const auto start = std::chrono::steady_clock::now();
    {
      const nb::gil_scoped_release unlocked;
      solvers.step(stride);
      solvers.wait();
    }
    count -= stride;
    const std::chrono::duration<double> own = std::chrono::steady_clock::now() - start;
    const double seconds = solvers.ranks.combine(own.count(), std::ranges::max);
    stride = std::llround(std::clamp(longest_stretch / seconds, 0.5, 64.0) * static_cast<double>(stride));
    look_up(solvers, report);
  }
}

/// The package's `Checkpoint`, which also converts the arrays that it keeps.
struct python_checkpoint {
  nb::handle state;

  void save() const { state.attr("save")(); }
  void load() const { state.attr("load")(); }
  void require_writable() const { state.attr("require_writable")(); }
  [[nodiscard]] bool exists() const { return nb::cast<bool>(state.attr("exists")()); }
  [[nodiscard]] bool is_current() const { return nb::cast<bool>(state.attr("is_current")()); }
};

using steadiness = std::tuple<std::function<double()>, double, std::int64_t, double>;

int follow(const stepper& solvers, std::int64_t last_step, const std::optional<steadiness>& until,
           const std::vector<std::pair<std::int64_t, std::function<void()>>>& tasks, nb::handle checkpoint,
           std::optional<std::int64_t> save_every, bool resume, std::int64_t check_every, nb::handle report) {
  python_checkpoint state{checkpoint};
  plan given{.last_step = last_step,
             .save_every = save_every,
             .resume = resume,
             .check_every = check_every,
             .progress = nullptr};
  if (until) given.until = std::apply([](const auto&... members) { return steady_state{members...}; }, *until);
  for (const auto& [every, action] : tasks) given.tasks.push_back({every, action});
  if (!checkpoint.is_none()) given.checkpoint = state;

  // The plan's own stretches last a quarter of a second.
  stepper unlocking = solvers;
  unlocking.step = [&](std::int64_t count) {
    look_up(solvers, report);
    const nb::gil_scoped_release unlocked;
    solvers.step(count);
  };
  unlocking.wait = [&] {
    const nb::gil_scoped_release unlocked;
    solvers.wait();
  };
  return static_cast<int>(detail::follow_plan(unlocking, given));
}

}  // namespace

void bind_runs(nb::module_& module) {
  using detail::stepper_of;
  using ions = any_electrolyte;
  nb::class_<stepper>(module, "Stepper")
      .def_static("of", [](any_fluid& fluid) { return stepper_of(fluid); })
      .def_static("of", [](ions& alone) { return stepper_of(alone); })
      .def_static("of", [](any_fluid& fluid, suspension& bodies) { return stepper_of(fluid, bodies); })
      .def_static("of", [](any_fluid& fluid, ions& solutes) { return stepper_of(fluid, solutes); })
      .def_static("of", [](any_fluid& fluid, suspension& bodies,
                           ions& solutes) { return stepper_of(fluid, bodies, solutes); })
      .def("advance", advance)
      .def("follow", follow, nb::arg("last_step"), nb::arg("until").none(), nb::arg("tasks"),
           nb::arg("checkpoint").none(), nb::arg("save_every").none(), nb::arg("resume"),
           nb::arg("check_every"), nb::arg("report"));
}

}  // namespace polylbm::python
