#pragma once

#include <polylbm/core/errors.hpp>
#include <polylbm/io/file.hpp>
#include <polylbm/io/vtk.hpp>
#include <polylbm/io/xml.hpp>

#include <charconv>
#include <cstdint>
#include <filesystem>
#include <iomanip>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace polylbm {
namespace detail {

struct frame {
  double time;
  std::string element;
};

/// Whether the text before a value ends with the name of that attribute.
inline bool names_time(const std::string& before) {
  return before.substr(0, before.find_last_not_of("= \t\r\n") + 1).ends_with("timestep");
}

/// Each `<DataSet .../>` of a `.pvd` file, as it stands there.
inline std::vector<frame> frames_in(const path& name) {
  constexpr auto none = std::string::npos;
  if (!std::filesystem::exists(name)) return {};
  const auto refuse = [&] {
    fail_to("continue the series in", name, "it is no whole .pvd file in UTF-8; move it away");
  };
  const input_file file(name);
  if (file.size() > 4 * block_bytes) refuse();
  std::string content(file.size(), '\0');
  file.read_at(0, std::as_writable_bytes(std::span(content)));
  if (!content.empty() && (content.find("<Collection") == none || content.find("</VTKFile>") == none)) refuse();
  for (auto start = content.find("<!--"); start != none; start = content.find("<!--", start))
    content.erase(start, content.find("-->", start) - start);
  std::vector<frame> frames;
  for (auto start = content.find("<DataSet"); start != none; start = content.find("<DataSet", start + 1)) {
    const std::string element = content.substr(start, content.find('>', start) + 1 - start);
    auto quote = element.find_first_of("\"'");
    while (quote != none && !names_time(element.substr(0, quote))) {
      const auto closing = element.find(element[quote], quote + 1);
      quote = closing == none ? none : element.find_first_of("\"'", closing + 1);
    }
    double time = 0;
    if (quote == none || std::from_chars(&element[quote + 1], &element.back(), time).ec != std::errc{})
      refuse();
    frames.push_back({time, element.ends_with("/>") ? element : element + "</DataSet>"});
  }
  return frames;
}

}  // namespace detail

/// A time series for ParaView: a `.pvd` file that lists one image for each `write`, and is valid after each.
///
/// It continues a series that is there already. A write takes the place of all frames from its time on, so a
/// run that is resumed, or started afresh, lists no frame twice.
class vtk_series {
 public:
  /// Throws if the file cannot be written. The solvers must outlive the series.
  vtk_series(const std::filesystem::path& file, const std::vector<output_field>& fields,
             const vtk_options& options = {})
      : image_(fields, options) {
    image_.ranks().require_same("a series in ", file.string());
    stem_ = std::filesystem::absolute(detail::stem_of(file, {".pvd"}));
    static_cast<void>(detail::xml_quoted(stem_.filename().string()));
    detail::on_first_rank(image_.ranks(), [&] {
      detail::require_writable(index());
      detail::require_writable(stem_.native() + "_0000000000.rank00000.vti");
      frames_ = detail::frames_in(index());
    });
  }

  /// At the step that the first field's solver has reached.
  void write() {
    if (!image_.steps()) detail::fail("these fields belong to no solver; pass the step to write()");
    write(*image_.steps());
  }

  void write(std::uint64_t step) {
    image_.ranks().require_same("a frame at step ", step);
    const double time = image_.time_of(step);
    const auto written =
        image_.write(detail::text(stem_.native(), '_', std::setfill('0'), std::setw(8), step), step);
    detail::on_first_rank(image_.ranks(), [&] {
      std::vector<detail::frame> frames = frames_;
      std::erase_if(frames, [&](const detail::frame& each) { return each.time >= time; });
      frames.push_back({time, detail::xml("<DataSet timestep=\"", time,
                                          "\" file=", detail::xml_quoted(written.filename().string()), "/>")});
      std::string content = detail::vtk_opening("Collection") + "<Collection>\n";
      for (const detail::frame& each : frames) content += each.element + '\n';
      detail::replace_file(index(), content + "</Collection>\n</VTKFile>\n");
      frames_ = std::move(frames);
    });
  }

 private:
  [[nodiscard]] std::filesystem::path index() const { return stem_.native() + ".pvd"; }

  detail::vtk_image image_;
  std::filesystem::path stem_;
  std::vector<detail::frame> frames_;  ///< on the first rank
};

}  // namespace polylbm
