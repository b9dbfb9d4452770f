#pragma once

#include <polylbm/core/errors.hpp>
#include <polylbm/core/on_demand.hpp>
#include <polylbm/io/file.hpp>

#include <concepts>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace polylbm {

/// Runs whenever the step count is a multiple of `every`, 0 included.
struct task {
  std::int64_t every = 0;
  std::function<void()> action{};
};

/// A run is steady once `value` has changed by at most `tolerance` times itself, in two intervals in a row.
struct steady_state {
  std::function<double()> value{};
  double tolerance = 1e-6;
  std::int64_t every = 100;
  double scale = 0;  ///< a smaller value counts as this large, so that one that settles at 0 is steady too
};

/// A `checkpoint`, or a type of one's own that wraps one. That should pass on `is_current()` too.
template <class T>
concept restorable = requires(T& state) {
  state.save();
  state.load();
  state.require_writable();
  { state.exists() } -> std::convertible_to<bool>;
};

namespace detail {

/// Refers to a checkpoint, so that the loop needs no HDF5.
struct any_checkpoint {
  any_checkpoint() = default;

  template <restorable State>
  any_checkpoint(State& state)
      : save([&state] { state.save(); }),
        resume([&state] {
          if constexpr (requires { state.is_current(); }) {
            if (state.is_current()) return false;
          }
          return state.exists() && (state.load(), true);
        }),
        require_writable([&state] { state.require_writable(); }) {}

  explicit operator bool() const { return static_cast<bool>(save); }

  std::function<void()> save;
  std::function<bool()> resume;  ///< returns whether it has loaded
  std::function<void()> require_writable;
};

}  // namespace detail

/// What `simulate` does.
struct plan {
  std::int64_t last_step = 0;  ///< the solver's step count at which it ends, however often it was resumed
  std::optional<steady_state> until{};
  std::vector<task> tasks{};
  detail::any_checkpoint checkpoint{};  ///< saved at the end, and on SIGTERM
  std::optional<std::int64_t> save_every{};
  bool resume = false;  ///< from the checkpoint, if it exists and the solver is not there already
  std::int64_t check_every = 1000;
  std::FILE* progress = stderr;  ///< or null
};

enum class outcome { finished, steady, interrupted };

namespace detail {

/// Of the tasks, the checks, the test for a steady state and the checkpoints.
template <on_demand = void>
std::vector<std::int64_t> intervals_of(const plan& given) {
  std::vector<std::int64_t> all{given.check_every};
  for (const task& each : given.tasks) all.push_back(each.every);
  if (given.until) all.push_back(given.until->every);
  if (given.save_every) all.push_back(*given.save_every);
  return all;
}

template <on_demand = void>
void require_sound(const plan& given) {
  if (given.last_step < 1) fail("the plan's last_step is ", given.last_step, "; it must be 1 or greater");
  for (const std::int64_t every : intervals_of(given)) {
    if (every < 1) fail("an interval of the plan is ", every, " steps; it must be 1 or greater");
  }
  for (const task& each : given.tasks) {
    if (!each.action) fail("a task of the plan has no action");
  }
  if (given.until && !given.until->value) fail("the plan's steady state has no value to watch");
  if (given.until) require_non_negative("the steady state's tolerance", given.until->tolerance);
  if (given.until) require_non_negative("the steady state's scale", given.until->scale);
  if ((given.resume || given.save_every) && !given.checkpoint)
    fail("the plan has no checkpoint to save or to resume from");
}

template <on_demand = void>
std::string label_of(const plan& given) {
  std::string label = text("to step ", given.last_step, given.checkpoint ? ", saved" : "",
                           given.resume ? ", resumed" : "", ", intervals");
  for (const std::int64_t every : intervals_of(given)) label += text(' ', every);
  return label;
}

}  // namespace detail

}  // namespace polylbm
