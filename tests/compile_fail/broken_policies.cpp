#include <polylbm/polylbm.hpp>

namespace plbm = polylbm;

struct lopsided {
  static constexpr int velocities[2][3] = {{0, 0, 0}, {1, 0, 0}};
  static constexpr double weights[2] = {0.5, 0.5};
};

struct misspelt {
  template <class Real>
  Real rate(const plbm::cell_state<Real>& /*cell*/) const {
    return 1;
  }
};

struct general {
  template <class State, class Populations>
  void collide(const State& /*cell*/, Populations& /*f*/) const {}
};

using broken_noise = plbm::fluid<plbm::d3q19, float, plbm::thermal<general>>;
using broken_stencil = plbm::fluid<lopsided, float, plbm::trt>;
using broken_precision = plbm::fluid<plbm::d3q19, int, plbm::trt>;
using broken_collision = plbm::fluid<plbm::d3q19, float, misspelt>;
using broken_backend = plbm::fluid<plbm::d3q19, float, plbm::trt, plbm::gpu>;  // without nvcc

double use() {
  BROKEN fluid({.cells = {4, 4, 4}, .viscosity = 0.1});
  fluid.add_wall(plbm::sphere{.radius = 1});
  fluid.step();
  return fluid.sum(plbm::density);
}
