#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace polylbm::detail {

/// Red, green and blue, in sRGB.
using colour = std::array<std::uint8_t, 3>;

/// From Ottosson's Oklab, in which equal distances look equal.
inline colour from_oklab(const Eigen::Vector3d& lab) {
  const Eigen::Matrix3d to_cones{
      {1, 0.3963377774, 0.2158037573}, {1, -0.1055613458, -0.0638541728}, {1, -0.0894841775, -1.2914855480}};
  const Eigen::Matrix3d to_light{{4.0767416621, -3.3077115913, 0.2309699292},
                                 {-1.2684380046, 2.6097574011, -0.3413193965},
                                 {-0.0041960863, -0.7034186147, 1.7076147010}};
  const Eigen::Array3d light = (to_light * (to_cones * lab).array().cube().matrix()).array().max(0).min(1);
  const Eigen::Array3d coded = (light <= 0.0031308).select(12.92 * light, 1.055 * light.pow(1 / 2.4) - 0.055);
  const Eigen::Array3<std::uint8_t> bytes = (255 * coded).round().cast<std::uint8_t>();
  return {bytes[0], bytes[1], bytes[2]};
}

/// A helix from dark violet to pale yellow. Lightness and hue change at constant rates, at the most colour that
/// sRGB holds all the way, so every step looks as large as any other, also in grey.
inline std::array<colour, 256> colour_map() {
  constexpr double chroma = 0.098;
  std::array<colour, 256> map{};
  for (int k = 0; k < 256; ++k) {
    const double along = k / 255.0;
    const double hue = (310 - 210 * along) * std::numbers::pi / 180;
    map[k] = from_oklab({0.27 + 0.68 * along, chroma * std::cos(hue), chroma * std::sin(hue)});
  }
  return map;
}

}  // namespace polylbm::detail
