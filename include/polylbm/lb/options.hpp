#pragma once

#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/on_demand.hpp>
#include <polylbm/core/precision.hpp>
#include <polylbm/core/values.hpp>
#include <polylbm/lb/checks/precision_limits.hpp>
#include <polylbm/physics/collision/policy.hpp>
#include <polylbm/physics/collision/shipped.hpp>
#include <polylbm/physics/collision/thermal.hpp>
#include <polylbm/physics/fluid/equilibrium.hpp>
#include <polylbm/stencil/stencil.hpp>

#include <any>
#include <concepts>
#include <cstdint>
#include <ostream>
#include <string>
#include <vector>

namespace polylbm {

/// What a fluid is made from, in lattice units. `cells` and `viscosity` must be given.
template <detail::kernel_value Collision>
struct fluid_options {
  extents cells{};
  double viscosity = 0;  ///< kinematic
  double density = 1;
  vector3 body_force{};  ///< on each cell, in each step
  double kT = 0;         ///< needs a thermal collision
  std::uint64_t seed = 0;
  Collision collision{};  ///< the policy's own constants
  bool compact = false;   ///< `store_moments` on a GPU then gives the same bits in about 5/8 of the memory
};

namespace detail {

/// The options as a fluid's core keeps them. `collision` holds the constants of a type that it does not know.
struct flow_options {
  extents cells{};
  double viscosity = 0;
  double density = 1;
  vector3 body_force{};
  double kT = 0;
  std::uint64_t seed = 0;
  std::any collision{};
  bool compact = false;
};

/// Calls `visit(name, value)` for the constants of a shipped collision. A user's may hold addresses, which
/// rightly differ between ranks and between runs.
inline void for_each_constant(std::any& collision, function_ref<void(const char*, double&)> visit) {
  if (auto* const two = std::any_cast<trt>(&collision)) visit("trt/magic", two->magic);
  if (auto* const four = std::any_cast<mrt>(&collision)) {
    visit("mrt/bulk_rate", four->bulk_rate);
    visit("mrt/odd_rate", four->odd_rate);
    visit("mrt/even_rate", four->even_rate);
  }
}

/// The name and value of each option that bears on the flow.
template <on_demand = void>
std::vector<std::string> listed_options(const flow_options& given, int digits) {
  std::vector<std::string> all{text("cells ", given.cells),
                               text_to(digits, "viscosity ", given.viscosity),
                               text_to(digits, "density ", given.density),
                               text_to(digits, "body_force ", given.body_force),
                               text_to(digits, "kT ", given.kT),
                               text("seed ", given.seed)};
  std::any collision = given.collision;
  for_each_constant(collision,
                    [&](const char* name, double value) { all.push_back(text_to(digits, name, ' ', value)); });
  return all;
}

template <precision P>
void require_body_force(const vec<double>& force, int dimensions) {
  require_vector<compute_t<P>>("body_force", force, dimensions);
  require_resolved_force<P>(force);
}

template <std::floating_point Real>
POLYLBM_OUT_OF_LINE void require_temperature(double kT, bool thermal) {
  require_non_negative("kT", kT);
  if (kT == 0) return;
  if (!thermal)
    fail("kT is ", kT,
         "; it must be 0 unless the collision is thermal, such as thermal<trt>, or \"thermal_trt\" by name");
  require_positive<Real>("kT", kT);
}

/// Checks all but the collision's constants.
template <precision P>
POLYLBM_OUT_OF_LINE void require_options(const flow_options& options, int dimensions, bool thermal) {
  require_cells(options.cells);
  for (int a = dimensions; a < 3; ++a) {
    if (options.cells[a] != 1)
      fail("cells is ", options.cells, "; a ", dimensions, "D stencil needs exactly 1 cell along ", "xyz"[a]);
  }
  require_positive<compute_t<P>>("viscosity", options.viscosity);
  require_positive<compute_t<P>>("density", options.density);
  require_resolved_density<P>(options.density);
  require_body_force<P>(options.body_force, dimensions);
  require_temperature<compute_t<P>>(options.kT, thermal);
  require_resolved_kT<P>(options.kT, options.density);
}

}  // namespace detail
}  // namespace polylbm
