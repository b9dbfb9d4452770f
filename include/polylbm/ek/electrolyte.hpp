#pragma once

#include <polylbm/ek/basic_electrolyte.hpp>
#include <polylbm/ek/policies.hpp>
#include <polylbm/ek/solution_definitions.hpp>
#include <polylbm/field/quantity_operations.hpp>

#include <concepts>
#include <memory>

namespace polylbm {

namespace detail {

template <class Policies>
using solution_of = solution<typename Policies::precision_type, typename Policies::backend_type>;

/// All of an electrolyte but its construction.
template <class Policies>
using electrolyte_base = quantity_operations<
    basic_electrolyte<solution_of<Policies>>,
    bind_law<typename Policies::links_type, typename Policies::precision_type, typename Policies::scheme_type>>;

}  // namespace detail

/// Dissolved species that diffuse, migrate, are carried by a flow, fluctuate and react, in a box that is
/// periodic until boundaries close it. `step(fluid, ions)` couples them to a fluid.
///
/// The policies must model `link_stencil`, `float` or `double`, `flux_scheme_for`, `poisson_for` and `backend`.
/// `basic_electrolyte` has the calls for steps, species and boundaries, and `quantity_operations` has `get`,
/// `set`, `add`, `fill` and `sum`. A call that throws on bad input has changed nothing.
template <class Links = d3q27, class Precision = double, class Scheme = central,
          class Poisson = iterative_poisson, class Backend = cpu>
class electrolyte : public detail::electrolyte_base<
                        detail::checked_ion_policies<Links, Precision, Scheme, Poisson, Backend>> {
  using policies = detail::checked_ion_policies<Links, Precision, Scheme, Poisson, Backend>;
  using solution = detail::solution_of<policies>;

 public:
  using links_type = typename policies::links_type;
  using precision_type = typename policies::precision_type;
  using scheme_type = typename policies::scheme_type;
  using poisson_type = typename policies::poisson_type;
  using backend_type = typename policies::backend_type;
  using options = electrolyte_options<detail::constants_of<scheme_type>, poisson_type>;

  explicit electrolyte(const options& given, backend_type where = {})
      : detail::electrolyte_base<policies>(make(given, where)) {}

  /// The box is split among the communicator's ranks, and every call that changes or reads the species is
  /// collective.
  explicit electrolyte(const options& given, backend_type where, const communicator& among)
      : detail::electrolyte_base<policies>(make(given, where, among)) {}

  /// On GPUs each rank first makes a device of its node the current one.
  electrolyte(const options& given, const communicator& among)
      : electrolyte(given, detail::on_own_device<backend_type>(among), among) {}

 private:
  template <std::same_as<communicator>... Ranks>
  static std::unique_ptr<solution> make(const options& given, backend_type where, const Ranks&... among) {
    const typename solution::models models{
        &detail::scheme_functions<links_type, precision_type, scheme_type, backend_type>::model,
        &detail::poisson_functions<precision_type, backend_type, poisson_type>::model};
    return std::make_unique<solution>(
        detail::solution_options{given.cells, given.kT, given.permittivity, given.external_field, given.seed,
                                 given.scheme, given.poisson, given.fitted_walls},
        models, where, among...);
  }
};

}  // namespace polylbm
