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

struct branching {
  static constexpr bool takes_packs = true;

  template <class Real>
  Real rates(const plbm::cell_state<Real>& cell) const {
    return cell.density > 2 ? 1 : 1.5;
  }
};

using broken_policy = plbm::fluid<plbm::d3q19, float, branching>;
using broken_noise = plbm::fluid<plbm::d3q19, float, plbm::thermal<general>>;
using broken_stencil = plbm::fluid<lopsided, float, plbm::trt>;
using broken_precision = plbm::fluid<plbm::d3q19, int, plbm::trt>;
using broken_collision = plbm::fluid<plbm::d3q19, float, misspelt>;
using broken_backend = plbm::fluid<plbm::d3q19, float, plbm::trt, plbm::gpu>;  // without nvcc

using broken_storage = plbm::fluid<plbm::d3q19, float, plbm::trt, plbm::cpu, double>;
using broken_moments = plbm::fluid<plbm::d3q19, float, plbm::trt, plbm::cpu, plbm::store_moments>;

using broken_links = plbm::electrolyte<plbm::d2q9>;
using broken_scheme = plbm::electrolyte<plbm::d3q7, float, misspelt>;
using broken_solver = plbm::electrolyte<plbm::d3q7, float, plbm::central, plbm::cpu>;

template <class... Policies>
double use(plbm::electrolyte<Policies...>* /*kind*/) {
  plbm::electrolyte<Policies...> ions({.cells = {4, 4, 4}});
  const plbm::species gas = ions.add_species({.name = "gas"});
  ions.step();
  return ions.sum(plbm::density_of(gas));
}

template <class... Policies>
double use(plbm::fluid<Policies...>* /*kind*/) {
  plbm::fluid<Policies...> fluid({.cells = {4, 4, 4}, .viscosity = 0.1});
  fluid.add_wall(plbm::sphere{.radius = 1});
  fluid.step();
  return fluid.sum(plbm::density);
}

using broken_shape = bool (*)(double x, double y, double z);

template <class Shape>
double use(Shape* solid) {
  plbm::fluid<plbm::d3q19, float, plbm::trt> fluid({.cells = {4, 4, 4}, .viscosity = 0.1});
  return fluid.force_on(fluid.add_wall(*solid)).x();
}

double use() { return use(static_cast<BROKEN*>(nullptr)); }
