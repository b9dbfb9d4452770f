// A pusher, a neutral swimmer and a puller, as discs. Each stirs its fluid in its own way, and all swim at B₁/2
// through it.

#include "backend.hpp"

#include <polylbm/png.hpp>
#include <polylbm/polylbm.hpp>

#include <cmath>
#include <cstdio>
#include <exception>
#include <numbers>
#include <string>

namespace plbm = polylbm;

constexpr int side = 96;
constexpr double radius = 8;
constexpr double b1 = 0.002;

double swimming_speed(const std::string& name, double b2) {
  plbm::fluid<plbm::d2q9, float, plbm::trt, example_backend> fluid({.cells = {side, side}, .viscosity = 0.5});
  plbm::suspension swimmers(fluid);
  const plbm::body swimmer =
      swimmers.add({.shape = plbm::cylinder{.center = {42, 48}, .radius = radius},
                    .swimming = plbm::squirmer{.b1 = b1, .b2 = b2, .direction = {1, 0}}});
  plbm::step(fluid, swimmers, 2000);

  constexpr int steps = 4000;
  const double start = swimmers.get(plbm::position, swimmer).x();
  plbm::step(fluid, swimmers, steps);
  fluid.check();
  plbm::write_png(name + ".png", {fluid, plbm::velocity});
  return (swimmers.get(plbm::position, swimmer).x() - start) / steps;
}

int main() try {
  // In a periodic box, the fluid makes way for the disc by flowing back.
  const double expected = b1 / 2 * (1 - std::numbers::pi * radius * radius / (side * side));
  std::printf("%-8s %10s %10s\n", "swimmer", "speed", "expected");
  bool agrees = true;
  for (const auto& [name, b2] : {std::pair{"pusher", -3 * b1}, {"neutral", 0}, {"puller", 3 * b1}}) {
    const double speed = swimming_speed(name, b2);
    std::printf("%-8s %10.3e %10.3e\n", name, speed, expected);
    agrees = agrees && std::abs(speed / expected - 1) < 0.05;
  }
  return agrees ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
