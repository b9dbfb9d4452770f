// The GPU's sweep of moments, with the host in the place of its threads, beside the CPU's own.

#include <support/catch.hpp>
#include <support/numbers.hpp>

#include <polylbm/polylbm.hpp>

#include <cstring>
#include <memory>
#include <vector>

namespace polylbm::detail {

/// The shared buffer starts each layer as NaNs, so a thread that reads what none has sent spoils the result.
template <marching Body>
void march(cpu /*backend*/, const Body& body) {
  const march_plan plan = march_plan::fastest(body.columns(), body.first_layer(), body.end_layer(), 7);
  const auto buffer = std::make_unique<typename Body::shared_buffer>();
  const auto inbox = std::make_unique<typename Body::inbox>();
  for (int block = 0; block < plan.blocks(); ++block) {
    const march_stretch stretch = plan.of_block(block);
    std::vector<typename Body::thread_state> threads(Body::threads);
    for (int thread = 0; thread < Body::threads; ++thread)
      threads[thread] = body.start(stretch, thread, *inbox);
    for (int layer = stretch.first - 1; layer <= stretch.end; ++layer) {
      std::memset(buffer->sent, 0xFF, sizeof buffer->sent);
      for (auto& state : threads) body.send(state, layer, *buffer, *inbox);
      for (auto& state : threads) body.receive(state, layer, *buffer);
    }
  }
}

}  // namespace polylbm::detail

namespace test {
namespace {

/// Three steps of a random flow with noise and random forces, while a pass turns back what some cells send.
/// The cells lie away from the origin, as a rank's do.
template <class S, class P, template <class...> class Sweep, class... Backend>
array swept_by(plbm::extents size, plbm::cell ghosts = {}, bool compact = false) {
  namespace detail = plbm::detail;
  using real = detail::compute_t<P>;
  using collision = plbm::thermal<plbm::regularized>;
  using storage = detail::moment_storage<S, P, plbm::cpu, Sweep<S, P, Backend...>>;
  const plbm::cell corner{4, 5, plbm::dimensions<S> == 3 ? 6 : 0};
  const plbm::box all = detail::moved(plbm::box(size), corner);
  const detail::box_part part({{}, all.upper}, all, ghosts);
  const std::vector<plbm::box> held{detail::moved({{size.x / 2, 0, 0}, {size.x, 1, size.z}}, corner),
                                    {corner + plbm::cell{0, size.y / 3, size.z - 1}, all.upper}};
  storage store({}, part, compact);
  store.hold({held, {}});
  const detail::planar_array<real, 3, plbm::cpu> lasting({}, part), queued({}, part), applied({}, part);
  const detail::consumed_force<real> forces{{1e-4, -2e-4, 0},
                                            detail::unchecked<true>(lasting.view()),
                                            detail::unchecked<true>(queued.view()),
                                            detail::unchecked<true>(applied.view())};
  array values = random_array(all.volume() * 16, 0, 0.01, 1);
  const double* next = values.data();
  detail::in_flat_order(all, [&](plbm::cell at) {
    store.view(false, 1).store(at, detail::generate<detail::moments<S, double>>([&](int) { return *next++; }));
    for (int a = 0; a < 3; ++a) {
      forces.lasting(at, a) = a < plbm::dimensions<S> ? static_cast<real>(*next++) : 0;
      forces.queued(at, a) = a < plbm::dimensions<S> ? static_cast<real>(*next++) : 0;
    }
  });

  const auto nothing = [] {};
  for (std::uint64_t step = 0; step < 3; ++step) {
    const auto turn_back = [&, view = store.view(step % 2 == 0, 1)] {
      for (const plbm::box& cells : held) {
        detail::in_flat_order(cells, [&](plbm::cell at) {
          for (int i = 0; i < plbm::directions<S>; i += 4)
            view.replace_received(at, plbm::opposite_of<S>(i), view.sent(at, i));
        });
      }
    };
    detail::step_force<real> force = forces;
    if (step == 1) force = detail::uniform_force<real>{forces.everywhere};
    store.step({collision{}, detail::noise_for<S, real, collision>{5}},
               {{0.07, 1, 1e-5, 0}, {.fixed = step}, force}, {{all}, nothing, nothing, nothing, turn_back});
  }

  values.setZero();
  double* out = values.data();
  detail::in_flat_order(all, [&](plbm::cell at) {
    const auto sums = store.view(true, 1).template load<double>(at);
    for (int k = 0; k < sums.size; ++k) *out++ = sums[k];
  });
  return values;
}

template <class S>
void check_march(std::initializer_list<plbm::extents> boxes) {
  for (const plbm::extents size : boxes) {
    INFO(S::name << ' ' << size);
    CHECK(distance(swept_by<S, double, plbm::detail::column_sweep, plbm::cpu>(size),
                   swept_by<S, double, plbm::detail::row_sweep>(size)) <= rounding<double>);
  }
}

TEST_CASE("storage/marching columns of moments equals sweeping their rows") {
  check_march<plbm::d3q19>({{1, 1, 1}, {2, 2, 2}, {32, 8, 5}, {33, 9, 3}, {70, 3, 1}, {3, 20, 17}});
  check_march<plbm::d2q9>({{1, 1, 1}, {5, 23, 1}, {256, 3, 1}, {257, 2, 1}});
}

template <class S, class P>
void check_compact(std::initializer_list<plbm::extents> boxes) {
  const auto swept = swept_by<S, P, plbm::detail::column_sweep, plbm::cpu>;
  for (const plbm::extents size : boxes) {
    for (const plbm::cell ghosts : {plbm::cell{}, {1, 1, plbm::dimensions<S> == 3 ? 1 : 0}}) {
      INFO(S::name << ' ' << size << ", ghosts " << ghosts);
      CHECK(distance(swept(size, ghosts, true), swept(size, ghosts, false)) == 0);
    }
  }
}

TEST_CASE("storage/marching in slabs between overlapping grids changes no bit") {
  check_compact<plbm::d3q19, double>({{1, 1, 1}, {2, 3, 7}, {1, 1, 8}, {33, 9, 9}, {70, 17, 16}, {3, 20, 31}});
  check_compact<plbm::d2q9, double>({{5, 7, 1}, {257, 8, 1}, {5, 23, 1}});
  // Only the GPU pads rows to whole pairs of 16-bit values.
  check_compact<plbm::d3q19, plbm::mixed<plbm::float16, float>>({{2, 3, 8}, {34, 17, 13}});
}

TEST_CASE(
    "storage/overlapping grids hold at most 52 bytes a cell of 256 layers, and never more than grids apart") {
  namespace detail = plbm::detail;
  const auto bytes_of = [](plbm::extents size, detail::grid_layout layout) {
    std::size_t bytes = 0;
    const detail::moment_grids<plbm::d3q19, float, plbm::cpu> grids(detail::counted_in(plbm::cpu{}, &bytes),
                                                                    size, layout);
    return std::size_t{bytes};
  };
  CHECK(bytes_of({32, 32, 256}, detail::grid_layout::overlapping) <= 52 * 32 * 32 * 256);
  for (int layers = 1; layers < 12; ++layers) {
    CHECK(bytes_of({32, 32, layers}, detail::grid_layout::overlapping) <=
          bytes_of({32, 32, layers}, detail::grid_layout::apart));
  }
}

}  // namespace
}  // namespace test
