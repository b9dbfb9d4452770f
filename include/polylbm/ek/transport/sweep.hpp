#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/neighbourhood.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/select.hpp>
#include <polylbm/ek/species/amounts.hpp>
#include <polylbm/physics/ions/link_law.hpp>
#include <polylbm/physics/ions/link_noise.hpp>

#include <concepts>

// The fused transport sweep. Each cell computes all links that touch it, so no flux is stored. Both ends of a
// link evaluate the same expression, so what one loses the other gains.

namespace polylbm::detail {

/// What a cell reads around itself: these planes, and then one density for each species.
enum transport_input { potential_input = 0, velocity_input = 1, density_input = 4 };

template <real_or_pack Real, int Count>
struct transport_result {
  vec<Real, Count> change;
  vec<Real> force;
};

/// Moves `Count` species at once, which share the work on the potential and the velocity. The flow carries all
/// or none of them.
template <any_link_law Law, int Count, bool Noisy>
struct transport {
  using Real = law_real<Law>;
  using real_type = Real;
  using links_type = typename Law::links_type;
  static constexpr int count = Count;
  static constexpr int inputs = density_input + Count;
  static constexpr bool noisy = Noisy;
  static constexpr bool takes_packs = detail::takes_packs<typename Law::scheme_type>;
  static_assert(Count == 1 || !Noisy, "each species draws its own noise");

  Law law;
  mobility<Real> species[Count];
  link_noise noise;
  vec<const Real*, inputs> from;  ///< a null plane is zero
  amounts<Real> to[Count];
  vec<Real*> force;  ///< added to, where it is not null

  /// `read(input, step)` is a value at a neighbour, and `word(corner, j)` is word j of a cube's random block.
  template <real_or_pack Number, std::invocable<int, cell> Read, std::invocable<cell, int> Word>
  POLYLBM_HOST_DEVICE transport_result<Number, Count> balance(Read read, Word word) const {
    link_sums<Number> moved[Count];
    link_sums<Number> drifted[Count];
    unrolled<law_links<Law>>([&](int k) {
      const cell step = law_step<Law>(k);
      const auto number = [&](cell towards) {
        return Noisy ? link_noise::number<Number>(word(link_noise::corner_of(towards), k / 4), k) : Number{0};
      };
      unrolled<Count>([&](int s) {
        const auto behind = end_at<Number>(read, s, -step);
        const auto here = end_at<Number>(read, s, {});
        const auto ahead = end_at<Number>(read, s, step);
        const crossing<Number> in = cross(k, species[s], behind, here, number(-step), behind.density);
        const crossing<Number> out = cross(k, species[s], here, ahead, number(step), ahead.density);
        moved[s].add(step, 1, in.amount, out.amount);
        drifted[s].add(step, link_weight<links_type>(k), in.drift, out.drift);
      });
    });
    transport_result<Number, Count> result{};
    unrolled<Count>([&](int s) {
      const auto open = read(density_input + s, {}) != vacant<Real>;
      const vec<Number> push = species[s].push * drifted[s].vector();
      result.change[s] = keep_if(open, moved[s].gain.value);
      unrolled<3>([&](int a) { result.force[a] += keep_if(open, push[a]); });
    });
    return result;
  }

 private:
  template <real_or_pack Number>
  struct crossing {
    Number amount;
    Number drift;
  };

  template <real_or_pack Number, std::invocable<int, cell> Read>
  POLYLBM_HOST_DEVICE static link_end<Number> end_at(Read read, int s, cell step) {
    return {read(density_input + s, step), read(potential_input, step),
            generate<vec<Number>>([&](int a) { return read(velocity_input + a, step); })};
  }

  /// Nothing crosses if the neighbour is closed.
  template <real_or_pack Number>
  POLYLBM_HOST_DEVICE crossing<Number> cross(int k, const mobility<Real>& mover, const link_end<Number>& start,
                                             const link_end<Number>& end, Number number,
                                             Number neighbour_density) const {
    const Number drift = law.drift(k, mover, start, end);
    Number amount = (mover.diffusion * Law::weight(k)) * drift + Law::advection(k, start, end);
    if constexpr (Noisy) amount += Law::noise(k, mover, start, end, number);
    const auto open = neighbour_density != vacant<Real>;
    return {keep_if(open, amount), keep_if(open, drift)};
  }
};

template <class Sweep>
concept any_transport = native_real<typename Sweep::real_type> && requires { Sweep::inputs; };

template <any_transport Sweep>
struct transport_one_cell {
  using Real = typename Sweep::real_type;

  Sweep sweep;
  grid numbers;

  /// All loads come first: behind a store that might alias it, each would wait for memory in turn.
  template <std::invocable<int, cell> Read>
  POLYLBM_HOST_DEVICE void operator()(cell at, Read read) const {
    const int index = numbers.index(at);
    const auto owed = generate<vec<Real, Sweep::count>>([&](int s) { return sweep.to[s].owed(index); });
    const auto force = generate<vec<Real>>([&](int a) { return sweep.force[a] ? sweep.force[a][index] : 0; });
    random_words blocks[8]{};
    if constexpr (Sweep::noisy)
      unrolled<8>([&](int c) { blocks[c] = sweep.noise.block(at, {-(c % 2), -(c / 2 % 2), -(c / 4)}); });
    const auto result = sweep.template balance<Real>(
        read, [&](cell corner, int j) { return blocks[-corner.x - 2 * corner.y - 4 * corner.z][j]; });
    unrolled<Sweep::count>(
        [&](int s) { sweep.to[s].store(index, read(density_input + s, {}), owed[s] + result.change[s]); });
    unrolled<3>([&](int a) {
      if (sweep.force[a]) sweep.force[a][index] = force[a] + result.force[a];
    });
  }
};

/// A thread for each cell. The CPU has its own launcher, in `tiles.hpp`.
template <backend Backend, any_transport Sweep>
void launch_transport(Backend backend, const grid& numbers, const Sweep& sweep) {
  sweep_tiles(backend, numbers, sweep.from, transport_one_cell<Sweep>{sweep, numbers});
}

}  // namespace polylbm::detail
