#pragma once

#include <polylbm/core/units.hpp>
#include <polylbm/coupling/bodies/suspension.hpp>
#include <polylbm/io/file.hpp>
#include <polylbm/io/vtk.hpp>
#include <polylbm/io/xml.hpp>

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace polylbm {
namespace detail {

/// A suspension's bodies, as VTK's poly data with a point for each. They are few beside the cells, so the first
/// rank writes them all, as text.
template <on_demand = void>
class vtk_points {
 public:
  vtk_points(const suspension& bodies, const vtk_options& options)
      : bodies_(&bodies), ranks_(bodies_in(bodies)->parts().ranks()), scale_(options.units) {
    ranks_.require_same("VTK output of bodies with ", scale_);
    if (options.region) fail("bodies are written all together; leave the region out");
    static_cast<void>(scale_.of(dim::length));
  }

  [[nodiscard]] const team& ranks() const { return ranks_; }
  [[nodiscard]] std::optional<std::uint64_t> steps() const { return bodies_in(*bodies_)->steps(); }

  /// Adds the extension to `stem`, and returns the file to open. Collective.
  [[nodiscard]] path write(const path& stem, std::uint64_t step) const {
    const body_census all = bodies_in(*bodies_)->census();
    path name = stem.native() + ".vtp";
    on_first_rank(ranks_, [&] { replace_file(name, content(all, step)); });
    return name;
  }

 private:
  template <std::invocable<body_state> Read>
  static std::string array(const body_census& all, std::string_view name, double unit, const Read& read) {
    using values = decltype(as_vec(read(body_state{})));
    std::string numbers;
    for (const body_state& each : all.states) {
      for (const double value : as_vec(read(each)).elements) numbers += xml(unit * value, ' ');
    }
    return tagged("Float64", name, values::size, numbers);
  }

  static std::string tagged(std::string_view type, std::string_view name, int components,
                            const std::string& numbers) {
    return xml("<DataArray type=\"", type, "\" Name=\"", name, "\" NumberOfComponents=\"", components,
               R"(" format="ascii">)", numbers, "</DataArray>\n");
  }

  /// Each is written as its image in the box, to go with the fluid's fields.
  [[nodiscard]] std::string content(const body_census& all, std::uint64_t step) const {
    const double length = scale_.of(dim::length);
    const std::size_t count = all.states.size();
    std::string ids;
    std::string indices;
    std::string ends;
    for (std::size_t k = 0; k < count; ++k) {
      ids += text(all.states[k].id, ' ');
      indices += text(k, ' ');
      ends += text(k + 1, ' ');
    }
    using state = const body_state&;
    return vtk_opening("PolyData") + "<PolyData>\n" + time_stamp(scale_, step) +
           xml("<Piece NumberOfPoints=\"", count, "\" NumberOfVerts=\"", count, "\">\n<PointData>\n") +
           tagged("UInt64", "id", 1, ids) +
           array(all, "radius", length, [](state each) { return std::cbrt(each.outline().product); }) +
           array(all, "radii", length, [](state each) { return each.radii; }) +
           array(all, "orientation", 1, [](state each) { return each.orientation; }) +
           array(all, "heading", 1, [](state each) { return each.orientation(each.own_heading); }) +
           array(all, "velocity", scale_.of(dim::velocity),
                 [](state each) { return linear_part(each.motion); }) +
           array(all, "angular_velocity", 1 / scale_.time_step,
                 [](state each) { return angular_part(each.motion); }) +
           "</PointData>\n<Points>\n" +
           array(all, "position", length, [&](state each) { return each.centre(all.dimensions); }) +
           "</Points>\n<Verts>\n" + tagged("Int64", "connectivity", 1, indices) +
           tagged("Int64", "offsets", 1, ends) + "</Verts>\n</Piece>\n</PolyData>\n</VTKFile>\n";
  }

  const suspension* bodies_;
  team ranks_;
  units scale_;
};

}  // namespace detail

/// Writes a `.vtp` file for ParaView, with a point for each body. Returns the file to open.
template <std::same_as<suspension> Bodies>
std::filesystem::path write_vtk(const std::filesystem::path& file, const Bodies& bodies,
                                const vtk_options& options = {}) {
  const detail::vtk_points<detail::on_use<Bodies>> points(bodies, options);
  points.ranks().require_same("write_vtk to ", file.string());
  return points.write(detail::stem_of(file, {".vtp"}), *points.steps());
}

}  // namespace polylbm
