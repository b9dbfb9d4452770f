#include <support/catch.hpp>
#include <support/numbers.hpp>

#include <polylbm/core/philox.hpp>

#include <array>
#include <bit>
#include <set>

namespace test {
namespace {

using words = std::array<std::uint32_t, 4>;

TEST_CASE("core/Philox4x32-10 gives the known answers that Random123 publishes") {
  const auto philox = [](plbm::detail::random_words counter, std::uint64_t key) {
    return std::bit_cast<words>(plbm::detail::philox(counter, key));
  };
  CHECK(philox({0, 0, 0, 0}, 0) == words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
  CHECK(philox({~0U, ~0U, ~0U, ~0U}, ~0ULL) == words{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd});
  CHECK(philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822) ==
        words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}

TEST_CASE("core/each bit of seed, step, channel and cell changes the draw") {
  std::set<words> seen;
  const auto draw = [&](std::uint64_t seed, std::uint64_t step, std::uint32_t channel,
                        plbm::vec<std::uint32_t> index) {
    CHECK(seen.insert(std::bit_cast<words>(
                          plbm::detail::philox(plbm::detail::counter_of(step, channel, index), seed)))
              .second);
  };
  draw(0, 0, 0, {});
  for (unsigned bit = 0; bit < 64; ++bit) {
    draw(1ULL << bit, 0, 0, {});
    if (bit < 40) draw(0, 1ULL << bit, 0, {});
    if (bit < 4) draw(0, 0, 1U << bit, {});
    for (int a = 0; a < 3 && bit < 28; ++a) {
      plbm::vec<std::uint32_t> index{};
      index[a] = 1U << bit;
      draw(0, 0, 0, index);
    }
  }
}

TEST_CASE("core/noise has mean 0 and variance 1, in float too") {
  array values(65536);
  for (std::uint32_t bits = 0; bits < 65536; ++bits)
    values[bits] = plbm::detail::unit_noise<float>(bits << 16U, 3);
  CHECK((values + values.reverse()).isZero(0));
  CHECK(distance(values.squaredNorm() / 65536, 1) <= 2e-7);
}

}  // namespace
}  // namespace test
