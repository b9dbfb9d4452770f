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
  const march_plan plan = march_plan::fastest(body.columns(), body.layers(), 7);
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
template <class S, template <class...> class Sweep, class... Backend>
array swept_by(plbm::extents size) {
  namespace detail = plbm::detail;
  using collision = plbm::thermal<plbm::regularized>;
  using storage = detail::moment_storage<S, double, plbm::cpu, Sweep<S, double, Backend...>>;
  const plbm::box all(size);
  const detail::box_part part = detail::domain(size).part();
  const std::vector<plbm::box> held{{{size.x / 2, 0, 0}, {size.x, 1, size.z}},
                                    {{0, size.y / 3, size.z - 1}, all.upper}};
  storage store({}, part);
  store.hold({held, {}});
  const detail::planar_array<double, 3, plbm::cpu> lasting({}, part), queued({}, part), applied({}, part);
  const detail::consumed_force<double> forces{{1e-4, -2e-4, 0},
                                              detail::unchecked<true>(lasting.view()),
                                              detail::unchecked<true>(queued.view()),
                                              detail::unchecked<true>(applied.view())};
  array values = random_array(all.volume() * 16, 0, 0.01, 1);
  const double* next = values.data();
  detail::in_flat_order(all, [&](plbm::cell at) {
    store.view(false, 1).store(at, detail::generate<detail::moments<S, double>>([&](int) { return *next++; }));
    for (int a = 0; a < 3; ++a) {
      forces.lasting(at, a) = a < plbm::dimensions<S> ? *next++ : 0;
      forces.queued(at, a) = a < plbm::dimensions<S> ? *next++ : 0;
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
    detail::step_force<double> force = forces;
    if (step == 1) force = detail::uniform_force<double>{forces.everywhere};
    store.step({collision{}, detail::noise_for<S, double, collision>{5}},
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
    CHECK(distance(swept_by<S, plbm::detail::column_sweep, plbm::cpu>(size),
                   swept_by<S, plbm::detail::row_sweep>(size)) <= rounding<double>);
  }
}

TEST_CASE("storage/marching columns of moments equals sweeping their rows") {
  check_march<plbm::d3q19>({{1, 1, 1}, {2, 2, 2}, {32, 8, 5}, {33, 9, 3}, {70, 3, 1}, {3, 20, 17}});
  check_march<plbm::d2q9>({{1, 1, 1}, {5, 23, 1}, {256, 3, 1}, {257, 2, 1}});
}

}  // namespace
}  // namespace test
