#pragma once

#include <polylbm/io/colours.hpp>
#include <polylbm/io/xml.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace polylbm::detail {

/// Seven rows of five dots, a byte for each. Letters are capitals, and any other character is a box.
inline std::uint64_t glyph_of(char32_t character) {
  constexpr std::u32string_view known = U"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ _+-.,=|()[]/";
  constexpr std::uint64_t glyphs[] = {
      0x0E11131519110E, 0x040C040404040E, 0x0E11010204081F, 0x1E01010E01011E, 0x02060A121F0202,
      0x1F101E0101110E, 0x0608101E11110E, 0x1F010204080808, 0x0E11110E11110E, 0x0E11110F01020C,
      0x0E11111F111111, 0x1E11111E11111E, 0x0E11101010110E, 0x1E11111111111E, 0x1F10101E10101F,
      0x1F10101E101010, 0x0E11101711110F, 0x1111111F111111, 0x0E04040404040E, 0x0702020202120C,
      0x11121418141211, 0x1010101010101F, 0x111B1515111111, 0x11191513111111, 0x0E11111111110E,
      0x1E11111E101010, 0x0E11111115120D, 0x1E11111E141211, 0x0F10100E01011E, 0x1F040404040404,
      0x1111111111110E, 0x11111111110A04, 0x11111115151B11, 0x11110A040A1111, 0x11110A04040404,
      0x1F01020408101F, 0x00000000000000, 0x0000000000001F, 0x0004041F040400, 0x0000001F000000,
      0x00000000000C0C, 0x000000000C0408, 0x00001F001F0000, 0x04040404040404, 0x02040808080402,
      0x08040202020408, 0x0E08080808080E, 0x0E02020202020E, 0x01010204081010};
  static_assert(std::size(glyphs) == known.size());
  const std::size_t index = known.find(character >= U'a' && character <= U'z' ? character - 32 : character);
  return index < known.size() ? glyphs[index] : 0x1F11111111111F;
}

/// Pixels in rows, from the top left.
class canvas {
 public:
  static constexpr int dot = 2;
  static constexpr int letter_width = 6 * dot;
  static constexpr int letter_height = 7 * dot;

  canvas(int width, int height)
      : width_(width), height_(height), pixels_(std::size_t{1} * width * height, {255, 255, 255}) {}

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int height() const { return height_; }
  [[nodiscard]] const colour* pixels() const { return pixels_.data(); }

  /// `shade(x, y)` counts from the rectangle's corner. What lies past the right edge is left out.
  template <std::invocable<int, int> Shade>
  void paint(int left, int top, int width, int height, const Shade& shade) {
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width && left + x < width_; ++x)
        pixels_[std::size_t{1} * (top + y) * width_ + left + x] = shade(x, y);
    }
  }

  void print(int left, int top, std::string_view words) {
    for (; !words.empty() && left < width_; left += letter_width) {
      const std::uint64_t glyph = glyph_of(take_character(words));
      paint(left, top, 5 * dot, letter_height, [&](int x, int y) {
        return (glyph >> (8 * (6 - y / dot) + 4 - x / dot) & 1U) != 0 ? colour{32, 32, 32}
                                                                      : colour{255, 255, 255};
      });
    }
  }

 private:
  int width_;
  int height_;
  std::vector<colour> pixels_;
};

}  // namespace polylbm::detail
