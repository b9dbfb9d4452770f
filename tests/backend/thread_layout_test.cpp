#include <support/catch.hpp>
#include <support/numbers.hpp>

#include <polylbm/backend/thread_layout.hpp>

#include <cstdint>
#include <random>
#include <vector>

namespace test {
namespace {

TEST_CASE("backend/the divider is exact below 2^31") {
  std::mt19937 generator(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test must repeat
  int wrong = 0;
  for (int trial = 0; trial < 100000; ++trial) {
    const auto divisor = static_cast<std::uint32_t>(1 + (generator() >> (2 + trial % 30)));
    const plbm::detail::divider divider(divisor);
    const auto any = static_cast<std::uint32_t>(generator() >> 1U);
    for (const std::uint32_t number : {0U, any, any - any % divisor, divisor - 1, 0x7fffffffU}) {
      wrong += divider.quotient(number) == number / divisor ? 0 : 1;
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("backend/a launch's threads cover each cell once") {
  for (const plbm::box region :
       {plbm::box{{0, 0, 0}, {1, 1, 1}}, {{-3, 5, 2}, {247, 8, 4}}, {{1, 1, 1}, {6, 40, 3}}}) {
    const plbm::detail::thread_layout layout(region);
    std::vector<int> visits(region.volume());
    for (std::uint32_t thread = 0; thread < layout.threads() + 200; ++thread) {
      if (layout.has(layout.cell_of(thread)))
        ++visits.at(plbm::detail::flat_index(region, layout.cell_of(thread)));
    }
    CHECK(visits == std::vector<int>(visits.size(), 1));
  }
}

TEST_CASE("backend/a huge box is cut into launches that 32 bits can count") {
  for (const plbm::extents size : {plbm::extents{2000, 2001, 2003}, {70000, 70001, 1}, {1 << 28, 3, 5}}) {
    std::int64_t cells = 0;
    plbm::detail::for_each_launch(plbm::box(size), [&](const plbm::detail::thread_layout& layout) {
      CHECK(layout.threads() >= layout.region().volume());
      CHECK(layout.threads() < 0x7fff0000U);
      cells += layout.region().volume();
    });
    CHECK(cells == plbm::box(size).volume());
  }
}

}  // namespace
}  // namespace test
