#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>

#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>

namespace polylbm::detail {

/// The share of the way from a point outside a solid to one inside at which it begins. As it is constexpr, a
/// GPU can call it too.
template <std::predicate<vec<double>> Holds>
constexpr double crossing_of(const Holds& holds, const vec<double>& outside, const vec<double>& inside) {
  double share = 0.5;
  for (int halving = 2; halving < 28; ++halving)
    share += (holds(outside + share * (inside - outside)) ? -1.0 : 1.0) / (1 << halving);
  return share;
}

/// What is known of a shape's surface, as plain data that kernels can read. The simplest shapes have a signed
/// distance.
struct surface {
  enum class form : std::uint8_t { none, plane, sphere, cylinder, cuboid };

  form kind = form::none;
  bool inverted = false;  ///< whether the solid is the shape's complement
  vec<double> centre{};   ///< of a plane, any point in it
  vec<double> along{};    ///< a plane's unit normal, a cylinder's unit axis, or a cuboid's half sides
  double radius = 0;
  double half_length = 0;
  cell period{};            ///< the box's sides, or 0 along the axes on which the shape does not wrap
  cell farthest{};          ///< how many images beyond the nearest may reach a point
  bool along_axes = false;  ///< whether all its faces are known to be flat, and normal to an axis

  [[nodiscard]] POLYLBM_HOST_DEVICE bool known() const { return kind != form::none; }

  /// The distance to the nearest image, which is negative inside the solid.
  [[nodiscard]] POLYLBM_HOST_DEVICE double distance(const vec<double>& point) const {
    const auto nearest = generate<vec<double>>([&](int a) {
      const double offset = point[a] - centre[a];
      return period[a] == 0 ? offset : offset - period[a] * std::round(offset / period[a]);
    });
    const box images = grown(only({}), farthest);
    double least = std::numeric_limits<double>::infinity();
    for (std::int64_t k = 0; k < images.volume(); ++k) {
      const cell image = cell_at(images, k);
      const double own =
          from_centre(generate<vec<double>>([&](int a) { return nearest[a] + 1.0 * image[a] * period[a]; }));
      least = own < least ? own : least;
    }
    return inverted ? -least : least;
  }

  /// The share of the way from a point outside to one inside at which the surface lies. Where the distances do
  /// not say so, the solid ends on a cell's face, as a plane does at the end of the box, and the share is 1/2.
  [[nodiscard]] POLYLBM_HOST_DEVICE double crossing(const vec<double>& outside,
                                                    const vec<double>& inside) const {
    if (!known() || distance(outside) < 0 || distance(inside) > 0) return 0.5;
    return crossing_of([this](const vec<double>& point) { return distance(point) <= 0; }, outside, inside);
  }

 private:
  /// The distance to the intersection of up to three slabs or tubes at right angles, from that to each.
  POLYLBM_HOST_DEVICE static double to_intersection(const vec<double>& each) {
    const double largest = std::fmax(each[0], std::fmax(each[1], each[2]));
    if (largest <= 0) return largest;
    return length_of(generate<vec<double>>([&](int a) { return std::fmax(each[a], 0.0); }));
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE double from_centre(const vec<double>& offset) const {
    if (kind == form::sphere) return length_of(offset) - radius;
    if (kind == form::cuboid)
      return to_intersection(generate<vec<double>>([&](int a) { return std::abs(offset[a]) - along[a]; }));
    const double height = dot(offset, along);
    if (kind == form::plane) return height;
    return to_intersection({length_of(offset - height * along) - radius, std::abs(height) - half_length,
                            -std::numeric_limits<double>::infinity()});
  }
};

}  // namespace polylbm::detail
