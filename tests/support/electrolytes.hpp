#pragma once

#include <support/fluids.hpp>

#include <polylbm/runtime/any_electrolyte.hpp>

#include <any>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace test {

using ion_writable = plbm::any_electrolyte::writable_quantity;
using ion_quantity = plbm::any_electrolyte::quantity;

/// The options of any electrolyte. `poisson` reaches the iterative solver only.
using ion_setup = plbm::electrolyte_options<plbm::central, plbm::iterative_poisson>;

/// The library's run-time electrolyte, with shorthands.
class tested_ions : public plbm::any_electrolyte {
 public:
  explicit tested_ions(any_electrolyte made) : any_electrolyte(std::move(made)) {}

  using any_electrolyte::add_species;

  plbm::species add_species(const plbm::species_options& given, const array& densities) {
    const plbm::species added = add_species(given);
    set(plbm::density_of(added), densities);
    return added;
  }

  [[nodiscard]] std::int64_t volume() const { return bounds().volume(); }
  [[nodiscard]] array density(plbm::species which) const { return get(plbm::density_of(which)); }
  [[nodiscard]] double amount(plbm::species which) const { return sum(plbm::density_of(which))[0]; }

  void place_charges(const Eigen::Matrix3Xd& positions, const array& charges,
                     const plbm::particle_options& given) {
    plbm::place_charges(*this, positions, charges, given);
  }

  template <class Q>
  [[nodiscard]] array at(Q which, const Eigen::Matrix3Xd& positions,
                         const plbm::particle_options& given) const {
    array results = array::Zero(positions.cols() * plbm::detail::ion_value_size<Q>);
    plbm::interpolate(*this, which, positions, results, given);
    return results;
  }
};

/// One combination of policies.
struct ion_variant {
  std::string links;
  std::string precision;
  std::string scheme;
  std::string poisson;
  std::string backend;
  std::vector<plbm::cell> steps;  ///< of the links
  std::function<plbm::any_electrolyte(const plbm::any_electrolyte::options&, const plbm::communicator&)> maker;
  plbm::communicator among{};

  [[nodiscard]] ion_variant on(const plbm::communicator& ranks) const {
    ion_variant split = *this;
    split.among = ranks;
    return split;
  }
  std::unique_ptr<tested_ions> make(const ion_setup& given) const {
    return std::make_unique<tested_ions>(
        maker({given.cells,
               given.kT,
               given.permittivity,
               given.external_field,
               given.seed,
               {},
               poisson == "iterative_poisson" ? std::any(given.poisson) : std::any(),
               given.fitted_walls},
              among));
  }

  [[nodiscard]] std::string name() const {
    return links + ' ' + precision + ' ' + scheme + ' ' + poisson.substr(0, poisson.find('_')) + ' ' + backend;
  }
  [[nodiscard]] bool single() const { return precision == "float"; }
  [[nodiscard]] double rounding() const { return single() ? test::rounding<float> : test::rounding<double>; }
  [[nodiscard]] bool second_order() const { return scheme.starts_with("second_order"); }
  [[nodiscard]] bool solves() const { return poisson != "no_poisson"; }

  /// The iterative solver's tolerance for answers that are exact to rounding.
  [[nodiscard]] plbm::iterative_poisson exact() const { return {.tolerance = single() ? 1e-8 : 1e-15}; }

  [[nodiscard]] variant solvent(bool thermal = false) const {
    return variants({"d3q19", precision, thermal ? "mrt" : "trt", thermal, backend}).at(0).on(among);
  }
  /// In double, so that a float electrolyte meets another precision.
  [[nodiscard]] variant planar_solvent() const {
    return variants({"d2q9", "double", "trt", false, backend}).at(0);
  }
};

inline std::map<std::string, ion_variant>& enrolled_electrolytes() {
  static std::map<std::string, ion_variant> all;
  return all;
}

/// An empty name matches any.
struct wanted_ions {
  std::string_view links{};
  std::string_view precision{};
  std::string_view scheme{};
  std::string_view poisson{};
  std::string_view backend = POLYLBM_TEST_BACKEND;
};

inline std::vector<ion_variant> ion_variants(const wanted_ions& filter = {}) {
  return matching(enrolled_electrolytes(), [&](const ion_variant& each) {
    return matches(filter.links, each.links) && matches(filter.precision, each.precision) &&
           matches(filter.scheme, each.scheme) && matches(filter.poisson, each.poisson) &&
           matches(filter.backend, each.backend);
  });
}

/// The cells from `lower` up to `upper` along one axis.
inline auto layer(int a, double lower, double upper) {
  return [=](const Eigen::Vector3d& position) { return lower < position[a] && position[a] < upper; };
}

}  // namespace test
