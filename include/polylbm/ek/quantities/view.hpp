#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/ek/quantities/tags.hpp>
#include <polylbm/field/quantity.hpp>
#include <polylbm/physics/ions/link_law.hpp>

#include <concepts>
#include <string_view>

namespace polylbm::detail {

/// One quantity of an electrolyte, as an accessor. A species has no value in the cells that are closed to it.
template <native_real Real, quantity_of<ion_cell<Real>> Q>
struct ion_quantity_view {
  using value_type = value_of<Q, ion_cell<Real>>;
  using numbers = vec<double, value_type::size>;
  using real_type = Real;

  Q quantity;
  ion_fields<Real> fields;

  static constexpr std::string_view name() { return Q::name; }
  static constexpr std::string_view requirement() { return Q::requirement; }

  [[nodiscard]] POLYLBM_HOST_DEVICE box cells() const { return fields.numbers.cells(); }
  [[nodiscard]] POLYLBM_HOST_DEVICE box stored() const { return cells(); }
  [[nodiscard]] POLYLBM_HOST_DEVICE bool counts(cell at) const {
    return !std::derived_from<Q, species_quantity> || !fields.species.closed(at);
  }
  [[nodiscard]] POLYLBM_HOST_DEVICE value_type read(cell at) const {
    return as_vec(quantity.read(ion_cell<Real>{fields, at}));
  }
  [[nodiscard]] POLYLBM_HOST_DEVICE bool accepts(cell at, const numbers& value) const {
    return !counts(at) || quantity.accepts(ion_cell<Real>{fields, at}, value);
  }
  POLYLBM_HOST_DEVICE void write(cell at, const numbers& value) const
    requires writable_quantity_of<Q, ion_cell<Real>>
  {
    if (counts(at)) quantity.write(ion_cell<Real>{fields, at}, value);
  }
};

template <std::derived_from<ion_quantity> Q, any_link_law Law>
Q under_law(Q which, const Law& /*law*/) {
  return which;
}

template <template <class> class Flux, any_link_law Law>
Flux<Law> under_law(Flux<some_law> which, const Law& law) {
  return {{which, law}};
}

}  // namespace polylbm::detail
