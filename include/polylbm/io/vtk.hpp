#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/units.hpp>
#include <polylbm/field/blocks.hpp>
#include <polylbm/grid/shares.hpp>
#include <polylbm/io/file.hpp>
#include <polylbm/io/output_field.hpp>
#include <polylbm/io/xml.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <optional>
#include <ostream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace polylbm {

struct vtk_options {
  std::optional<box> region{};  ///< by default the whole box
  polylbm::units units{};       ///< of the spacing, the time and the values
};

namespace detail {

inline double time_of(const units& scale, std::uint64_t step) {
  return static_cast<double>(step) * scale.time_step;
}

POLYLBM_OUT_OF_LINE inline std::string time_stamp(const units& scale, std::uint64_t step) {
  return xml(R"(<FieldData><DataArray type="Float64" Name="TimeValue" NumberOfTuples="1" format="ascii">)",
             time_of(scale, step), "</DataArray></FieldData>\n");
}

/// Fields of one box, as VTK's image data with a value for each cell.
template <on_demand = void>
class vtk_image {
 public:
  /// Collective.
  vtk_image(const std::vector<output_field>& fields, const vtk_options& options) : scale_(options.units) {
    if (fields.empty()) fail("there are no fields to write; name one, such as {fluid, velocity}");
    parts_ = seen_in(fields[0]).parts;
    region_ = options.region.value_or(parts_.whole);
    ranks().require_same("VTK output of ", printed_by([&](std::ostream& out) {
                           for (const output_field& each : fields) out << each.name() << ", ";
                         }),
                         "in ", region_, " with ", scale_);
    require_inside(region_, parts_.whole);
    if (region_.empty()) fail("the region ", region_, " has no cells to write");
    static_cast<void>(scale_.of(dim::length));
    for (const output_field& each : fields) add(seen_in(each));
    for (const output_field& each : fields) {
      if (const observed& field = seen_in(each); field.walls && !has(field.walls_name))
        arrays_.push_back({field.walls_name, field.walls});
    }
  }

  [[nodiscard]] const team& ranks() const { return parts_.ranks; }
  [[nodiscard]] std::optional<std::uint64_t> steps() const {
    return steps_ ? std::optional(steps_()) : std::nullopt;
  }

  /// Adds the extension to `stem`, and returns the file to open. Collective.
  [[nodiscard]] path write(const path& stem, std::uint64_t step) const {
    std::vector<cell_source> sources;
    for (const named_source& each : arrays_) sources.push_back(each.source());
    std::optional<replacement> piece;
    std::string index;
    ranks().agree([&] {  // no rank replaces its piece until all have written theirs
      if (!ranks().alone() && ranks().rank() == 0) index = index_of_pieces(stem, sources, step);
      if (!piece_of(ranks().rank()).empty())
        write_piece(piece.emplace(piece_name(stem, ranks().rank())), sources, step);
    });
    ranks().agree([&] {
      if (piece) piece->commit();
    });
    if (ranks().alone()) return piece->name();
    path name = stem.native() + ".pvti";
    on_first_rank(ranks(), [&] { replace_file(name, index); });
    return name;
  }

 private:
  struct named_source {
    std::string name;
    std::function<cell_source()> source;
  };

  [[nodiscard]] bool has(const std::string& name) const {
    return std::ranges::count(arrays_, name, &named_source::name) > 0;
  }

  void add(const observed& field) {
    if (field.parts.owned != parts_.owned)
      fail("the field '", field.name, "' has another box or split than the first; write it to its own file");
    if (field.name.empty()) fail("a field has no name; give it one");
    if (has(field.name))
      fail("two fields are named '", field.name, "'; give one a name of its own, after the quantity");
    static_cast<void>(xml_quoted(field.name));
    static_cast<void>(field.unit_in(scale_));
    arrays_.push_back({field.name, [field, scale = scale_] { return field.values(field.unit_in(scale)); }});
    if (!steps_) steps_ = field.steps;
  }

  [[nodiscard]] POLYLBM_OUT_OF_LINE box piece_of(int rank) const {
    return intersection(parts_.owned[rank], region_);
  }

  [[nodiscard]] POLYLBM_OUT_OF_LINE path piece_name(const path& stem, int rank) const {
    return stem.native() + (ranks().alone() ? ".vti" : text(".rank", rank, ".vti"));
  }

  POLYLBM_OUT_OF_LINE static std::string extent_of(const box& cells) {
    return xml('"', cells.lower.x, ' ', cells.upper.x, ' ', cells.lower.y, ' ', cells.upper.y, ' ',
               cells.lower.z, ' ', cells.upper.z, '"');
  }

  [[nodiscard]] POLYLBM_OUT_OF_LINE std::string geometry_of(const box& cells) const {
    const double size = scale_.cell_size;
    return xml("WholeExtent=", extent_of(cells), R"( Origin="0 0 0" Spacing=")", size, ' ', size, ' ', size,
               '"');
  }

  [[nodiscard]] POLYLBM_OUT_OF_LINE std::string attributes_of(std::size_t array,
                                                              const cell_source& source) const {
    return xml("type=\"", source.type, "\" Name=", xml_quoted(arrays_[array].name), " NumberOfComponents=\"",
               source.components, '"');
  }

  void write_piece(replacement& file, const std::vector<cell_source>& sources, std::uint64_t step) const {
    const box cells = piece_of(ranks().rank());
    std::string head = xml(vtk_opening("ImageData"), "<ImageData ", geometry_of(cells), ">\n",
                           time_stamp(scale_, step), "<Piece Extent=", extent_of(cells), ">\n<CellData>\n");
    std::uint64_t offset = 0;
    for (std::size_t k = 0; k < sources.size(); ++k) {
      head +=
          xml("<DataArray ", attributes_of(k, sources[k]), R"( format="appended" offset=")", offset, "\"/>\n");
      offset += sizeof offset + cells.volume() * sources[k].cell_bytes();
    }
    file.append(head + "</CellData>\n</Piece>\n</ImageData>\n<AppendedData encoding=\"raw\">\n_");
    std::vector<std::byte> bytes;
    for (const cell_source& source : sources) {
      const std::uint64_t length = cells.volume() * source.cell_bytes();
      file.append(std::as_bytes(std::span(&length, 1)));
      for_each_block(cells, source.cell_bytes(), array_order::x_fastest, [&](const box& block) {
        bytes.resize(block.volume() * source.cell_bytes());
        source.fill(block, array_order::x_fastest, bytes.data());
        file.append(bytes);
        file.start_flushing();
      });
    }
    file.append("\n</AppendedData>\n</VTKFile>\n");
  }

  [[nodiscard]] std::string index_of_pieces(const path& stem, const std::vector<cell_source>& sources,
                                            std::uint64_t step) const {
    std::string index = xml(vtk_opening("PImageData"), "<PImageData ", geometry_of(region_),
                            " GhostLevel=\"0\">\n", time_stamp(scale_, step), "<PCellData>\n");
    for (std::size_t k = 0; k < sources.size(); ++k)
      index += xml("<PDataArray ", attributes_of(k, sources[k]), "/>\n");
    index += "</PCellData>\n";
    for (int rank = 0; rank < ranks().size(); ++rank) {
      if (piece_of(rank).empty()) continue;
      index += xml("<Piece Extent=", extent_of(piece_of(rank)),
                   " Source=", xml_quoted(piece_name(stem, rank).filename().string()), "/>\n");
    }
    return index + "</PImageData>\n</VTKFile>\n";
  }

  units scale_;
  shares parts_;
  box region_;
  std::vector<named_source> arrays_;
  std::function<std::uint64_t()> steps_;
};

/// The name without that extension, which it need not have.
inline path stem_of(const path& name, std::initializer_list<std::string_view> extensions) {
  if (!name.has_filename()) fail_to("write", name, "that is no name for a file");
  const bool has_one = std::ranges::count(extensions, name.extension().native()) > 0;
  return has_one ? path(name).replace_extension() : name;
}

template <on_demand Use = void>
path write_image(const path& file, const std::vector<output_field>& fields, const vtk_options& options) {
  const vtk_image<Use> image(fields, options);
  image.ranks().require_same("write_vtk to ", file.string());
  return image.write(stem_of(file, {".vti", ".pvti"}), image.steps().value_or(0));
}

}  // namespace detail

/// Writes a binary `.vti` file for ParaView, with the solvers' `is_wall` and `is_solid` beside the fields. On
/// several ranks each writes a piece, and a `.pvti` joins them. Returns the file to open.
inline std::filesystem::path write_vtk(const std::filesystem::path& file,
                                       const std::vector<output_field>& fields,
                                       const vtk_options& options = {}) {
  return detail::write_image(file, fields, options);
}

}  // namespace polylbm
