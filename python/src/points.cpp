// Point particles and free bodies, and the arrays that they are passed in.

#include "arrays.hpp"

#include <polylbm/coupling/bodies/suspension.hpp>
#include <polylbm/coupling/particles/charges.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

namespace polylbm::python {
namespace {

void bind_arrays(nb::module_& module) {
  nb::class_<borrowed_array>(module, "Array")
      .def("__init__",
           [](borrowed_array* made, nb::handle given, bool is_writable) {
             nb::ndarray<nb::ro> values;
             if (!nb::try_cast(given, values, false))
               detail::fail("an array cannot be read as plain numbers; convert it");
             new (made) borrowed_array{values, is_writable};
           })
      .def("shape",
           [](const borrowed_array& own) { return nb::cast<std::vector<std::int64_t>>(shape_of(own.values)); })
      .def("strides", [](const borrowed_array& own) {
        return std::vector(own.values.stride_ptr(), own.values.stride_ptr() + own.values.ndim());
      });
}

void couple_points(any_fluid& fluid, const borrowed_array& positions, const borrowed_array& velocities,
                   const borrowed_array& forces, const std::variant<double, const borrowed_array*>& friction,
                   const borrowed_array* ids, const particle_options& options) {
  const particles beads = core_of(fluid).parts().ranks().agreed([&] {
    particles all{particles_in<particle_vectors>("positions", positions),
                  particles_in<particle_vectors>("velocities", velocities),
                  particles_in<writable_particle_vectors>("forces", forces)};
    all.friction = friction.index() == 0
                       ? particle_friction(std::get<0>(friction))
                       : particle_friction(particles_in<particle_scalars>("frictions", *std::get<1>(friction)));
    if (ids != nullptr) all.ids = particles_in<particle_ids>("ids", *ids);
    return all;
  });
  couple(fluid, beads, options);
}

void bind_particles(nb::module_& module) {
  nb::class_<particle_options>(module, "ParticleOptions")
      .def("__init__", [](particle_options* made, bool three_point, const units& scale, int substeps) {
        new (made) particle_options{three_point ? interpolation::three_point : interpolation::trilinear, scale,
                                    substeps};
      });
  module.def("couple", couple_points, nb::arg("fluid"), nb::arg("positions"), nb::arg("velocities"),
             nb::arg("forces"), nb::arg("friction"), nb::arg("ids").none(), nb::arg("options"));
  module.def("spread", [](any_fluid& fluid, const borrowed_array& positions, const borrowed_array& forces,
                          const particle_options& options) {
    spread(fluid, agreed_particles<particle_vectors>(fluid, "positions", positions),
           agreed_particles<particle_vectors>(fluid, "forces", forces), options);
  });
  module.def("place_charges", [](any_electrolyte& ions, const borrowed_array& positions,
                                 const borrowed_array& charges, const particle_options& options) {
    place_charges(ions, agreed_particles<particle_vectors>(ions, "positions", positions),
                  agreed_particles<particle_scalars>(ions, "charges", charges), options);
  });
}

void bind_body_options(nb::module_& module) {
  using detail::body_value;
  nb::enum_<body_value>(module, "BodyValue")
      .value("position", body_value::position)
      .value("velocity", body_value::velocity)
      .value("angular_velocity", body_value::angular_velocity)
      .value("external_force", body_value::external_force)
      .value("external_torque", body_value::external_torque)
      .value("heading", body_value::heading)
      .value("hydrodynamic_force", body_value::hydrodynamic_force)
      .value("hydrodynamic_torque", body_value::hydrodynamic_torque)
      .value("electrokinetic_force", body_value::electrokinetic_force);

  nb::class_<suspension_options>(module, "SuspensionOptions")
      .def(nb::init<triple, bool, double, bool>())
      .def("values", [](const suspension_options& own) {
        return std::tuple(triple_of(own.gravity), own.balance_forces, own.repulsion, own.lubrication);
      });

  nb::class_<body_options>(module, "BodyOptions")
      .def_static("sphere",
                  [](triple center, double radius) {
                    return body_options{sphere{center, radius}};
                  })
      .def_static("disc",
                  [](triple center, triple along, double radius, double length) {
                    return body_options{cylinder{center, along, radius, length}};
                  })
      .def_static(
          "ellipsoid",
          [](triple center, triple radii, triple first, std::optional<triple> second) {
            return body_options{ellipsoid{center, radii, first, second}};
          },
          nb::arg("center"), nb::arg("radii"), nb::arg("first"), nb::arg("second").none())
      .def("set_density", [](body_options& own, double value) { own.density = value; })
      .def("set_swimming", [](body_options& own, double b1, double b2, triple direction) {
        own.swimming = {b1, b2, direction};
      });
}

void bind_suspension(nb::module_& module) {
  using detail::body_value;
  using detail::writable_body_quantity;
  nb::class_<suspension>(module, "Suspension")
      .def(nb::init<any_fluid&, const suspension_options&>())
      .def("add",
           [](suspension& own, const body_options& given, triple velocity, triple spin, triple force,
              triple torque, double charge, bool driven) {
             return own
                 .add({given.shape, given.density, velocity, spin, force, torque, given.swimming, charge,
                       driven})
                 .id;
           })
      .def("remove", [](suspension& own, std::uint64_t id) { own.remove({id}); })
      .def("leave", [](suspension& own) { const suspension ending = std::move(own); })
      .def("size", &suspension::size)
      .def("bodies",
           [](const suspension& own) {
             std::vector<std::uint64_t> ids;
             for (const body each : own.bodies()) ids.push_back(each.id);
             return ids;
           })
      .def("options", &suspension::options)
      .def("set_options", &suspension::set_options)
      .def("mass", [](const suspension& own, std::uint64_t id) { return own.mass({id}); })
      .def("orientation",
           [](const suspension& own, std::uint64_t id) {
             const Eigen::Quaterniond turn = own.orientation({id});
             return std::array{turn.w(), turn.x(), turn.y(), turn.z()};
           })
      .def("get_one",
           [](const suspension& own, body_value which, std::uint64_t id) {
             return triple_of(own.get(detail::body_quantity(which), body{id}));
           })
      .def("set_one", [](suspension& own, body_value which, std::uint64_t id,
                         triple value) { own.set(writable_body_quantity(which), {id}, value); })
      .def("get_all",
           [](const suspension& own, body_value which, const borrowed_array& results) {
             own.get(detail::body_quantity(which), particles_in<writable_particle_vectors>("results", results));
           })
      .def("set_all",
           [](suspension& own, body_value which, const borrowed_array& given) {
             own.set(writable_body_quantity(which), particles_in<particle_vectors>("values", given));
           })
      .def("mean_stress", [](const suspension& own, const any_fluid& fluid) {
        const Eigen::Matrix3d stress = mean_stress(fluid, own);
        return std::array{triple_of(stress.row(0)), triple_of(stress.row(1)), triple_of(stress.row(2))};
      });
}

}  // namespace

void bind_points(nb::module_& module) {
  bind_arrays(module);
  bind_particles(module);
  bind_body_options(module);
  bind_suspension(module);
}

}  // namespace polylbm::python
