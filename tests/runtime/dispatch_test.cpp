#include <support/catch.hpp>

#include <polylbm/dispatch.hpp>

#include <set>
#include <string>
#include <vector>

namespace test {
namespace {

template <class... Policies>
std::string joined_names() {
  return (... + (std::string(polylbm::name_of<Policies>()) + ' '));
}

TEST_CASE("dispatch/names become types, over the whole product") {
  using polylbm::choice;
  std::set<std::string> seen;
  const auto round_trip = [&]<class S, class P, class C>() {
    const std::string chosen = polylbm::dispatch(
        []<class... Chosen>() { return joined_names<Chosen...>(); }, choice(polylbm::stencils, S::name),
        choice(polylbm::precisions, polylbm::name_of<P>()), choice(polylbm::collisions, C::name));
    CHECK(chosen == joined_names<S, P, C>());
    seen.insert(chosen);
  };
  polylbm::for_each_combination(round_trip, polylbm::stencils, polylbm::precisions, polylbm::collisions);
  CHECK(seen.size() == 24);
}

struct own_policy {
  static constexpr const char* name = "mine";
};

TEST_CASE("dispatch/an unknown name lists the known ones") {
  CHECK(polylbm::names_of(polylbm::precisions) == std::vector<std::string>{"float", "double"});
  check_refused([] { polylbm::choice(polylbm::stencils, "D3Q19"); }, {"'D3Q19'", "d2q9, d3q19, d3q27"});
  check_refused([] { polylbm::choice(polylbm::policies<polylbm::trt, own_policy>, ""); }, {"''", "trt, mine"});
  check_refused([] { polylbm::choice(polylbm::thermal_collisions, "trt"); }, {"thermal_bgk, thermal_trt"});
}

}  // namespace
}  // namespace test
