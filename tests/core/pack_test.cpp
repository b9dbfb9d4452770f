#include <support/catch.hpp>
#include <support/numbers.hpp>

#include <polylbm/core/math.hpp>
#include <polylbm/core/mixed.hpp>
#include <polylbm/core/philox.hpp>

#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <vector>

namespace test {
namespace {

using plbm::detail::from_lanes;
using plbm::detail::full_pack;
using plbm::detail::lanes_of;

/// In how many lanes a function of two packs differs by a bit from the same function of plain numbers.
template <class Real, class Function>
int lanes_that_differ(const Function& function) {
  using pack = full_pack<Real>;
  using bits = plbm::detail::bits_of<Real>;
  std::vector<Real> values{0, -Real{0}, 1, 1, -1, std::numeric_limits<Real>::denorm_min()};
  for (const double value : random_array(250 + lanes_of<pack>, 0, 3, 1))
    values.push_back(static_cast<Real>(value));
  int wrong = 0;
  for (int k = 0; k < 250; ++k) {
    const pack found = function(pack::load(&values[k]), pack::load(&values[k + 1]));
    for (int lane = 0; lane < lanes_of<pack>; ++lane) {
      const Real expected = function(values[k + lane], values[k + lane + 1]);
      wrong += std::bit_cast<bits>(Real{found.lanes[lane]}) == std::bit_cast<bits>(expected) ? 0 : 1;
    }
  }
  return wrong;
}

TEMPLATE_TEST_CASE("core/each lane of a pack computes what a plain number does", "", float, double) {
  namespace math = plbm::math;
  const auto agrees = [](const auto& function) { return lanes_that_differ<TestType>(function) == 0; };
  CHECK(agrees([](auto a, auto b) { return (2 - a) / (b + 4); }));
  CHECK(agrees([](auto a, auto b) { return -(a * b); }));
  CHECK(agrees([](auto a, auto b) { return math::sqrt(math::abs(a + b)); }));
  CHECK(agrees([](auto a, auto b) { return math::min(a, b) - math::max(a, 1); }));
  CHECK(agrees([](auto a, auto b) { return math::select((a < b && a >= 0) || !(b > -1), a, 7); }));
  CHECK(
      agrees([](auto a, auto b) { return math::select(a == b, 2 * a, math::select(a <= 0 && b != 1, b, a)); }));
  CHECK(agrees([](auto a, auto b) { return math::exp(a) + math::log(4 + b); }));
  CHECK(agrees([](auto a, auto b) { return math::pow(math::abs(a), b); }));
}

TEST_CASE("core/Philox gives each lane of a pack the words of its own counter") {
  using words = full_pack<std::uint32_t>;
  const array random = random_array(4 * lanes_of<words>, 0x1p31, 0x1p31, 2);
  const auto word = [&](int lane, int j) { return static_cast<std::uint32_t>(random[4 * lane + j]); };
  constexpr std::uint64_t key = 0x299f31d0a4093822;
  plbm::vec<words, 4> counters{};
  for (int j = 0; j < 4; ++j) counters[j] = from_lanes<words>([&](int lane) { return word(lane, j); });
  const plbm::vec<words, 4> found = plbm::detail::philox(counters, key);
  for (int lane = 0; lane < lanes_of<words>; ++lane) {
    const auto expected =
        plbm::detail::philox({word(lane, 0), word(lane, 1), word(lane, 2), word(lane, 3)}, key);
    for (int j = 0; j < 4; ++j) CHECK(std::uint32_t{found[j].lanes[lane]} == expected[j]);
  }
}

using half_storage = plbm::mixed<plbm::float16, float>;
using float_storage = plbm::mixed<float, double>;

TEMPLATE_TEST_CASE("core/a mixed precision stores and loads a pack as it does each value", "", half_storage,
                   float_storage) {
  using Real = typename TestType::compute_type;
  using pack = full_pack<Real>;
  int wrong = 0;
  for (int exponent = -45; exponent < 6; ++exponent) {  // from below 16 bits' range to beyond it
    const array values = random_array(lanes_of<pack>, 0, std::ldexp(1, exponent), 100 + exponent);
    const array dithers = random_array(lanes_of<pack>, 0, 0.5, 200 + exponent);
    std::array<typename TestType::storage_type, lanes_of<pack>> stored{};
    plbm::detail::encode<TestType>(stored[0], from_lanes<pack>(values), from_lanes<pack>(dithers));
    const pack loaded = plbm::detail::decode<TestType, pack>(stored[0]);
    for (int lane = 0; lane < lanes_of<pack>; ++lane) {
      const auto expected = TestType::store(static_cast<Real>(values[lane]), static_cast<Real>(dithers[lane]));
      wrong += stored[lane] == expected && loaded.lanes[lane] == TestType::load(expected) ? 0 : 1;
    }
  }
  CHECK(wrong == 0);
}

}  // namespace
}  // namespace test
