#include "any_shape.hpp"

#include <cstdint>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

// Handles pass as their numbers.

namespace polylbm::python {
namespace {

template <detail::solver Solver>
nb::class_<Solver> bind_solver(nb::module_& module, const char* name) {
  return nb::class_<Solver>(module, name)
      .def("steps", [](const Solver& own) { return own.steps(); })
      .def("bytes", [](const Solver& own) { return own.bytes(); })
      .def("kT", [](const Solver& own) { return own.kT(); })
      .def("ranks", [](const Solver& own) { return core_of(own).parts().ranks().size(); })
      .def("rank", [](const Solver& own) { return core_of(own).parts().ranks().rank(); })
      .def("local_bounds", [](const Solver& own) { return corners_of(own.local_bounds()); })
      .def("synchronize", [](const Solver& own) { own.synchronize(); })
      .def("check", [](const Solver& own) { own.check(); });
}

void bind_walls(nb::class_<any_fluid>& type) {
  type.def("add_wall",
           [](any_fluid& own, const any_shape& solid, const varying<triple>& velocity) {
             return solid.visit([&](const auto& typed) {
               const auto add = solid.is_smooth ? &detail::flow_interface::add_smooth_wall
                                                : &detail::flow_interface::add_wall;
               return (core_of(own).*add)(detail::shape_ref(typed), spatial_of<3>(velocity)).id;
             });
           })
      .def("add_slip_wall",
           [](any_fluid& own, const any_shape& solid, double length, const varying<triple>& velocity) {
             const slip given{length, spatial_of<3>(velocity)};
             return solid.visit([&](const auto& typed) { return own.add_wall(typed, given).id; });
           })
      .def("set_wall_velocity",
           [](any_fluid& own, std::uint64_t id, const varying<triple>& velocity) {
             core_of(own).set_wall_velocity({id}, spatial_of<3>(velocity));
           })
      .def("remove_wall", [](any_fluid& own, std::uint64_t id) { own.remove_wall({id}); })
      .def("force_on",
           [](const any_fluid& own, std::uint64_t id, bool gauge) {
             return triple_of(gauge ? own.gauge_force_on({id}) : own.force_on({id}));
           })
      .def("torque_on", [](const any_fluid& own, std::uint64_t id, triple about, bool gauge) {
        return triple_of(gauge ? own.gauge_torque_on({id}, about) : own.torque_on({id}, about));
      });
}

/// nanobind would take a bare variant apart.
template <std::copyable Variant>
struct opaque {
  Variant value;
};

void bind_openings(nb::module_& module, nb::class_<any_fluid>& type) {
  using condition = opaque<opening_condition>;
  nb::class_<condition>(module, "OpeningCondition")
      .def_static("inflow",
                  [](const varying<triple>& velocity) { return condition{inflow{spatial_of<3>(velocity)}}; })
      .def_static(
          "fixed_pressure", [](std::optional<double> density) { return condition{fixed_pressure{density}}; },
          nb::arg("density").none())
      .def_static(
          "outflow", [](std::optional<double> density) { return condition{outflow{density}}; },
          nb::arg("density").none());
  type.def("add_opening",
           [](any_fluid& own, const any_shape& solid, const condition& given) {
             return solid.visit([&](const auto& typed) { return own.add_opening(typed, given.value).id; });
           })
      .def("set_opening",
           [](any_fluid& own, std::uint64_t id, const condition& given) { own.set_opening({id}, given.value); })
      .def("remove_opening", [](any_fluid& own, std::uint64_t id) { own.remove_opening({id}); })
      .def("flow_through", [](const any_fluid& own, std::uint64_t id) { return own.flow_through({id}); });
}

void bind_shear(nb::module_& module, nb::class_<any_fluid>& type) {
  using protocol = opaque<detail::any_shear_protocol>;
  using offset = std::optional<double>;
  nb::class_<protocol>(module, "ShearProtocol")
      .def_static("held",
                  [](double start, double velocity) {
                    return protocol{shear_state{start, velocity}};
                  })
      .def_static(
          "steady",
          [](double velocity, offset start) {
            return protocol{steady_shear{velocity, start}};
          },
          nb::arg("velocity"), nb::arg("offset").none())
      .def_static(
          "oscillating",
          [](double amplitude, double period, offset start) {
            return protocol{oscillating_shear{amplitude, period, start}};
          },
          nb::arg("amplitude"), nb::arg("period"), nb::arg("offset").none())
      .def_static("function", [](const std::function<std::pair<double, double>(double)>& function) {
        return protocol{[function](double time) {
          const auto [start, velocity] = function(time);
          return shear_state{start, velocity};
        }};
      });
  type.def("set_shear",
           [](any_fluid& own, int flow, int normal, const protocol& given) {
             core_of(own).set_shear({static_cast<axis>(flow), static_cast<axis>(normal)}, given.value);
           })
      .def("stop_shear", [](any_fluid& own) { own.stop_shear(); })
      .def("shear", [](const any_fluid& own) { return std::pair(own.shear().offset, own.shear().velocity); });
}

void bind_fluid(nb::module_& module) {
  auto type = bind_solver<any_fluid>(module, "Fluid");
  type.def_static(
          "make",
          [](loaded_part maker, const communicator& among, const constants& collision, indices cells,
             double viscosity, double density, triple body_force, double kT, std::uint64_t seed, bool compact) {
            return maker.as<fluid_part>().make(
                {extents_of(cells), viscosity, density, body_force, kT, seed, {}, compact}, collision, among);
          })
      .def("viscosity", [](const any_fluid& own) { return own.viscosity(); })
      .def("body_force", [](const any_fluid& own) { return triple_of(own.body_force()); })
      .def("set_viscosity", [](any_fluid& own, double value) { own.set_viscosity(value); })
      .def("set_kT", [](any_fluid& own, double value) { own.set_kT(value); })
      .def("set_body_force", [](any_fluid& own, triple value) { own.set_body_force(value); })
      .def("remove_flicker", [](any_fluid& own) { own.remove_flicker(); });
  bind_walls(type);
  bind_openings(module, type);
  bind_shear(module, type);
}

void bind_boundaries(nb::module_& module, nb::class_<any_electrolyte>& type) {
  using condition = opaque<boundary_condition>;
  using scalar = const varying<double>&;
  nb::class_<condition>(module, "BoundaryCondition")
      .def_static("solid", [] { return condition{no_flux{}}; })
      .def_static("no_flux", [](int id) { return condition{no_flux{species{id}}}; })
      .def_static("fixed_flux",
                  [](int id, const varying<triple>& flux) {
                    return condition{fixed_flux{{id}, spatial_of<3>(flux)}};
                  })
      .def_static("fixed_density",
                  [](int id, scalar value) {
                    return condition{fixed_density{{id}, spatial_of<1>(value)}};
                  })
      .def_static("surface_charge",
                  [](scalar value, double total) {
                    return condition{surface_charge{spatial_of<1>(value), total}};
                  })
      .def_static("volume_charge",
                  [](scalar value, bool permeable) {
                    return condition{volume_charge{spatial_of<1>(value), permeable}};
                  })
      .def_static("electrode", [](scalar value) { return condition{electrode{spatial_of<1>(value)}}; });
  using ions = any_electrolyte;
  type.def("add_boundary",
           [](ions& own, const any_shape& solid, const condition& given) {
             return solid.visit([&](const auto& typed) { return own.add_boundary(typed, given.value).id; });
           })
      .def("set_boundary",
           [](ions& own, std::uint64_t id, const condition& given) { own.set_boundary({id}, given.value); })
      .def("remove_boundary", [](ions& own, std::uint64_t id) { own.remove_boundary({id}); })
      .def("force_on", [](const ions& own, std::uint64_t id) { return triple_of(own.force_on({id})); })
      .def("osmotic_force_on",
           [](const ions& own, std::uint64_t id) { return triple_of(own.osmotic_force_on({id})); })
      .def("charge_on", [](const ions& own, std::uint64_t id) { return own.charge_on({id}); });
}

void add_reaction(any_electrolyte& own, double rate,
                  const std::vector<std::tuple<int, double, double>>& reactants, const any_shape* where) {
  reaction given{rate};
  for (const auto& [id, stoichiometry, order] : reactants)
    given.reactants.push_back({{id}, stoichiometry, order});
  if (where == nullptr) return own.add_reaction(given);
  where->visit([&](const auto& typed) { own.add_reaction(given, typed); });
}

void bind_electrolyte(nb::module_& module) {
  using ions = any_electrolyte;
  auto type = bind_solver<ions>(module, "Electrolyte");
  type.def_static(
          "make",
          [](loaded_part maker, const communicator& among, const constants& scheme, const constants& poisson,
             indices cells, double kT, double permittivity, triple field, std::uint64_t seed, bool fitted) {
            return maker.as<electrolyte_part>().make(
                {extents_of(cells), kT, permittivity, field, seed, {}, {}, fitted}, scheme, poisson, among);
          })
      .def("external_field", [](const ions& own) { return triple_of(own.external_field()); })
      .def("set_external_field", [](ions& own, triple value) { own.set_external_field(value); })
      .def("poisson_iterations", [](const ions& own) { return own.poisson_iterations(); })
      .def("add_species", [](ions& own, const species_options& given) { return own.add_species(given).id; })
      .def("count_species", [](const ions& own) { return own.all_species().size(); })
      .def("options_of", [](const ions& own, int id) { return own.options_of({id}); })
      .def("add_reaction", add_reaction, nb::arg("rate"), nb::arg("reactants"), nb::arg("where").none())
      .def("current",
           [](const ions& own, int normal, int at) { return own.current(static_cast<axis>(normal), at); });
  bind_boundaries(module, type);
}

}  // namespace

void bind_solvers(nb::module_& module) {
  bind_fluid(module);
  bind_electrolyte(module);
}

}  // namespace polylbm::python
