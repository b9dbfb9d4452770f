#pragma once

// The cell list. Its bins suit the smallest body, and each pair is found by the larger of the two, so mixed
// sizes cost no more than equal ones.

#include <polylbm/backend/atomics.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/coupling/bodies/contacts/contact.hpp>
#include <polylbm/physics/bodies/gaps.hpp>

#include <cmath>
#include <cstdint>

namespace polylbm::detail {

/// Each bin heads a chain of the bodies whose centres are in it.
struct body_bins {
  box bins;
  vec<double> per_length;
  body_number* heads;
  body_number* next;

  [[nodiscard]] POLYLBM_HOST_DEVICE cell bin_of(const vec<double>& point) const {
    const auto index = [&](int a) { return static_cast<int>(std::floor(point[a] * per_length[a])); };
    return {index(0), index(1), index(2)};
  }
};

struct enter_bin {
  body_bins list;
  const placed_body* placed;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
    cell bin = list.bin_of(placed[index].centre);
    for (int a = 0; a < 3; ++a)
      bin[a] = math::min(bin[a], list.bins.upper[a] - 1);  // a centre on the last face
    list.next[index] =
        atomic_swap(list.heads[memory_index(list.bins, bin)], static_cast<body_number>(index + 1));
  }
};

struct find_pairs : contact_list {
  body_bins list;

  POLYLBM_HOST_DEVICE void operator()(int number, batch_lane own) const {
    const body_batch batch = all.batches[number];
    const placed_body& body = all.placed[batch.body];
    const periodic_images& images = body.images;
    const double reach = 2 * all.states[batch.body].reach() + range_of(all.states[batch.body]);
    const vec<double> around{reach, reach, all.frame.dimensions == 3 ? reach : 0};
    for (int image = -1; image <= 1; ++image) {
      if (image != 0 && images.normal < 0) continue;
      const vec<double> centre = body.centre - image * images.across();
      box near{list.bin_of(centre - around), list.bin_of(centre + around) + cell{1, 1, 1}};
      if (const int a = images.normal; a >= 0)
        near = intersection(near, {replaced(near.lower, a, 0), replaced(near.upper, a, list.bins.upper[a])});
      batch.share(own, static_cast<int>(near.volume()), [&](int k) {
        const extents size = near.size();
        const cell unfolded = near.lower + cell{k % size.x, k / size.x % size.y, k / size.x / size.y};
        const cell bin = wrapped(list.bins, unfolded);
        for (body_number other = list.heads[memory_index(list.bins, bin)]; other != no_body;
             other = list.next[other - 1]) {
          const auto moved = generate<vec<double>>(
              [&](int a) { return images.sides[a] * (unfolded[a] - bin[a]) / list.bins.upper[a]; });
          meet(batch.body, static_cast<int>(other - 1),
               {all.placed[other - 1].centre + moved - centre, 1.0 * image});
        }
      });
    }
  }

 private:
  /// `way` leads from the first's centre to the second's.
  POLYLBM_HOST_DEVICE void meet(int first, int second, const image_point& way) const {
    const body_state& one = all.states[first];
    const body_state& other = all.states[second];
    if (other.reach() > one.reach() || (other.reach() == one.reach() && second >= first)) return;
    const double farthest = one.reach() + other.reach() + range_of(one);
    if (dot(way.lever, way.lever) < farthest * farthest) touch(first, second, way);
  }

  POLYLBM_OUT_OF_LINE POLYLBM_HOST_DEVICE void touch(int first, int second, const image_point& way) const {
    const oval one = all.states[first].outline();
    const oval other = all.states[second].outline();
    const separation between = separation_of(one, other, way.lever);
    const vec<double>& normal = between.normal;
    // Both get the force at one point, which keeps their angular momentum.
    const vec<double> middle = one.tip(normal) + between.gap / 2 * normal;
    const image_point on_other{middle - way.lever, -way.image};
    add({.first = {first, middle, 1 / one.radius(normal)},
         .second = {second, on_other.lever, 1 / other.radius(normal)},
         .between = between,
         .drift = all.placed[second].slip(on_other) - all.placed[first].slip({middle, 0}),
         .is_lubricated = true});
  }
};

}  // namespace polylbm::detail
