#include <support/backend.hpp>
#include <support/catch.hpp>

#include <polylbm/polylbm.hpp>

#include <array>
#include <cstdint>
#include <limits>
#include <vector>

namespace test {
namespace {

#ifndef __CUDACC__
struct float4 {
  float x, y, z, w;
};
#endif

struct md_particle {
  std::int64_t id;
  double position[3];
  float velocity[3];
  float friction;
};

using thermal_fluid = plbm::fluid<plbm::d2q9, double, plbm::thermal<plbm::trt>, backend>;

thermal_fluid warm_fluid() {
  thermal_fluid fluid({.cells = {6, 5}, .viscosity = 0.1, .kT = 1e-4});
  fluid.step(10);
  return fluid;
}

TEST_CASE("particles/any stride and precision, in the backend's memory or the host's") {
  const std::vector<Eigen::Vector3d> positions{{1.5, 2.25, 0}, {-3, 0.125, 0}};
  const std::vector<std::array<float, 3>> velocities{{0.5, 0, 0}, {0, -0.25, 0}};
  std::vector<double> expected(6);
  thermal_fluid plain = warm_fluid();
  plbm::couple(plain, {positions, velocities, expected, std::vector{1.0F, 2.0F}, std::vector{7U, 9U}});

  const caller_array<md_particle> records(
      std::vector<md_particle>{{7, {1.5, 2.25, 0}, {0.5, 0, 0}, 1}, {9, {-3, 0.125, 0}, {0, -0.25, 0}, 2}});
  const caller_array<float4> forces(2, {0, 0, 0, 42});
  md_particle* const first = records.data();
  constexpr std::ptrdiff_t stride = sizeof(md_particle);
  thermal_fluid strided = warm_fluid();
  plbm::couple(strided, {.positions = {first->position, 2, stride},
                         .velocities = {first->velocity, 2, stride},
                         .forces = {forces.data(), 2},
                         .friction = {&first->friction, 2, stride},
                         .ids = {&first->id, 2, stride}});
  const std::vector<float4> found = forces.on_host();
  for (int k = 0; k < 2; ++k) {
    CHECK(found[k].x == static_cast<float>(expected[3 * k]));
    CHECK(found[k].y == static_cast<float>(expected[3 * k + 1]));
    CHECK(found[k].w == 42);
  }
  CHECK(distance(strided.get(plbm::queued_force), plain.get(plbm::queued_force)) == 0);

  const caller_array<double> by_component(std::vector{1.5, -3.0, 2.25, 0.125, 0.0, 0.0});
  std::vector<double> densities(4);
  plbm::interpolate(plain, plbm::density, {by_component.data(), 2, 8, 16}, {densities.data(), 2});
  plbm::interpolate(plain, plbm::density, positions, {densities.data() + 2, 2});
  CHECK(densities[0] == densities[2]);
  CHECK(densities[1] == densities[3]);
  CHECK(densities[0] != densities[1]);
}

TEST_CASE("particles/a bad one in the backend's memory is thrown by the next call that waits") {
  thermal_fluid fluid = warm_fluid();
  const caller_array<float4> positions(
      std::vector<float4>{{1, 1, 0, 0}, {1, std::numeric_limits<float>::quiet_NaN(), 0, 0}});
  const caller_array<float4> forces(2);
  check_refused(
      [&] {
        plbm::couple(fluid, {positions.span(), forces.span(), forces.span(), 1});
        fluid.synchronize();
      },
      {"position of particle 1"});
  CHECK(fluid.get(plbm::queued_force).isZero(0));
  CHECK(forces.on_host()[0].x == 0);
}

TEST_CASE("particles/arrays that would be misread are refused") {
  const std::vector<float> numbers(7);
  const Eigen::MatrixX3d by_rows = Eigen::MatrixX3d::Zero(4, 3);
  thermal_fluid fluid = warm_fluid();
  const auto spreading = [&](const plbm::particle_vectors& given) {
    return [&fluid, given] { plbm::spread(fluid, given, given); };
  };
  check_refused(spreading(numbers), {"has 7 values", "3 for each particle"});
  check_refused(spreading(by_rows), {"4 x 3", "a column for each particle"});
  check_refused(spreading({numbers.data(), 2, 3}), {"strides are 3", "in bytes"});
  check_refused(spreading({static_cast<float*>(nullptr), 2}), {"null"});
  check_refused<std::length_error>(spreading({numbers.data(), std::size_t{1} << 33U}),
                                   {"8589934592 particles"});
  check_refused([&] { plbm::couple(fluid, {.ids = {static_cast<int*>(nullptr), 2}}); }, {"null"});
  static_assert(!std::is_constructible_v<plbm::writable_particle_vectors, const std::vector<float>&>);
  static_assert(!std::is_constructible_v<plbm::particle_vectors, std::vector<int>&>);
}

}  // namespace
}  // namespace test
