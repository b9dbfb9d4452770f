#include <support/catch.hpp>
#include <support/numbers.hpp>

#include <polylbm/core/box.hpp>
#include <polylbm/core/values.hpp>

#include <array>
#include <type_traits>

namespace test {
namespace {

static_assert(!std::is_convertible_v<double, plbm::vector3>);
static_assert(!std::is_convertible_v<Eigen::Vector2d, plbm::vector3>);
static_assert(!std::is_convertible_v<Eigen::Matrix3d, plbm::values<9>>, "its order would be ambiguous");

TEST_CASE("core/an input vector is zero by default, and converts from numbers and from Eigen") {
  const auto same = [](const plbm::vector3& given, const Eigen::Vector3d& expected) {
    return plbm::detail::to_result(given) == expected;
  };
  const int two = 2;
  const Eigen::Matrix3d matrix = Eigen::Vector3d(1, 2, 3) * Eigen::RowVector3d(1, 10, 100);
  CHECK(same({}, {0, 0, 0}));
  CHECK(same({1, two, 0.5F}, {1, 2, 0.5}));
  CHECK(same({1, two}, {1, 2, 0}));
  CHECK(same(std::array{1, 2, 3}, {1, 2, 3}));
  CHECK(same(Eigen::Vector3f(1, 2, 3), {1, 2, 3}));
  CHECK(same(2 * matrix.row(1), {4, 40, 400}));
  CHECK(same(matrix * Eigen::Vector3d::UnitY(), {10, 20, 30}));
}

TEST_CASE("core/flat arrays have x slowest, and cells wrap") {
  const plbm::box region{{-1, 2, 5}, {2, 4, 9}};
  std::int64_t next = 0;
  plbm::detail::in_flat_order(region, [&](plbm::cell at) {
    CHECK(plbm::detail::flat_index(region, at) == next);
    CHECK(plbm::detail::cell_at(region, next++) == at);
    CHECK(plbm::detail::wrapped(region, at + plbm::cell{-30, 2, 400}) == at);
    CHECK(plbm::detail::neighbour(region, at, {1, -1, 1}) ==
          plbm::detail::wrapped(region, at + plbm::cell{1, -1, 1}));
  });
  CHECK(next == 24);
  CHECK(plbm::detail::cell_at(region, 1) == plbm::cell{-1, 2, 6});
}

}  // namespace
}  // namespace test
