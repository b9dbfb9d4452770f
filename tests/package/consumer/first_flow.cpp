// The library must not warn that it shadows these.
int size, count, index_of, value;  // NOLINT

#include <polylbm/polylbm.hpp>

#include <iostream>

namespace plbm = polylbm;

int main() {
  plbm::fluid<plbm::d3q19, float, plbm::trt> fluid(
      {.cells = {8, 8, 8}, .viscosity = 0.5, .body_force = {1e-6, 0, 0}});
  auto ball = fluid.add_wall(plbm::sphere{.center = {4, 4, 4}, .radius = 2.5});
  fluid.step(200);

  const double ratio = fluid.force_on(ball).x() / fluid.sum(plbm::applied_force).x();
  std::cout << "the drag over the driving force is " << ratio << '\n';
  return ratio > 0.999 && ratio < 1.001 ? 0 : 1;
}
