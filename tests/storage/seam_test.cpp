#include <support/backend.hpp>
#include <support/each_variant.hpp>

#include <polylbm/polylbm.hpp>

namespace test {

/// Says that its links depend on each other, as those of a storage of moments do. Passes must then read all
/// before they write any.
struct store_apart {
  template <class S, class P, class Backend>
  struct type : plbm::store_populations::type<S, P, Backend> {
    using base = plbm::store_populations::type<S, P, Backend>;
    using base::base;

    struct view_type : base::view_type {
      static constexpr bool independent_links = false;
    };

    [[nodiscard]] view_type view(bool odd, double reference_density) const {
      return {base::view(odd, reference_density)};
    }
  };
};

namespace {

TEST_CASE("storage/walls give the same flow if their links are read and written apart") {
  const variant kind = variants({"d2q9", "double", "trt"}).at(0);
  const auto usual = random_fluid(kind, {.cells = {9, 7, 1}, .viscosity = 0.1});
  plbm::fluid<plbm::d2q9, double, plbm::trt, backend, store_apart> apart(
      {.cells = {9, 7, 1}, .viscosity = 0.1});
  apart.set(plbm::populations, usual->get(plbm::populations));
  const auto run = [](auto& fluid) {
    const plbm::wall rod = fluid.add_wall(plbm::cylinder{.center = {1, 3, 0}, .radius = 2.2}, {0.01, 0.02});
    fluid.step(5);
    return fluid.force_on(rod);
  };
  CHECK(distance(run(apart), run(*usual)) <= kind.rounding());
  CHECK(distance(apart.get(plbm::populations), usual->get(plbm::populations)) <= kind.rounding());
}

}  // namespace
}  // namespace test
