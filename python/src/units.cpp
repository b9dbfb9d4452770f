#include "module.hpp"

#include <polylbm/ek/checks/assessment.hpp>

#include <array>
#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace polylbm::python {
namespace {

std::map<std::string, dimension> named_dimensions() {
  return {{"none", dim::none},
          {"length", dim::length},
          {"time", dim::time},
          {"mass", dim::mass},
          {"rate", dim::rate},
          {"velocity", dim::velocity},
          {"density", dim::density},
          {"momentum_density", dim::momentum_density},
          {"viscosity", dim::viscosity},
          {"dynamic_viscosity", dim::dynamic_viscosity},
          {"force", dim::force},
          {"force_density", dim::force_density},
          {"pressure", dim::pressure},
          {"energy", dim::energy},
          {"torque", dim::torque},
          {"friction", dim::friction},
          {"diffusion", dim::diffusion},
          {"number_density", dim::number_density},
          {"flux", dim::flux},
          {"charge", dim::charge},
          {"surface_charge", dim::surface_charge},
          {"charge_density", dim::charge_density},
          {"current", dim::current},
          {"potential", dim::potential},
          {"electric_field", dim::electric_field},
          {"permittivity", dim::permittivity}};
}

template <flux_scheme_for<double> Scheme>
assessment assess_on(int velocities, const units& scale, const physical_setup& given) {
  return velocities == 7    ? assess<d3q7, Scheme>(scale, given)
         : velocities == 19 ? assess<d3q19, Scheme>(scale, given)
                            : assess<d3q27, Scheme>(scale, given);
}

}  // namespace

void bind_units(nb::module_& module) {
  nb::class_<dimension>(module, "Dimension")
      .def(nb::init<double, double, double, double>())
      .def_prop_ro("powers",
                   [](const dimension& own) { return std::tuple(own.length, own.time, own.mass, own.charge); });
  module.def("named_dimensions", named_dimensions);
  module.def("reaction_rate", dim::reaction_rate);
  module.attr("elementary_charge") = si::elementary_charge;
  module.attr("boltzmann") = si::boltzmann;
  module.attr("avogadro") = si::avogadro;
  module.attr("vacuum_permittivity") = si::vacuum_permittivity;

  nb::class_<units>(module, "Units")
      .def(nb::init<double, double, double, double>())
      .def("of", [](const units& scale, const dimension& what) { return scale.of(what); })
      .def("cells", [](const units& scale, double length) { return scale.cells(length); });

  nb::class_<species_options>(module, "SpeciesOptions")
      .def(nb::init<std::string, double, double, double, bool, bool, bool, bool>())
      .def("values", [](const species_options& own) {
        return std::tuple(own.name, own.diffusion, own.valency, own.density, own.advection, own.friction,
                          own.noise, own.blocked_by_walls);
      });

  module.def("assess",
             [](const units& scale, int velocities, bool is_central, double viscosity, double speed, double kT,
                bool thermal, double permittivity, triple field, const std::vector<species_options>& solutes) {
               const physical_setup given{viscosity, speed, kT, thermal, permittivity, field, solutes};
               const assessment found = is_central ? assess_on<central>(velocities, scale, given)
                                                   : assess_on<scharfetter_gummel>(velocities, scale, given);
               return std::tuple(found.mach_number, found.relaxation_time, found.debye_length,
                                 found.largest_time_step, found.unsafe);
             });
}

}  // namespace polylbm::python
