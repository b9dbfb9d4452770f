#pragma once

#include <support/catch.hpp>

#include <polylbm/geometry/chambers.hpp>
#include <polylbm/stencil/shipped.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <random>
#include <set>
#include <vector>

namespace test {

/// A random sample whose chambers are numbered from 1 by flooding them cell by cell. Solid cells hold 0.
template <polylbm::stencil S>
std::vector<int> flooded_sample(const polylbm::box& whole, double porosity, unsigned seed) {
  namespace inner = polylbm::detail;
  constexpr int unvisited = -1;
  std::mt19937 random(seed);
  std::vector<int> numbers(whole.volume());
  for (int& each : numbers) each = std::bernoulli_distribution(porosity)(random) ? unvisited : 0;
  int count = 0;
  inner::in_flat_order(whole, [&](polylbm::cell source) {
    if (numbers[inner::flat_index(whole, source)] == unvisited) ++count;
    for (std::vector<polylbm::cell> front{source}; !front.empty();) {
      const polylbm::cell at = inner::wrapped(whole, front.back());
      front.pop_back();
      if (numbers[inner::flat_index(whole, at)] != unvisited) continue;
      numbers[inner::flat_index(whole, at)] = count;
      for (const polylbm::cell step : S::velocities) front.push_back(at + step);
    }
  });
  return numbers;
}

/// The rows are padded, as they are on a GPU.
template <polylbm::stencil S>
void check_chambers(const polylbm::detail::domain& parts, double porosity) {
  namespace inner = polylbm::detail;
  const polylbm::box& stored = parts.part().stored;
  const std::ptrdiff_t row = stored.size().x + 3;
  for (unsigned seed = 1; seed <= 5; ++seed) {
    const std::vector<int> sample = flooded_sample<S>(parts.whole(), porosity, seed);
    const auto expected = [&](polylbm::cell at) {
      return static_cast<inner::chamber>(
          sample[inner::flat_index(parts.whole(), inner::wrapped(parts.whole(), at))]);
    };
    std::vector<inner::solid_slot> owners(row * stored.size().y * stored.size().z);
    const inner::owner_map map{{owners.data(), stored.lower, {1, row, row * stored.size().y}}};
    inner::in_flat_order(stored, [&](polylbm::cell at) { map.owners(at) = expected(at) == 0 ? 1 : 0; });
    const inner::chambers<> found(polylbm::cpu{}, parts, {inner::velocity_set_of<S>, map, parts.part()});

    std::vector<std::array<inner::chamber, 2>> pairs;
    inner::in_flat_order(parts.own(), [&](polylbm::cell at) {
      if (expected(at) != 0) pairs.push_back({expected(at), found.of(at)});
    });
    pairs = parts.ranks().gather_lists(pairs);
    std::set<inner::chamber> numbers;
    for (const auto& pair : pairs) numbers.insert(pair[1]);
    CHECK(std::ssize(numbers) == std::ranges::max(sample));
    CHECK(std::set(pairs.begin(), pairs.end()).size() == numbers.size());
  }
}

}  // namespace test
