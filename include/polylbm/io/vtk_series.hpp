#pragma once

#include <polylbm/core/errors.hpp>
#include <polylbm/grid/shares.hpp>
#include <polylbm/io/file.hpp>
#include <polylbm/io/vtk.hpp>
#include <polylbm/io/vtk_bodies.hpp>
#include <polylbm/io/xml.hpp>

#include <charconv>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <iomanip>
#include <optional>
#include <span>
#include <string>
#include <utility>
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
template <on_demand = void>
std::vector<frame> frames_in(const path& name) {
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

/// What a series has its frames from: a `vtk_image` or `vtk_points`.
struct frame_source {
  team ranks;
  std::function<std::optional<std::uint64_t>()> steps;
  std::function<path(const path&, std::uint64_t)> write;

  template <std::copy_constructible Writer>
  static frame_source of(const Writer& writer) {
    return {writer.ranks(), [writer] { return writer.steps(); },
            [writer](const path& stem, std::uint64_t step) { return writer.write(stem, step); }};
  }
};

template <on_demand Use = void>
class series_writer {
 public:
  series_writer(const path& file, frame_source source, const units& scale);
  series_writer(const path& file, const std::vector<output_field>& fields, const vtk_options& options);

  /// By default it is at the step that the first field's solver has reached.
  void write(std::optional<std::uint64_t> step);

 private:
  [[nodiscard]] path index() const { return stem_.native() + ".pvd"; }

  void list(const frame& added);

  frame_source source_;
  units scale_;
  path stem_;
  std::vector<frame> frames_;  ///< on the first rank
  std::string stamp_;          ///< of the index, as this series last left it
};

template <on_demand Use>
series_writer<Use>::series_writer(const path& file, const std::vector<output_field>& fields,
                                  const vtk_options& options)
    : series_writer(file, frame_source::of(vtk_image<Use>(fields, options)), options.units) {}

template <on_demand Use>
series_writer<Use>::series_writer(const path& file, frame_source source, const units& scale)
    : source_(std::move(source)), scale_(scale) {
  source_.ranks.require_same("a series in ", file.string());
  stem_ = std::filesystem::absolute(stem_of(file, {".pvd"}));
  static_cast<void>(xml_quoted(stem_.filename().string()));
  on_first_rank(source_.ranks, [&] {
    require_writable(index());
    require_writable(stem_.native() + "_0000000000.rank00000.vti");
    frames_ = frames_in(index());
  });
}

template <on_demand Use>
void series_writer<Use>::write(std::optional<std::uint64_t> step) {
  if (!step) step = source_.steps();
  if (!step) fail("these fields belong to no solver; pass the step to write()");
  source_.ranks.require_same("a frame at step ", *step);
  const double time = time_of(scale_, *step);
  const path written = source_.write(text(stem_.native(), '_', std::setfill('0'), std::setw(8), *step), *step);
  on_first_rank(source_.ranks, [&] {
    list({time, xml("<DataSet timestep=\"", time, "\" file=", xml_quoted(written.filename().string()), "/>")});
  });
}

template <on_demand Use>
void series_writer<Use>::list(const frame& added) {
  const std::string end = "</Collection>\n</VTKFile>\n";
  if (!stamp_.empty() && frames_.back().time < added.time && stamp_of(index()) == stamp_) {
    replace_end(index(), end, added.element + '\n' + end);
    frames_.push_back(added);
  } else {
    std::vector<frame> frames = frames_;
    std::erase_if(frames, [&](const frame& each) { return each.time >= added.time; });
    frames.push_back(added);
    std::string content = vtk_opening("Collection") + "<Collection>\n";
    for (const frame& each : frames) content += each.element + '\n';
    replace_file(index(), content + end);
    frames_ = std::move(frames);
  }
  stamp_ = stamp_of(index());
}

}  // namespace detail

/// A time series for ParaView: a `.pvd` file that lists one frame for each `write`, and is valid after each.
///
/// It continues a series that is there already. A write takes the place of all frames from its time on, so a
/// run that is resumed, or started afresh, lists no frame twice.
class vtk_series {
 public:
  /// Throws if the file cannot be written. The solvers must outlive the series.
  vtk_series(const std::filesystem::path& file, const std::vector<output_field>& fields,
             const vtk_options& options = {})
      : writer_(file, fields, options) {}

  /// The same for the bodies of a suspension. As a template it leaves a braced list of fields unambiguous.
  template <std::same_as<suspension> Bodies>
  vtk_series(const std::filesystem::path& file, const Bodies& bodies, const vtk_options& options = {})
      : writer_(file, detail::frame_source::of(detail::vtk_points<detail::on_use<Bodies>>(bodies, options)),
                options.units) {}

  /// Writes a frame at the step that the first field's solver has reached.
  void write() { writer_.write(std::nullopt); }

  void write(std::uint64_t step) { writer_.write(step); }

 private:
  detail::series_writer<> writer_;
};

}  // namespace polylbm
