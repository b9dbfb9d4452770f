#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/units.hpp>
#include <polylbm/io/block_gatherer.hpp>
#include <polylbm/io/canvas.hpp>
#include <polylbm/io/colours.hpp>
#include <polylbm/io/output_field.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace polylbm {

struct value_range {
  double lowest = 0;
  double highest = 0;
};

struct picture_options {
  axis normal = axis::z;               ///< of the slice; the other two axes run to the right and upwards
  std::optional<int> at{};             ///< its coordinate; by default the middle
  std::optional<int> component{};      ///< by default the magnitude, if there are several
  std::optional<value_range> range{};  ///< by default that of the values shown
  polylbm::units units{};              ///< of the values and the range
};

namespace detail {

/// One axis of a picture. Each pixel shows the cell at its centre.
struct pixel_axis {
  int along;
  std::int64_t cells;
  std::int64_t pixels;

  /// The first pixel that shows this cell, counted from the slice's corner, or a later one.
  [[nodiscard]] int first_of(int offset) const {
    return static_cast<int>((2 * pixels * offset + cells - 1) / (2 * cells));
  }
};

/// A slice of a field, with its title and colour bar.
template <on_demand = void>
class picture {
 public:
  /// Collective. Only the first rank keeps the pixels.
  picture(const observed& field, const picture_options& options)
      : title_(field.name), hatches_(field.lives_in_walls) {
    const team& ranks = field.parts.ranks;
    const value_range given = options.range.value_or(value_range{0, 1});
    ranks.require_same("a picture of ", field.name, " across axis ", static_cast<int>(options.normal), " at ",
                       options.at.value_or(-1), ", component ", options.component.value_or(-1), ", from ",
                       given.lowest, " to ", given.highest, " with ", options.units);
    if (!(given.lowest < given.highest && std::isfinite(given.highest - given.lowest)))
      fail("the picture's range is from ", given.lowest, " to ", given.highest,
           "; it must be finite, and rise");
    const cell_source values = field.values(field.unit_in(options.units));
    choose_component(values.components, options.component);
    choose_slice(field.parts.whole, options);
    if (ranks.rank() == 0) samples_.resize(right_.pixels * up_.pixels);
    sample(field, values);
    range_ = options.range.value_or(ranks.gather(range_)[0]);
    if (range_.lowest > range_.highest) range_ = {};
  }

  [[nodiscard]] value_range range() const { return range_; }

  [[nodiscard]] canvas drawn() const {
    constexpr int margin = 12;
    constexpr int line = canvas::letter_height + margin;
    constexpr int least_bar = 360;
    constexpr int most_title = 2048;
    const auto map = colour_map();
    const auto width = static_cast<int>(right_.pixels);
    const auto height = static_cast<int>(up_.pixels);
    const int bar = std::max(width, least_bar);
    canvas sheet(2 * margin + std::max(bar, std::min(length_of(title_), most_title)),
                 margin + 3 * line + height + margin);
    sheet.print(margin, margin, title_);
    sheet.paint(margin, margin + line, width, height, [&](int x, int y) {
      return shade(samples_[(height - 1 - y) * right_.pixels + x], (x + y) % 8 < 2, map);
    });
    const int below = 2 * margin + line + height;
    sheet.paint(margin, below, bar, canvas::letter_height + margin / 2,
                [&](int x, int /*y*/) { return map[x * map.size() / bar]; });
    const std::string highest = label_of(range_.highest);
    sheet.print(margin, below + line, label_of(range_.lowest));
    sheet.print(margin + bar - length_of(highest), below + line, highest);
    return sheet;
  }

 private:
  struct pixel {
    double value = 0;
    bool wall = false;
  };

  static int length_of(const std::string& words) {
    return static_cast<int>(words.size()) * canvas::letter_width;
  }

  /// With enough digits to tell the two ends apart.
  [[nodiscard]] std::string label_of(double value) const {
    const double size = std::max(std::abs(range_.lowest), std::abs(range_.highest));
    const double span = range_.highest - range_.lowest;
    return text_to(span > 0 ? std::clamp(3 + static_cast<int>(std::log10(size / span)), 3, 8) : 3, value);
  }

  void choose_component(int components, std::optional<int> given) {
    if (given && (*given < 0 || *given >= components))
      fail<std::out_of_range>("the component is ", *given, "; '", title_, "' has those from 0 to ",
                              components - 1);
    component_ = components == 1 ? 0 : given;
    if (components == 1) return;
    title_ = !given            ? text('|', title_, '|')
             : components == 3 ? text(title_, ' ', "xyz"[*given])
                               : text(title_, '[', *given, ']');
  }

  /// Small slices grow by a whole factor, large ones shrink, and thin ones are stretched.
  void choose_slice(const box& whole, const picture_options& options) {
    constexpr int usual = 640;
    constexpr int most = 2048;
    constexpr int least = 32;
    const int normal = index_of(options.normal);
    const int at = options.at.value_or(whole.lower[normal] + whole.size()[normal] / 2);
    if (at < whole.lower[normal] || at >= whole.upper[normal] || whole.empty())
      fail<std::out_of_range>("the slice is at ", "xyz"[normal], " = ", at, "; it must lie in ", whole);
    slice_ = sheet_of(whole, normal, at);
    if (whole.size()[normal] > 1) title_ += text(" at ", "xyz"[normal], " = ", at);
    const int longest = std::max({slice_.size().x, slice_.size().y, slice_.size().z});
    const double zoom = longest > most ? 1.0 * most / longest : std::max(usual / longest, 1);
    const auto axis_of = [&](int a) {
      return pixel_axis{a, slice_.size()[a],
                        std::max<std::int64_t>(std::lround(zoom * slice_.size()[a]), least)};
    };
    right_ = axis_of(normal == 0 ? 1 : 0);
    up_ = axis_of(normal == 2 ? 1 : 2);
  }

  /// The walls travel as one more component, so that the range can leave them out.
  void sample(const observed& field, const cell_source& values) {
    const std::optional<cell_source> walls = field.walls ? std::optional(field.walls()) : std::nullopt;
    const cell_source pairs{type_of<double>, 2, [&](const box& block, array_order order, std::byte* out) {
                              fill_pairs(values, walls, block, order, reinterpret_cast<double*>(out));
                            }};
    block_gatherer{}.gather(
        field.parts, slice_, pairs, [&](const box& block, std::span<const std::byte> bytes) {
          in_flat_order(block, [&](cell at) {
            const std::int64_t index = 2 * flat_index(block, at);
            keep(at - slice_.lower,
                 {element_of<double>(bytes, index), element_of<double>(bytes, index + 1) != 0});
          });
        });
  }

  void fill_pairs(const cell_source& values, const std::optional<cell_source>& walls, const box& piece,
                  array_order order, double* out) const {
    for_each_block(piece, sizeof(double) * values.components, order, [&](const box& block) {
      std::vector<std::byte> raw(block.volume() * values.cell_bytes());
      std::vector<std::byte> marks(block.volume());
      Eigen::MatrixXd numbers(values.components, block.volume());
      values.fill(block, order, raw.data());
      if (walls) walls->fill(block, order, marks.data());
      convert_elements(values.type, raw, type_of<double>, reinterpret_cast<std::byte*>(numbers.data()));
      in_flat_order(block, [&](cell at) {
        const std::int64_t index = flat_index(block, at);
        double* const pair = out + 2 * flat_index(piece, at);
        pair[0] = component_ ? numbers(*component_, index) : numbers.col(index).norm();
        pair[1] = static_cast<double>(marks[index]);
      });
    });
  }

  void keep(cell offset, const pixel& seen) {
    if (std::isfinite(seen.value) && (hatches_ || !seen.wall))
      range_ = {std::min(range_.lowest, seen.value), std::max(range_.highest, seen.value)};
    for (int y = up_.first_of(offset[up_.along]); y < up_.first_of(offset[up_.along] + 1); ++y) {
      const auto row = samples_.begin() + y * right_.pixels;
      std::fill(row + right_.first_of(offset[right_.along]), row + right_.first_of(offset[right_.along] + 1),
                seen);
    }
  }

  [[nodiscard]] colour shade(const pixel& seen, bool on_stripe, const std::array<colour, 256>& map) const {
    if (seen.wall && (on_stripe || !hatches_)) return {150, 150, 150};
    if (!std::isfinite(seen.value)) return {255, 0, 0};
    const double span = range_.highest - range_.lowest;
    const double along = span > 0 ? std::clamp((seen.value - range_.lowest) / span, 0.0, 1.0) : 0.5;
    return map[std::isnan(along) ? 0 : std::lround(255 * along)];
  }

  std::string title_;
  bool hatches_;
  std::optional<int> component_;
  box slice_;
  pixel_axis right_{};
  pixel_axis up_{};
  std::vector<pixel> samples_;  ///< from the bottom left
  value_range range_{std::numeric_limits<double>::infinity(), -std::numeric_limits<double>::infinity()};
};

/// Returns the bar's range. Only the first rank calls `write`. Collective.
template <on_demand Use = void>
value_range draw_picture(const observed& field, const picture_options& options,
                         function_ref<void(const canvas&)> write) {
  const picture<Use> slice(field, options);
  on_first_rank(field.parts.ranks, [&] { write(slice.drawn()); });
  return slice.range();
}

}  // namespace detail
}  // namespace polylbm
