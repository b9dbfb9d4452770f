#pragma once

#include <polylbm/core/errors.hpp>
#include <polylbm/geometry/forms/form.hpp>
#include <polylbm/geometry/shapes.hpp>

#include <algorithm>
#include <cmath>

namespace polylbm::detail {

inline auto form_of(const plane& solid, const box_part& /*part*/) {
  require_finite("the plane's point", solid.point);
  const vec<double> normal = unit_vector("the plane's normal", solid.normal);
  const surface outline{.kind = surface::form::plane,
                        .centre = solid.point,
                        .along = normal,
                        .along_axes = std::ranges::count(normal.elements, 0.0) == 2};
  // The normal as it was given decides, so that it is not rounded.
  return form{{outline}, [solid](const vec<double>& point) {
                return dot<vec<double>>(point - vec<double>(solid.point), solid.normal) < 0;
              }};
}

inline auto form_of(const sphere& solid, const box_part& /*part*/) {
  require_finite("the sphere's center", solid.center);
  require_non_negative("the sphere's radius", solid.radius);
  const vec<double> centre = solid.center;
  const double radius = solid.radius;
  return form{{{.kind = surface::form::sphere, .centre = centre, .radius = radius}, {{radius, radius, radius}}},
              [=](const vec<double>& point) { return dot(point - centre, point - centre) < radius * radius; }};
}

/// How far a disc of radius 1 reaches along an axis, from the cosine between that and its normal.
inline double reach_of_disc(double cosine) { return std::sqrt(1 - cosine * cosine); }

inline auto form_of(const cylinder& solid, const box_part& /*part*/) {
  require_finite("the cylinder's center", solid.center);
  require_non_negative("the cylinder's radius", solid.radius);
  if (!(solid.length >= 0)) require_non_negative("the cylinder's length", solid.length);
  const surface rod{.kind = surface::form::cylinder,
                    .centre = solid.center,
                    .along = unit_vector("the cylinder's axis", solid.axis),
                    .radius = solid.radius,
                    .half_length = solid.length / 2};
  reach extent;
  for (int a = 0; a < 3; ++a) {
    const double cosine = std::abs(rod.along[a]);
    extent.half_width[a] = (cosine > 0 ? cosine * rod.half_length : 0) + rod.radius * reach_of_disc(cosine);
    extent.nearest_suffices[a] = cosine == 0 || cosine == 1;
  }
  return form{{rod, extent}, [rod](const vec<double>& point) {
                const double height = dot(point - rod.centre, rod.along);
                const vec<double> radial = point - rod.centre - height * rod.along;
                return -rod.half_length <= height && height < rod.half_length &&
                       dot(radial, radial) < rod.radius * rod.radius;
              }};
}

inline auto form_of(const cuboid& solid, const box_part& /*part*/) {
  require_finite("the cuboid's lower corner", solid.lower);
  require_finite("the cuboid's upper corner", solid.upper);
  const vec<double> lower = solid.lower;
  const vec<double> upper = solid.upper;
  for (int a = 0; a < 3; ++a) {
    if (!(upper[a] > lower[a])) {
      fail("the cuboid's upper corner is ", upper, "; it must lie above the lower one, ", lower,
           ", on each axis");
    }
  }
  const surface outline{.kind = surface::form::cuboid,
                        .centre = 0.5 * (lower + upper),
                        .along = 0.5 * (upper - lower),
                        .along_axes = true};
  return form{{outline, {outline.along}}, [=](const vec<double>& point) {
                return lower[0] <= point[0] && point[0] < upper[0] && lower[1] <= point[1] &&
                       point[1] < upper[1] && lower[2] <= point[2] && point[2] < upper[2];
              }};
}

/// An ellipsoid's three axes, as unit vectors.
inline vec<vec<double>> axes_of(const ellipsoid& solid) {
  const vec<double> first = unit_vector("the ellipsoid's first axis", solid.first_axis);
  vec<double> second = first[0] == 0 && first[1] == 0 ? vec<double>{1, 0, 0} : cross({0, 0, 1}, first);
  if (solid.second_axis) second = *solid.second_axis;
  const vec<double> across = cross(first, unit_vector("the ellipsoid's second axis", second));
  if (length_of(across) < 1e-8)
    fail("the ellipsoid's second axis is ", second, "; it must not lie along the first");
  const vec<double> third = (1 / length_of(across)) * across;
  return {first, cross(third, first), third};
}

inline auto form_of(const ellipsoid& solid, const box_part& /*part*/) {
  require_finite("the ellipsoid's center", solid.center);
  const vec<double> centre = solid.center;
  const vec<double> radii = solid.radii;
  for (const double radius : radii.elements) require_positive("a radius of the ellipsoid", radius);
  const vec<vec<double>> axes = axes_of(solid);
  reach extent;
  for (int a = 0; a < 3; ++a) {
    const vec<double> parts{radii[0] * axes[0][a], radii[1] * axes[1][a], radii[2] * axes[2][a]};
    extent.half_width[a] = std::hypot(parts[0], parts[1], parts[2]);
    extent.nearest_suffices[a] = std::ranges::count(parts.elements, 0.0) == 2;
  }
  return form{{{.centre = centre}, extent}, [=](const vec<double>& point) {
                const auto scaled =
                    generate<vec<double>>([&](int k) { return dot(point - centre, axes[k]) / radii[k]; });
                return dot(scaled, scaled) < 1;
              }};
}

inline auto form_of(const cone& solid, const box_part& /*part*/) {
  require_finite("the cone's base", solid.base);
  require_finite("the cone's tip", solid.tip);
  require_non_negative("the cone's radius", solid.radius);
  require_non_negative("the cone's tip radius", solid.tip_radius);
  const vec<double> base = solid.base;
  const vec<double> tip = solid.tip;
  const vec<double> along = unit_vector("the way from the cone's base to its tip", tip - base);
  const double length = dot(tip - base, along);
  const auto corner = [&](double sign) {
    return generate<vec<double>>([&](int a) {
      const double disc = reach_of_disc(along[a]);
      return sign * std::max(sign * base[a] + solid.radius * disc, sign * tip[a] + solid.tip_radius * disc);
    });
  };
  return form{bounds::between(corner(-1), corner(1), false), [=](const vec<double>& point) {
                const double height = dot(point - base, along);
                const vec<double> radial = point - base - height * along;
                const double radius = solid.radius + (solid.tip_radius - solid.radius) * height / length;
                return 0 <= height && height < length && dot(radial, radial) < radius * radius;
              }};
}

}  // namespace polylbm::detail
