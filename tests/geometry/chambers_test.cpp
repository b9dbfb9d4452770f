#include <geometry/random_chambers.hpp>

namespace test {
namespace {

TEST_CASE("chambers/they are those of a flood along the stencil's links, near the percolation threshold") {
  using polylbm::detail::domain;
  check_chambers<polylbm::d2q9>(domain({31, 23, 1}), 0.38);
  check_chambers<polylbm::d3q19>(domain({13, 11, 9}), 0.14);
  check_chambers<polylbm::d3q27>(domain({13, 11, 9}), 0.1);
  check_chambers<polylbm::d3q19>(domain({1, 17, 2}), 0.4);
  check_chambers<polylbm::d3q19>(domain({3, 3, 3}), 0);
}

}  // namespace
}  // namespace test
