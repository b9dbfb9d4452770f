#pragma once

#include <polylbm/field/quantity_operations.hpp>
#include <polylbm/lb/basic_fluid.hpp>
#include <polylbm/lb/flow_definitions.hpp>

#include <concepts>
#include <memory>
#include <type_traits>

namespace polylbm {

namespace detail {

template <class Policies>
using flow_of = flow<typename Policies::stencil_type, typename Policies::precision_type,
                     typename Policies::backend_type, typename Policies::storage_type>;

/// All of a fluid but its construction. It is one type for all shipped collisions.
template <class Policies, class Collision = constants_of<typename Policies::collision_type>>
using fluid_base = quantity_operations<
    basic_fluid<flow_of<Policies>>,
    bind_pressure<std::conditional_t<rates_vary<Collision, compute_t<typename Policies::precision_type>>,
                                     Collision, stress_rates>>>;

}  // namespace detail

/// A lattice-Boltzmann fluid in a box that is periodic until walls close it.
///
/// The first four policies must model `stencil`, `precision`, `collision_for` and `backend`. `basic_fluid` has
/// the calls for steps, walls and shear, and `quantity_operations` has `get`, `set`, `add`, `fill` and `sum`. A
/// call that throws on bad input has changed nothing.
template <class Stencil, class Precision, class Collision, class Backend = cpu,
          class Storage = store_populations>
class fluid
    : public detail::fluid_base<detail::checked_policies<Stencil, Precision, Collision, Backend, Storage>> {
  using policies = detail::checked_policies<Stencil, Precision, Collision, Backend, Storage>;
  using flow = detail::flow_of<policies>;

 public:
  using stencil_type = typename policies::stencil_type;
  using precision_type = typename policies::precision_type;
  using collision_type = typename policies::collision_type;
  using backend_type = typename policies::backend_type;
  using storage_type = typename policies::storage_type;
  using options = fluid_options<detail::constants_of<collision_type>>;

  /// Starts at rest with the body force counted, so that k steps give ρu = kF.
  explicit fluid(const options& given, backend_type where = {})
      : detail::fluid_base<policies>(make(given, where)) {}

  /// The box is split among the communicator's ranks, and every call that changes or reads the flow is
  /// collective.
  explicit fluid(const options& given, backend_type where, const communicator& among)
      : detail::fluid_base<policies>(make(given, where, among)) {}

  /// On GPUs each rank first makes a device of its node the current one.
  fluid(const options& given, const communicator& among)
      : fluid(given, detail::on_own_device<backend_type>(among), among) {}

 private:
  template <std::same_as<communicator>... Ranks>
  static std::unique_ptr<flow> make(const options& given, backend_type where, const Ranks&... among) {
    using functions =
        detail::collision_functions<stencil_type, precision_type, collision_type, typename flow::kernel>;
    return std::make_unique<flow>(
        detail::flow_options{given.cells, given.viscosity, given.density, given.body_force, given.kT,
                             given.seed, given.collision, given.compact},
        functions::model, where, among...);
  }
};

}  // namespace polylbm
