#include <support/catch.hpp>
#include <support/numbers.hpp>

#include <polylbm/physics/fluid/equilibrium.hpp>
#include <polylbm/stencil/shipped.hpp>

#include <array>

namespace test {
namespace {

static_assert(plbm::stencil<plbm::d2q9> && plbm::stencil<plbm::d3q19> && plbm::stencil<plbm::d3q27>);

struct d3q7 {
  static constexpr int velocities[7][3] = {{0, 0, 0},  {1, 0, 0}, {-1, 0, 0}, {0, 1, 0},
                                           {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};
  static constexpr double weights[7] = {0.25, 0.125, 0.125, 0.125, 0.125, 0.125, 0.125};
};

struct d1q3 {
  static constexpr int velocities[3][3] = {{-1, 0, 0}, {0, 0, 0}, {1, 0, 0}};
  static constexpr double weights[3] = {1.0 / 6, 2.0 / 3, 1.0 / 6};
};

struct too_few_weights : d1q3 {
  static constexpr double weights[2] = {0.5, 0.5};
};

struct too_far : d1q3 {
  static constexpr int velocities[3][3] = {{-2, 0, 0}, {0, 0, 0}, {2, 0, 0}};
};

static_assert(plbm::stencil<d1q3> && plbm::dimensions<d1q3> == 1);
static_assert(plbm::dimensions<plbm::d2q9> == 2 && plbm::directions<plbm::d3q27> == 27);
static_assert(!plbm::stencil<d3q7>, "not isotropic to fourth order");
static_assert(!plbm::stencil<too_few_weights> && !plbm::stencil<too_far> && !plbm::stencil<int>);

TEMPLATE_TEST_CASE("stencil/the equilibrium has the Maxwellian's moments", "", plbm::d2q9, plbm::d3q19,
                   plbm::d3q27) {
  constexpr int dimensions = plbm::dimensions<TestType>;
  const double density = 1.7;
  const Eigen::Vector3d u(0.03, -0.07, dimensions == 3 ? 0.05 : 0);
  const array f = plbm::equilibrium<TestType>(density, u);
  const auto moment = [&](auto polynomial) {
    double sum = 0;
    plbm::for_each_direction<TestType>(
        [&](int i) { sum += f[i] * polynomial(plbm::velocity_of<TestType>(i)); });
    return sum;
  };
  CHECK(distance(f.sum(), density) <= 1e-15);
  for (int a = 0; a < dimensions; ++a) {
    CHECK(distance(moment([&](plbm::cell c) { return c[a]; }), density * u[a]) <= 1e-15);
    CHECK(distance(moment([&](plbm::cell c) { return c[a] * c[a]; }), density * (1.0 / 3 + u[a] * u[a])) <=
          1e-15);
    for (int b = 0; b < a; ++b) {
      CHECK(distance(moment([&](plbm::cell c) { return c[a] * c[b]; }), density * u[a] * u[b]) <= 1e-15);
      CHECK(std::abs(moment([&](plbm::cell c) { return (c[a] * c[a] - 1.0 / 3) * (c[b] * c[b] - 1.0 / 3); })) <=
            1e-15);
    }
  }
  check_refused([&] { plbm::equilibrium<TestType>(-1, u); }, {"density is -1"});
}

}  // namespace
}  // namespace test
