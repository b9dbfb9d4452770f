#include <io/study.hpp>
#include <support/catch.hpp>

#include <polylbm/png.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <vector>

namespace test {
namespace {

using plbm::detail::colour;

/// A picture that libpng has read back, of a slice whose longest side has 8 cells.
class drawing {
 public:
  drawing(const plbm::output_field& field, const plbm::picture_options& options) {
    const scratch_folder folder;
    range = plbm::write_png(folder / "slice.png", field, options);
    image_.version = PNG_IMAGE_VERSION;
    REQUIRE(png_image_begin_read_from_file(&image_, (folder / "slice.png").c_str()) != 0);
    image_.format = PNG_FORMAT_RGB;
    pixels_.resize(std::size_t{image_.width} * image_.height);
    REQUIRE(png_image_finish_read(&image_, nullptr, pixels_.data(), 0, nullptr) != 0);
  }

  /// Counted from the slice's lower left.
  [[nodiscard]] colour of_cell(int right, int up) const {
    constexpr int zoom = 80;
    constexpr int left_margin = 12;
    constexpr int lower_margin = 64;
    return pixels_.at((image_.height - lower_margin - zoom * up - zoom / 2) * image_.width + left_margin +
                      zoom * right + zoom / 2 + 3);
  }

  plbm::value_range range;

 private:
  png_image image_{};
  std::vector<colour> pixels_;
};

colour shade_for(double value, const plbm::value_range& range) {
  return plbm::detail::colour_map()[std::lround(
      255 * std::clamp((value - range.lowest) / (range.highest - range.lowest), 0.0, 1.0))];
}

TEST_CASE("io/a picture shows each cell of its slice, with walls in grey") {
  const variant kind = variants({.stencil = "d3q19", .collision = "trt"}).at(0);
  const study run(kind, {8, 8, 8});
  run.fluid->set(plbm::velocity, kind.random_vectors(512, 0.01, 1));
  run.fluid->add_wall(plbm::cuboid{{2, 1, 2}, {3, 4, 7}}, {0.1, 0.1, 0});
  const plbm::units scale{.cell_size = 2, .time_step = 0.5};
  for (const auto& [normal, right, up] : {std::array{0, 1, 2}, {1, 0, 2}, {2, 0, 1}}) {
    const std::optional<int> component = normal == 0 ? std::nullopt : std::optional(normal);
    const drawing picture(
        plbm::output_field(*run.fluid, plbm::velocity, ""),
        {.normal = static_cast<plbm::axis>(normal), .at = 2, .component = component, .units = scale});
    std::vector<double> shown;
    for (int k = 0; k < 64; ++k) {
      plbm::cell at{2, 2, 2};
      at[right] = k % 8;
      at[up] = k / 8;
      const array flow = 4 * run.fluid->get(plbm::velocity, at);
      const bool wall = run.fluid->get(plbm::is_wall, at)[0] != 0;
      if (!wall) shown.push_back(component ? flow[*component] : flow.norm());
      CHECK(picture.of_cell(k % 8, k / 8) ==
            (wall ? colour{150, 150, 150} : shade_for(shown.back(), picture.range)));
    }
    CHECK(distance(picture.range.lowest, std::ranges::min(shown)) <= 1e-8);
    CHECK(distance(picture.range.highest, std::ranges::max(shown)) <= 1e-8);
  }
}

TEST_CASE("io/a picture keeps a given range, and marks what is not finite") {
  std::vector<double> values{-5, 0.25, 7, std::numeric_limits<double>::quiet_NaN(), 0, 0, 0, 0};
  const plbm::output_field row(
      plbm::cpu{}, plbm::field_view<double, 1>(values.data(), {{}, {8, 1, 1}}, plbm::layout::flat), "row");
  const drawing picture(row, {.range = plbm::value_range{0, 1}});
  for (int x = 0; x < 3; ++x) CHECK(picture.of_cell(x, 0) == shade_for(values[x], {0, 1}));
  CHECK(picture.of_cell(3, 0) == colour{255, 0, 0});
  CHECK(drawing(row, {}).range.highest == 7);
  std::ranges::fill(values, 3);
  CHECK(drawing(row, {}).of_cell(5, 0) == shade_for(0.5, {0, 1}));
  check_refused([&] { drawing(row, {.units = {.cell_size = 2}}); }, {"'row'", "no dimension"});
}

/// CIE L*, which the map was not made from.
double lightness_of(const colour& coded) {
  const Eigen::Array3d level = Eigen::Array3d(coded[0], coded[1], coded[2]) / 255;
  const Eigen::Array3d light = (level <= 0.04045).select(level / 12.92, ((level + 0.055) / 1.055).pow(2.4));
  return 116 * std::cbrt(Eigen::Vector3d(0.2126, 0.7152, 0.0722).dot(light.matrix())) - 16;
}

TEST_CASE("io/the colour map grows lighter in even steps") {
  const auto map = plbm::detail::colour_map();
  const double mean = (lightness_of(map[255]) - lightness_of(map[0])) / 5;
  CHECK(mean > 15);
  for (int k = 0; k < 255; k += 51)
    CHECK(std::abs((lightness_of(map[k + 51]) - lightness_of(map[k])) / mean - 1) < 0.15);
}

TEST_CASE("io/a bad picture is refused") {
  const scratch_folder folder;
  const study run(flow_kind());
  const auto drawn = [&](const plbm::picture_options& options, const char* name = "slice.png") {
    return [=, &folder, &run] {
      plbm::write_png(folder / name, plbm::output_field(*run.fluid, plbm::velocity, ""), options);
    };
  };
  check_refused<std::out_of_range>(drawn({.at = 5}), {"z = 5"});
  check_refused<std::out_of_range>(drawn({.component = 3}), {"component is 3", "0 to 2"});
  check_refused(drawn({.range = plbm::value_range{1, 1}}), {"range", "rise"});
  check_refused<std::runtime_error>(drawn({}, "no/such.png"), {"no/such.png", "No such"});
  CHECK(folder.files().empty());
}

}  // namespace
}  // namespace test
