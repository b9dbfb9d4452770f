#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/march.hpp>
#include <polylbm/backend/neighbourhood.hpp>
#include <polylbm/ek/transport/sweep.hpp>

#include <concepts>
#include <cstdint>

// How a GPU takes cells through `transport`. A block marches a tile along z and keeps three layers of it in
// shared memory, where a neighbour lies at a constant offset, while a fourth arrives.

namespace polylbm::detail {

/// The most rows, up to 8, whose four layers fit in the 64 KiB that all GPUs can share. Fitted links need more
/// registers, so they take smaller blocks and fewer threads at once.
template <any_transport Sweep>
constexpr int column_height(int width) {
  constexpr int value = sizeof(typename Sweep::real_type);
  constexpr int of_slot = Sweep::inputs * value + (Sweep::species_count == 1 ? sizeof(random_words) : 0);
  constexpr int of_thread = Sweep::reach > 1 ? (Sweep::inputs - density_input) * value : 0;
  const auto bytes = [&](int rows) {
    return 4 *
           ((width + 2 * Sweep::reach) * (rows + 2 * Sweep::reach) * of_slot + width * rows * of_thread + 32);
  };
  int rows = Sweep::is_fitted ? 4 : 8;
  while (bytes(rows) >= 64 * 1024) rows -= 2;
  return rows;
}

template <any_transport Sweep>
struct transport_column {
  using Real = typename Sweep::real_type;

  static constexpr int reach = Sweep::reach;
  static constexpr int width = 32;
  static constexpr int height = column_height<Sweep>(width);
  static constexpr int threads = width * height;
  static constexpr int resident = (sizeof(Real) == 8 ? 256 : Sweep::is_fitted ? 384 : 512) / threads;
  static constexpr int pitch = width + 2 * reach;
  static constexpr int area = pitch * (height + 2 * reach);
  static constexpr int rounds = (area + threads - 1) / threads;
  static constexpr int far_inputs = Sweep::inputs - density_input;
  static constexpr int beyond_face = -1;

  struct layer_values {
    Real inputs[Sweep::inputs][area];
    Real above[far_inputs][reach > 1 ? threads : 1];               ///< in each thread's own column
    std::uint32_t words[4][Sweep::species_count == 1 ? area : 1];  ///< of the cube that starts at each cell
  };

  struct alignas(16) inbox {
    layer_values layers[4];
  };

  struct shared_buffer {};

  struct thread_state {
    inbox* ring;
    int thread;
    int first;
    int end;
    int index;                 ///< of its own column in a layer, or `beyond_face` if it has none
    vec<int, rounds> fetched;  ///< the columns that it copies
    vec<cell, rounds> cubes;   ///< and whose random numbers it draws
    vec<Real, far_inputs> two_below;
  };

  Sweep sweep;
  grid numbers;
  box cells;

  [[nodiscard]] POLYLBM_HOST_DEVICE int across() const { return (cells.size().x + width - 1) / width; }
  [[nodiscard]] int columns() const { return across() * ((cells.size().y + height - 1) / height); }
  [[nodiscard]] int first_layer() const { return cells.lower.z; }
  [[nodiscard]] int end_layer() const { return cells.upper.z; }

  POLYLBM_HOST_DEVICE thread_state start(march_stretch stretch, int thread, inbox& ring) const {
    const cell corner{cells.lower.x + stretch.column % across() * width,
                      cells.lower.y + stretch.column / across() * height, 0};
    const cell own = corner + cell{thread % width, thread / width, 0};
    const int index = own.x < cells.upper.x && own.y < cells.upper.y ? column_of(own) : beyond_face;
    thread_state state{&ring, thread, stretch.first, stretch.end, index, {}, {}, {}};
    if (const int start = start_of(stretch.first - 2); reach > 1) {
      unrolled<far_inputs>([&](int k) {
        state.two_below[k] = (start | index) < 0 ? vacant<Real> : sweep.from[density_input + k][start + index];
      });
    }
    for_each_slot(state, [&](int round, int slot) {
      const cell foot = corner + cell{slot % pitch - reach, slot / pitch - reach, 0};
      state.fetched[round] = column_of(foot);
      state.cubes[round] = wrapped(numbers.whole(), foot);
      for (layer_values& each : ring.layers)
        unrolled<density_input>([&](int input) { each.inputs[input][slot] = 0; });
    });
    fetch(state, stretch.first - 1);
    return state;
  }

  POLYLBM_HOST_DEVICE void send(thread_state& /*state*/, int /*layer*/, shared_buffer& /*buffer*/,
                                inbox& /*ring*/) const {
    await_fetches();
  }

  /// Once a layer has arrived, the one below it has all its neighbours.
  POLYLBM_HOST_DEVICE void receive(thread_state& state, int layer, shared_buffer& /*buffer*/) const {
    if (layer < state.end) fetch(state, layer + 1);
    if (layer > state.first && state.index != beyond_face) update(state, layer - 1);
  }

 private:
  template <std::invocable<int, int> Visit>
  POLYLBM_HOST_DEVICE static void for_each_slot(const thread_state& state, Visit visit) {
    unrolled<rounds>([&](int round) {
      if (const int slot = state.thread + round * threads; (round + 1) * threads <= area || slot < area)
        visit(round, slot);
    });
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE int column_of(cell foot) const {
    if (sweep.faces.is_beyond(foot)) return beyond_face;
    return numbers.index(replaced(wrapped(numbers.stored(), foot), 2, numbers.stored().lower.z));
  }

  /// Wraps a z that lies at most two layers outside the box.
  POLYLBM_HOST_DEVICE static int wrapped_layer(const box& periodic, int z) {
    const int depth = periodic.size().z;
    unrolled<2>([&](int /*turn*/) { z += z < periodic.lower.z ? depth : z >= periodic.upper.z ? -depth : 0; });
    return z;
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE int start_of(int z) const {
    const box& stored = numbers.stored();
    if (sweep.faces.is_beyond(2, z)) return beyond_face;
    return numbers.offset({0, 0, wrapped_layer(stored, z) - stored.lower.z});
  }

  POLYLBM_HOST_DEVICE void fetch(const thread_state& state, int z) const {
    layer_values& layer = state.ring->layers[z & 3];
    const int start = start_of(z);
    for_each_slot(state, [&](int round, int slot) {
      if ((start | state.fetched[round]) < 0) {
        unrolled<far_inputs>([&](int k) { layer.inputs[density_input + k][slot] = vacant<Real>; });
        return;
      }
      const unsigned index = start + state.fetched[round];
      const auto copy = [&](int input) { fetch_into(layer.inputs[input][slot], sweep.from[input][index]); };
      if (sweep.from[potential_input] != nullptr) copy(potential_input);
      if (sweep.from[velocity_input] != nullptr) unrolled<3>([&](int a) { copy(velocity_input + a); });
      unrolled<far_inputs>([&](int k) { copy(density_input + k); });
    });
    if (const int next = start_of(z + 1); reach > 1) {
      unrolled<far_inputs>([&](int k) {
        if ((next | state.index) < 0) return void(layer.above[k][state.thread] = vacant<Real>);
        fetch_into(layer.above[k][state.thread], sweep.from[density_input + k][next + state.index]);
      });
    }
    if (!sweep.is_noisy()) return;
    const link_noise noise = sweep.present_noise();
    for_each_slot(state, [&](int round, int slot) {
      const random_words block =
          noise.block(replaced(state.cubes[round], 2, wrapped_layer(numbers.whole(), z)));
      unrolled<4>([&](int j) { layer.words[j][slot] = block[j]; });
    });
  }

  /// All loads come first: behind a store that might alias it, each would wait for memory in turn.
  POLYLBM_HOST_DEVICE void update(thread_state& state, int z) const {
    const int index = numbers.offset({0, 0, z - numbers.stored().lower.z}) + state.index;
    const auto& target = sweep.force.planes;
    const auto owed = generate<vec<Real, Sweep::species_count>>([&](int s) { return sweep.to[s].owed(index); });
    vec<Real, Sweep::forces> force{};
    if (!sweep.force.are_empty)
      force = generate<decltype(force)>([&](int a) { return target[a] != nullptr ? target[a][index] : 0; });

    const int own = (state.thread / width + reach) * pitch + state.thread % width + reach;
    const auto layer_at = [&](cell step) -> const layer_values& {
      return state.ring->layers[(z + step.z) & 3];
    };
    const auto read = [&](int input, cell step) {
      if (step.z == -2) return state.two_below[input - density_input];
      if (step.z == 2) return layer_at({0, 0, 1}).above[input - density_input][state.thread];
      return layer_at(step).inputs[input][own + step.y * pitch + step.x];
    };
    const auto word = [&](cell corner, int j) {
      return layer_at(corner).words[j][own + corner.y * pitch + corner.x];
    };
    const auto result = sweep.template balance<Real>(read, word);
    unrolled<Sweep::species_count>(
        [&](int s) { sweep.to[s].store(index, read(density_input + s, {}), owed[s] + result.change[s]); });
    unrolled<Sweep::forces>([&](int a) {
      if (target[a] != nullptr) target[a][index] = force[a] + result.force[a];
    });
    unrolled<far_inputs>([&](int k) { state.two_below[k] = read(density_input + k, {0, 0, -1}); });
  }
};

/// The CPU has its own launcher, in `tiles.hpp`.
template <backend Backend, any_transport Sweep>
void launch_transport(Backend backend, const grid& numbers, const box& cells, const Sweep& sweep) {
  march(backend, transport_column<Sweep>{sweep, numbers, cells});
}

}  // namespace polylbm::detail
