#include <physics/cases.hpp>
#include <support/catch.hpp>

namespace test {
namespace {

void check_results(const results& found) {
  REQUIRE(!found.empty());
  for (const result& each : found) {
    INFO(each.what << ", " << each.model << ": expected " << each.expected << ", measured " << each.measured);
    CHECK(each.holds());
  }
}

TEST_CASE("physics/Taylor-Green vortex") { check_results(taylor_green(depth::brief)); }
TEST_CASE("physics/Poiseuille flow") { check_results(poiseuille(depth::brief)); }
TEST_CASE("physics/Couette flow") { check_results(couette(depth::brief)); }
TEST_CASE("physics/sphere array") { check_results(sphere_array(depth::brief)); }
TEST_CASE("physics/porous medium") { check_results(porous_medium(depth::brief)); }
TEST_CASE("physics/lid-driven cavity") { check_results(cavity(depth::brief)); }

}  // namespace
}  // namespace test
