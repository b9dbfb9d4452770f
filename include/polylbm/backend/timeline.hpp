#pragma once

#include <polylbm/backend/atomics.hpp>
#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/buffer.hpp>
#include <polylbm/backend/cpu/memory.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/errors.hpp>

#include <array>
#include <cstdint>
#include <stdexcept>

namespace polylbm::detail {

/// What a kernel can find wrong.
enum class fault : atomic_word {
  odd_replay = 1,
  position,
  friction,
  force,
  charge,
  id,
  body_value,
  body_speed,
  crowding
};

/// The first fault since the host last looked, in a word that is 0 while there is none.
struct fault_record {
  atomic_word* code = nullptr;

  /// `culprit` is a particle's index or a body's id.
  POLYLBM_HOST_DEVICE static atomic_word code_of(fault cause, atomic_word culprit) {
    return ~(culprit << 8U | static_cast<atomic_word>(cause));
  }

  POLYLBM_HOST_DEVICE void report(fault cause, atomic_word culprit = 0) const {
    atomic_raise(*code, code_of(cause, culprit));
  }
  POLYLBM_HOST_DEVICE explicit operator bool() const { return *code != 0; }
};

[[noreturn]] inline void throw_fault(atomic_word code) {
  const atomic_word culprit = ~code >> 8U;
  constexpr const char* skipped = "; that call for particles, and any since, did nothing";
  switch (static_cast<fault>(~code & 0xFFU)) {
    case fault::position:
      fail("the position of particle ", culprit, " is out of range; it must be finite, within ±1e15 cells",
           skipped);
    case fault::friction:
      fail("the friction of particle ", culprit, " is out of range; it must be finite, and 0 or greater",
           skipped);
    case fault::force:
      fail("the force on particle ", culprit, " is not finite; check its velocity, and the fluid's there",
           skipped);
    case fault::charge:
      fail("the charge of particle ", culprit, " is not finite", skipped);
    case fault::id:
      fail("the id of particle ", culprit, " is negative; it must be 0 or greater", skipped);
    case fault::body_value:
      fail("the value for body ", culprit,
           " is out of range; it must be finite, lie in the stencil's plane, and ",
           "not make the body too fast. That call did nothing");
    case fault::body_speed:
      fail<std::runtime_error>("body ", culprit,
                               " has become too fast for the lattice, and has spoilt the flow; ",
                               "start again with lower forces");
    case fault::crowding:
      fail<std::runtime_error>("the bodies overlap so far that their contacts or links are too many to hold; ",
                               "this run is lost");
    default:
      fail<std::runtime_error>(
          "a graph was replayed an odd number of steps after its capture; the fluid is lost");
  }
}

/// The number of steps so far: a value, or on the GPU a counter in its memory, which a replayed graph advances.
/// The counter has a slot for each parity, so that a sweep can write the next while it reads this one.
struct step_clock {
  std::uint64_t fixed = 0;
  const atomic_word* now = nullptr;
  atomic_word* next = nullptr;
  fault_record faults{};

  [[nodiscard]] POLYLBM_HOST_DEVICE std::uint64_t step() const { return now != nullptr ? *now : fixed; }

  [[nodiscard]] bool odd() const { return now != nullptr ? now > next : fixed % 2 == 1; }

  /// One thread of each sweep calls this.
  POLYLBM_HOST_DEVICE void tick() const {
    if (now == nullptr) return;
    if (*next > *now) faults.report(fault::odd_replay);
    *next = *now + 1;
  }
};

/// Advances the step counter, for a solver that has no single sweep to do so.
struct tick_clock {
  step_clock clock;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t /*index*/) const { clock.tick(); }
};

/// Counts a solver's steps, also those that a CUDA graph captures and replays, and brings faults to the host.
///
/// The storage has a parity, which a graph freezes, so it must hold an even number of steps. The capture stays
/// forked after an odd number: ending it there fails, and the host then takes the odd step back.
template <backend Backend>
class timeline {
 public:
  /// A solver that is `split` waits for its neighbours on the host, so no graph can replay it.
  timeline(Backend backend, bool split, std::uint64_t steps = 0)
      : backend_(backend),
        shared_(backend, std::array<atomic_word, 3>{steps, steps, 0}),
        split_(split),
        count_(steps) {}

  [[nodiscard]] bool odd() const { return counted() % 2 == 1; }
  [[nodiscard]] bool was_captured() const { return capture_ != 0; }

  [[nodiscard]] step_clock clock() const {
    if (!replayable<Backend> || split_) return {.fixed = counted(), .faults = faults()};
    return {0, shared_.data() + (odd() ? 1 : 0), shared_.data() + (odd() ? 0 : 1), faults()};
  }

  /// Waits only if a graph may have run.
  [[nodiscard]] std::uint64_t steps() const { return was_captured() ? shared_.read(odd() ? 1 : 0) : count_; }

  /// Notes a capture that is under way, and returns whether one is.
  bool capturing() {
    count_ = counted();
    const std::uint64_t current = capture_id(backend_);
    if (current != 0 && split_) fail<std::logic_error>("a CUDA graph cannot capture a solver on several ranks");
    if (current != capture_) half_a_pair_ = false;
    if (current != 0) capture_ = current;
    return current != 0;
  }

  void count_step() {
    if (capturing()) {
      half_a_pair_ = !half_a_pair_;
      half_a_pair_ ? fork_.open(backend_) : fork_.join(backend_);
    }
    ++count_;
  }

  void require_no_capture() {
    if (capturing())
      fail<std::logic_error>(
          "a graph cannot replay a change of the fluid's set-up; make it before the capture");
  }

  /// From now on, calls that wait also look for a fault.
  void expect_faults() { watched_ = true; }

  POLYLBM_OUT_OF_LINE void throw_any_fault() const {
    if (!watched_ && !was_captured()) return;
    const atomic_word code = shared_.read(fault_slot);
    if (code == 0) return;
    const atomic_word none = 0;
    copy(backend_, shared_.data() + fault_slot, &none, sizeof none);
    throw_fault(code);
  }

 private:
  static constexpr int fault_slot = 2;

  [[nodiscard]] fault_record faults() const { return {shared_.data() + fault_slot}; }

  /// Right in its parity, and in its value until a step is captured.
  [[nodiscard]] std::uint64_t counted() const {
    return count_ - (half_a_pair_ && capture_id(backend_) != capture_ ? 1 : 0);
  }

  Backend backend_;
  buffer<atomic_word, Backend> shared_;  ///< the two counters, then the fault
  bool split_;
  capture_fork<Backend> fork_;
  std::uint64_t count_;
  std::uint64_t capture_ = 0;  ///< the id of the latest capture
  bool half_a_pair_ = false;
  bool watched_ = false;
};

}  // namespace polylbm::detail
