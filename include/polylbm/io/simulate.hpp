#pragma once

#include <polylbm/ek/poisson/conjugate_gradients.hpp>
#include <polylbm/grid/warning_log.hpp>
#include <polylbm/io/plan.hpp>
#include <polylbm/io/progress.hpp>
#include <polylbm/io/stepper.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstdint>
#include <limits>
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
    if (resumed_) warn_of_missing_solver();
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

  /// A save or a load leaves its mark on the solvers that the checkpoint keeps.
  void warn_of_missing_solver() {
    const auto& marks = solver_.last_files;
    if (marks.front()->empty() == marks.back()->empty() || std::exchange(has_warned_, true)) return;
    warn(solver_.ranks, {"the checkpoint does not keep the ", marks.front()->empty() ? "fluid" : "electrolyte",
                         ", so a resumed run starts it afresh. Give the checkpoint both solvers"});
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
    if (!plan_.checkpoint || std::exchange(saved_, now()) == now()) return;
    plan_.checkpoint.save();
    warn_of_missing_solver();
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
  bool has_warned_ = false;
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
  return detail::follow_plan(detail::stepper_of(fluid, bodies), given);
}

/// Both together, by the fluid's step count.
template <detail::fluid_solver Fluid, detail::ion_solver Ions>
outcome simulate(Fluid& fluid, Ions& ions, const plan& given) {
  return detail::follow_plan(detail::stepper_of(fluid, ions), given);
}

template <detail::fluid_solver Fluid, detail::ion_solver Ions>
outcome simulate(Fluid& fluid, suspension& bodies, Ions& ions, const plan& given) {
  return detail::follow_plan(detail::stepper_of(fluid, bodies, ions), given);
}

}  // namespace polylbm
