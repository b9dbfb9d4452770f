#include "any_shape.hpp"

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>

namespace polylbm::python {
namespace {

template <detail::number T>
using samples = nb::ndarray<const T, nb::ndim<3>, nb::c_contig, nb::device::cpu>;

template <detail::number T>
using columns = nb::ndarray<const T, nb::shape<-1, 3>, nb::c_contig, nb::device::cpu>;

/// `owner` keeps alive what the shape refers to.
template <shape Shape>
any_shape erased(Shape given, bool is_smooth = false, std::shared_ptr<const void> owner = {}) {
  const auto solid = std::make_shared<const Shape>(std::move(given));
  const auto form = [solid, owner = std::move(owner)](const detail::box_part& part) {
    using detail::form_of;
    auto own = form_of(*solid, part);
    return detail::any_form{own.known, std::move(own.holds)};
  };
  return {{form, [solid](std::ostream& out) { out << detail::printed_shape<Shape>{*solid}; }}, is_smooth};
}

erased_shape<false> as_part(const any_shape& solid) {
  return solid.is_complement ? erased(complement{solid.inner}).inner : solid.inner;
}

template <shape Combination>
any_shape combined(const any_shape& first, const any_shape& second) {
  return erased(Combination{as_part(first), as_part(second)}, first.is_smooth || second.is_smooth);
}

template <shape Sampled, detail::number T>
any_shape sampled(const samples<T>& array, const indices& offset) {
  const extents cells{static_cast<int>(array.shape(0)), static_cast<int>(array.shape(1)),
                      static_cast<int>(array.shape(2))};
  return erased(Sampled{std::span(array.data(), array.size()), array_order::x_slowest, cells, cell_of(offset)},
                false, std::make_shared<const samples<T>>(array));
}

template <detail::number T>
Eigen::Matrix<T, 3, Eigen::Dynamic> matrix_of(const columns<T>& rows) {
  return Eigen::Map<const Eigen::Matrix<T, 3, Eigen::Dynamic>>(rows.data(), 3, rows.shape(0));
}

}  // namespace

void bind_shapes(nb::module_& module) {
  using piece = erased_shape<false>;
  nb::class_<any_shape>(module, "Shape")
      .def("union", combined<union_of<piece, piece>>)
      .def("intersection", combined<intersection_of<piece, piece>>)
      .def("difference", combined<difference_of<piece, piece>>)
      .def("complement",
           [](const any_shape& solid) {
             return any_shape{solid.inner, solid.is_smooth, !solid.is_complement};
           })
      .def("smooth", [](const any_shape& solid) {
        return any_shape{erased(smooth{solid.inner}).inner, true, solid.is_complement};
      });

  module.def("plane", [](triple point, triple normal) { return erased(plane{point, normal}); });
  module.def("sphere", [](triple center, double radius) { return erased(sphere{center, radius}); });
  module.def("cylinder", [](triple center, triple along, double radius, double length) {
    return erased(cylinder{center, along, radius, length});
  });
  module.def("cuboid", [](triple lower, triple upper) { return erased(cuboid{lower, upper}); });
  module.def(
      "ellipsoid",
      [](triple center, triple radii, triple first, std::optional<triple> second) {
        return erased(ellipsoid{center, radii, first, second});
      },
      nb::arg("center"), nb::arg("radii"), nb::arg("first"), nb::arg("second").none());
  module.def("cone", [](triple base, triple tip, double radius, double tip_radius) {
    return erased(cone{base, tip, radius, tip_radius});
  });
  module.def("triangle_mesh", [](const columns<double>& vertices, const columns<int>& triangles) {
    return erased(triangle_mesh{matrix_of(vertices), matrix_of(triangles)});
  });
  module.def("voxel_mask", sampled<voxel_mask, std::uint8_t>);
  module.def("sampled_distance", sampled<sampled_distance, double>);
  module.def("signed_distance", [](const std::function<double(double, double, double)>& function) {
    return erased(signed_distance{[=](const Eigen::Vector3d& at) { return function(at.x(), at.y(), at.z()); }});
  });
}

}  // namespace polylbm::python
