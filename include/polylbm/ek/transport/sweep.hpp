#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/neighbourhood.hpp>
#include <polylbm/backend/timeline.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/select.hpp>
#include <polylbm/ek/species/amounts.hpp>
#include <polylbm/grid/shear_window.hpp>
#include <polylbm/physics/ions/cell_links.hpp>
#include <polylbm/physics/ions/link_noise.hpp>

#include <concepts>

// The fused transport sweep. Each cell computes all links that touch it, so no flux is stored. A shear plane is
// closed to it.

namespace polylbm::detail {

/// Where the friction goes. Null planes are passed over.
template <native_real Real>
struct friction_planes {
  /// The first three are the fluid's. The others take what it does not get beside a body, which is the body's.
  vec<Real*, 6> planes{};
  bool are_empty = false;  ///< whether they may be written without being read
};

/// One sweep's species: a pair without noise, or one alone. The flow carries all or none of them.
template <native_real Real>
struct transport_batch {
  int count = 0;
  bool is_fitted = false;
  mobility<Real> species[2]{};
  link_noise noise{};  ///< without its step
  step_clock clock{};
  sheared_box shear{};
  vec<const Real*, density_input + 2> from{};  ///< a null plane is zero
  amounts<Real> to[2]{};
  friction_planes<Real> force{};

  [[nodiscard]] POLYLBM_HOST_DEVICE link_noise present_noise() const {
    return {noise.key, clock.step(), noise.periodic};
  }
};

template <real_or_pack Real, int Count, int Forces>
struct transport_result {
  vec<Real, Count> change;
  vec<Real, Forces> force;
};

/// Moves `Count` species at once, which share the work on the potential and the velocity.
template <any_link_law Law, int Count, bool Fitted>
struct transport : transport_batch<law_real<Law>> {
  using Real = law_real<Law>;
  using real_type = Real;
  using Links = typename Law::links_type;
  static constexpr int species_count = Count;
  static constexpr int inputs = density_input + Count + (Fitted ? 1 : 0);
  static constexpr int forces = Fitted ? 6 : 3;
  static constexpr int reach = Law::reach;
  static constexpr bool takes_packs = detail::takes_packs<typename Law::scheme_type>;
  static_assert(Count == 1 || !Fitted, "each species has its own closed cells, and so its own passages");

  Law law;

  [[nodiscard]] POLYLBM_HOST_DEVICE bool is_noisy() const { return Count == 1 && this->species[0].is_noisy; }

  /// `read(input, step)` is a value at a neighbour. `draw()` gives a function whose value at (corner, j) is
  /// word j of a cube's random block.
  template <real_or_pack Number, std::invocable<int, cell> Read, std::invocable Draw>
  POLYLBM_HOST_DEVICE transport_result<Number, Count, forces> balance(Read read, Draw draw) const {
    const auto around = [&](int s) { return links_of<Fitted>(law, this->species[s], read, density_input + s); };
    const auto is_open = [&](int s) { return read(density_input + s, {}) != vacant<Real>; };
    transport_result<Number, Count, forces> result{};
    const auto first = around(0);
    const auto last = around(Count - 1);
    const auto add_gain = [&]<int Sides>(auto flux) {
      link_sums<Number> sums[Count];
      unrolled<Sides>([&](int k) {
        unrolled<Count>([&](int s) {
          const auto& own = s == 0 ? first : last;
          sums[s].gain.add(1, flux(own, link_side{k, false}) - flux(own, link_side{k, true}));
        });
      });
      unrolled<Count>([&](int s) { result.change[s] += sums[s].gain.value; });
    };

    link_sums<Number> drifted[Count];
    unrolled<links<Links>>([&](int k) {
      unrolled<Count>([&](int s) {
        const auto& own = s == 0 ? first : last;
        drifted[s].add(link_of<Links>(k), link_weight<Links>(k), own.drift({k, false}), own.drift({k, true}));
      });
    });
    unrolled<Count>([&](int s) {
      const vec<Number> push = this->species[s].push * drifted[s].vector();
      result.change[s] = this->species[s].diffusion * drifted[s].gain.value;
      unrolled<3>([&](int a) { result.force[a] += keep_if(is_open(s), push[a]); });
    });
    if (this->from[velocity_input] != nullptr) {
      constexpr int carrying = reach == 1 ? links<Links> : 3;
      add_gain.template operator()<carrying>(
          [&](const auto& own, link_side link) { return own.carried(link, is_noisy()); });
    }
    if (is_noisy()) {
      const auto word = draw();
      add_gain.template operator()<links<Links>>([&](const auto& own, link_side link) {
        return own.noise(link, link_noise::number<Number>(
                                   word(link_noise::corner_of(own.towards(link)), link.k / 4), link.k));
      });
    }
    if constexpr (Fitted) {
      add_gain.template operator()<3>([&](const auto& own, link_side link) { return own.displaced(link); });
      const auto whole = links_of<false>(law, this->species[0], read);
      const vec<Number> push = this->species[0].push * sum_sides<Links, true>([&](link_side link) {
                                                         return whole.drift(link);
                                                       }).vector();
      unrolled<3>([&](int a) { result.force[3 + a] = keep_if(is_open(0), push[a]) - result.force[a]; });
    }
    unrolled<Count>([&](int s) { result.change[s] = keep_if(is_open(s), result.change[s]); });
    return result;
  }
};

template <class Sweep>
concept any_transport = native_real<typename Sweep::real_type> && requires { Sweep::inputs; };

template <any_transport Sweep>
struct transport_one_cell {
  using Real = typename Sweep::real_type;

  Sweep sweep;
  grid numbers;

  /// A tile holds `vacant` in the cells that lie beyond a shear plane.
  [[nodiscard]] POLYLBM_HOST_DEVICE bool hides(cell unwrapped) const {
    return sweep.shear.is_beyond(unwrapped);
  }
  static constexpr int first_hidden = density_input;

  /// All loads come first: behind a store that might alias it, each would wait for memory in turn.
  template <std::invocable<int, cell> Read>
  POLYLBM_HOST_DEVICE void operator()(cell at, Read read_near) const {
    const int index = numbers.index(at);
    const auto owed = generate<vec<Real, Sweep::species_count>>([&](int s) { return sweep.to[s].owed(index); });
    const auto& target = sweep.force.planes;
    const auto force = generate<vec<Real, Sweep::forces>>(
        [&](int a) { return target[a] && !sweep.force.are_empty ? target[a][index] : 0; });
    const auto far = far_values(at);
    const auto read = [&](int input, cell step) {
      const int face = (step.x != 0 ? 0 : step.y != 0 ? 2 : 4) + (step.x + step.y + step.z > 0 ? 1 : 0);
      return axes_crossed(step) > 3 ? far[input - density_input][face] : read_near(input, step);
    };
    const auto result = sweep.template balance<Real>(read, [&] {
      const link_noise noise = sweep.present_noise();
      vec<random_words, 8> blocks;
      unrolled<8>([&](int c) { blocks[c] = noise.block(at, {-(c % 2), -(c / 2 % 2), -(c / 4)}); });
      return [blocks](cell corner, int j) { return blocks[-corner.x - 2 * corner.y - 4 * corner.z][j]; };
    });
    unrolled<Sweep::species_count>(
        [&](int s) { sweep.to[s].store(index, read(density_input + s, {}), owed[s] + result.change[s]); });
    unrolled<Sweep::forces>([&](int a) {
      if (target[a]) target[a][index] = force[a] + result.force[a];
    });
  }

 private:
  /// The cells two away along each axis come through the cache, since a wider tile would not fit in double.
  [[nodiscard]] POLYLBM_HOST_DEVICE vec<vec<Real, 6>, 2> far_values(cell at) const {
    vec<vec<Real, 6>, 2> values{};
    unrolled<Sweep::reach == 1 ? 0 : 6>([&](int face) {
      const cell step = replaced({}, face / 2, face % 2 == 0 ? -1 : 1);
      const int index = numbers.index(neighbour(numbers.stored(), neighbour(numbers.stored(), at, step), step));
      unrolled<Sweep::inputs - density_input>([&](int k) {
        values[k][face] = hides(at + step + step) ? vacant<Real> : sweep.from[density_input + k][index];
      });
    });
    return values;
  }
};

/// A thread for each cell. The CPU has its own launcher, in `tiles.hpp`.
template <backend Backend, any_transport Sweep>
void launch_transport(Backend backend, const grid& numbers, const box& cells, const Sweep& sweep) {
  sweep_tiles(
      backend, numbers, cells,
      generate<vec<const typename Sweep::real_type*, Sweep::inputs>>([&](int k) { return sweep.from[k]; }),
      transport_one_cell<Sweep>{sweep, numbers});
}

}  // namespace polylbm::detail
