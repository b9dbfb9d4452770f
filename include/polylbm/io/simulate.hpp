#pragma once

#include <polylbm/coupling/bodies/suspension.hpp>
#include <polylbm/coupling/ions.hpp>
#include <polylbm/ek/basic_electrolyte.hpp>
#include <polylbm/ek/poisson/conjugate_gradients.hpp>
#include <polylbm/grid/team.hpp>
#include <polylbm/grid/warning_log.hpp>
#include <polylbm/io/plan.hpp>
#include <polylbm/io/progress.hpp>
#include <polylbm/lb/basic_fluid.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace polylbm {
namespace detail {

/// Notes SIGTERM while it lives, and then gives the signal back to its earlier handler.
class termination_watch {
 public:
  termination_watch() {
    struct sigaction noting {};
    noting.sa_handler = [](int /*signal*/) { asked_ = true; };
    noting.sa_flags = SA_RESTART;
    asked_ = false;
    sigaction(SIGTERM, &noting, &earlier_);
  }
  termination_watch(const termination_watch&) = delete;
  termination_watch& operator=(const termination_watch&) = delete;
  ~termination_watch() {
    sigaction(SIGTERM, &earlier_, nullptr);
    asked_ = false;
  }

  static bool asked() { return asked_; }

 private:
  static inline std::atomic<bool> asked_ = false;
  struct sigaction earlier_ {};
};

/// The solvers, as the loop sees them.
struct stepper {
  team ranks;
  std::int64_t cells;
  std::function<std::uint64_t()> steps;
  std::function<void(std::int64_t)> step;
  std::function<void()> check;
  std::function<void()> wait;
  std::function<std::vector<std::string>()> settings;
  std::function<void()> remove_flicker = [] {};
};

template <on_demand = void>
class simulation {
 public:
  simulation(stepper solver, const plan& given) : solver_(std::move(solver)), plan_(given) {
    solver_.ranks.require_same("simulate ", label_of(given));
    require_sound(given);
    if (!given.checkpoint) return;
    given.checkpoint.require_writable();
    watch_.emplace();
    if (given.resume) resume();
  }

  outcome run() {
    progress_line progress(
        solver_.ranks.rank() == 0 ? plan_.progress : nullptr,
        {solver_.steps(), static_cast<std::uint64_t>(plan_.last_step), solver_.cells, plan_.until.has_value()});
    if (resumed_) progress.say(text("resumed at step ", now()));
    if (resumed_) saved_ = now();
    if (!resumed_ && now() == 0) attend(progress);
    for (std::int64_t next_poll = now() + 1; now() < plan_.last_step && result_ == outcome::finished;) {
      advance(std::min(next_poll, next_due()) - now());
      attend(progress);
      if (now() >= next_poll) next_poll = now() + poll(progress);
      if (watch_ && solver_.ranks.any(termination_watch::asked())) result_ = outcome::interrupted;
    }
    check_and_save();
    if (solver_.ranks.any(watch_ && termination_watch::asked())) result_ = outcome::interrupted;
    progress.finish(result_ == outcome::interrupted ? "saved and stopped by SIGTERM"
                    : result_ == outcome::steady    ? "steady"
                    : plan_.until                   ? "not yet steady"
                                                    : "finished",
                    now(), seconds());
    return result_;
  }

 private:
  void resume() {
    const std::vector<std::string> given = solver_.settings();
    resumed_ = plan_.checkpoint.resume();
    const std::vector<std::string> loaded = solver_.settings();
    std::string changes;
    for (std::size_t k = 0; k < std::min(given.size(), loaded.size()); ++k) {
      if (given[k] != loaded[k])
        changes += text(changes.empty() ? "" : "; ", loaded[k], " instead of ", given[k]);
    }
    if (changes.empty()) return;
    warn(solver_.ranks, {"the resumed run goes on with the checkpoint's options: ", changes,
                         ". To change them, load() and then call the setters, or start a new file"});
  }

  [[nodiscard]] std::int64_t now() const { return static_cast<std::int64_t>(solver_.steps()); }
  [[nodiscard]] bool is_due(std::int64_t every) const { return now() % every == 0; }

  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

  [[nodiscard]] std::int64_t next_due() const {
    std::int64_t ahead = plan_.last_step - now();
    for (const std::int64_t every : intervals_) ahead = std::min(ahead, every - now() % every);
    return now() + ahead;
  }

  /// Ions that have blown up stop the Poisson solver first, but `check` can say where.
  void advance(std::int64_t count) const {
    try {
      solver_.step(count);
    } catch (const unsolved_potential&) {
      solver_.check();
      throw;
    }
  }

  void attend(progress_line& progress) {
    if (is_due(plan_.check_every)) solver_.check();
    for (const task& each : plan_.tasks) {
      if (!is_due(each.every)) continue;
      if (each.every > 1) progress.clear();
      each.action();
    }
    if (plan_.until && is_due(plan_.until->every)) watch(*plan_.until);
    if (plan_.save_every && is_due(*plan_.save_every) && now() > 0) check_and_save();
  }

  void watch(const steady_state& goal) {
    solver_.remove_flicker();  // or samples an even number of steps apart would look steady
    const double value = goal.value();
    if (solver_.ranks.any(!std::isfinite(value))) solver_.check();
    const double allowed = goal.tolerance * std::max(std::abs(value), goal.scale);
    calm_intervals_ = std::abs(value - std::exchange(watched_, value)) <= allowed ? calm_intervals_ + 1 : 0;
    if (!solver_.ranks.any(calm_intervals_ < 2)) result_ = outcome::steady;
  }

  void check_and_save() {
    solver_.check();
    if (plan_.checkpoint && std::exchange(saved_, now()) != now()) plan_.checkpoint.save();
  }

  /// Looks up from the work, and returns the steps until the next time: about a quarter of a second's worth.
  std::int64_t poll(progress_line& progress) {
    solver_.wait();
    const double time = seconds();
    const double interval = solver_.ranks.combine(time - std::exchange(polled_, time), std::ranges::max);
    progress.update(now(), time);
    return stride_ = std::llround(std::clamp(0.25 / interval, 0.5, 2.0) * static_cast<double>(stride_));
  }

  stepper solver_;
  const plan& plan_;
  std::vector<std::int64_t> intervals_ = intervals_of(plan_);
  std::optional<termination_watch> watch_;
  bool resumed_ = false;
  outcome result_ = outcome::finished;
  std::int64_t saved_ = -1;
  double watched_ = std::numeric_limits<double>::quiet_NaN();
  int calm_intervals_ = 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double polled_ = 0;
  std::int64_t stride_ = 1;
};

template <on_demand Use = void>
outcome follow_plan(stepper solver, const plan& given) {
  return simulation<Use>(std::move(solver), given).run();
}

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
               [&solver] { return settings_of(solver); }};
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
  return fluid;
}

}  // namespace detail

/// Steps a fluid or an electrolyte by a plan, and says how it ended. A run that has blown up throws from
/// `check()`, which also comes before every checkpoint. Collective.
template <detail::solver Solver>
outcome simulate(Solver& solver, const plan& given) {
  return detail::follow_plan(detail::stepper_of(solver), given);
}

/// A fluid with its bodies. Their steady state is awaited without removing flicker.
template <detail::fluid_solver Fluid>
outcome simulate(Fluid& fluid, suspension& bodies, const plan& given) {
  detail::stepper both = detail::with_bodies(detail::stepper_of(fluid), bodies_in(fluid, bodies));
  both.step = [&](std::int64_t count) { step(fluid, bodies, count); };
  return detail::follow_plan(std::move(both), given);
}

/// Both together, by the fluid's step count.
template <detail::fluid_solver Fluid, detail::ion_solver Ions>
outcome simulate(Fluid& fluid, Ions& ions, const plan& given) {
  detail::stepper both = detail::with_ions(detail::stepper_of(fluid), ions);
  both.step = [&](std::int64_t count) { step(fluid, ions, count); };
  return detail::follow_plan(std::move(both), given);
}

template <detail::fluid_solver Fluid, detail::ion_solver Ions>
outcome simulate(Fluid& fluid, suspension& bodies, Ions& ions, const plan& given) {
  detail::stepper all =
      detail::with_ions(detail::with_bodies(detail::stepper_of(fluid), bodies_in(fluid, bodies)), ions);
  all.step = [&](std::int64_t count) { step(fluid, bodies, ions, count); };
  return detail::follow_plan(std::move(all), given);
}

}  // namespace polylbm
