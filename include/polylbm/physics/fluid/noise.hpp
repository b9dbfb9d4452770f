#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/cell_line.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/philox.hpp>
#include <polylbm/physics/collision/thermal.hpp>
#include <polylbm/stencil/modes.hpp>

#include <cmath>
#include <concepts>
#include <cstdint>

namespace polylbm::detail {

/// Calls `put(k, number)` for each of a cell's `count` random numbers of unit variance. It has no side effects.
template <class Source, class Real>
concept noise_source = requires(const Source& source, void (*put)(int, Real)) {
  { Source::count } -> std::convertible_to<int>;
  source(cell{}, std::uint64_t{}, put);
};

/// A cell's numbers depend on the seed, the global cell and the step, and on nothing else.
template <std::floating_point Real, int Count, channel First = fluid_channel>
struct drawn_noise {
  static constexpr int count = Count;
  static constexpr int calls = (Count + draws_per_call - 1) / draws_per_call;

  std::uint64_t seed;

  template <cell_or_pack Cells>
  [[nodiscard]] POLYLBM_HOST_DEVICE auto block(const Cells& at, std::uint64_t step, int call) const {
    const auto index = generate<vec<each_of<Cells, std::uint32_t>>>([&](int a) { return at[a]; });
    return philox(counter_of(step, First + call, index), seed);
  }

  template <std::invocable<int, Real> Put>
  POLYLBM_HOST_DEVICE void operator()(cell at, std::uint64_t step, Put put) const {
    unrolled<calls>([&](int call) {
      const random_words words = block(at, step, call);
      unrolled<draws_per_call>([&](int k) {
        if (call * draws_per_call + k < Count)
          put(call * draws_per_call + k, unit_noise<Real>(words[k / 2], k));
      });
    });
  }
};

/// All of a cell's random numbers. The last entry is spare, since a source may draw none.
template <std::floating_point Real, noise_source<Real> Noise>
POLYLBM_HOST_DEVICE vec<Real, Noise::count + 1> all_numbers(const Noise& source, cell at, std::uint64_t step) {
  vec<Real, Noise::count + 1> numbers{};
  source(at, step, [&](int k, Real number) { numbers[k] = number; });
  return numbers;
}

/// What a cell has beyond its equilibrium at the temperature kT: each population has the variance 3 w_i ρ kT,
/// and no two are correlated.
template <stencil S>
POLYLBM_HOST_DEVICE distribution<S, double> resting_noise(double density, double kT, std::uint64_t seed,
                                                          std::uint64_t step, cell at) {
  const auto numbers = all_numbers<double>(drawn_noise<double, directions<S>, refill_channel>{seed}, at, step);
  const double scale = std::sqrt(3 * density * kT);
  return generate<distribution<S, double>>(
      [&](int i) { return scale * std::sqrt(weight_of<S>(i)) * numbers[i]; });
}

template <stencil S, std::floating_point Real, kernel_value Collision>
using noise_for = drawn_noise<Real, is_thermal<Collision> ? relaxing_modes<S> : 0>;

}  // namespace polylbm::detail
