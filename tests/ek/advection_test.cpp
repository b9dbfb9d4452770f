#include <support/each_electrolyte.hpp>
#include <support/warnings.hpp>

#include <vector>

namespace test {
namespace {

TEST_CASE("ions/second order makes no new extrema, in any direction and box") {
  for_each_electrolyte({.scheme = "second_order_central"}, [](const ion_variant& kind) {
    std::uint64_t seed = 0;
    for (const plbm::extents cells : {plbm::extents{9, 7, 6}, {70, 3, 2}, {1, 12, 5}, {2, 1, 40}}) {
      const auto ions = kind.make({.cells = cells});
      const array steps = random_array(ions->volume(), 0, 1, ++seed).cwiseSign().cwiseMax(0);
      const array start = steps + 0.5 * steps.cwiseProduct(random_array(ions->volume(), 0, 1, ++seed));
      const std::vector all{ions->add_species({.name = "still"}, start),
                            ions->add_species({.name = "spreads", .diffusion = 0.05}, start)};
      ions->fill(plbm::solvent_velocity, Eigen::Vector3d(random_array(3, 0, 0.13, ++seed)));
      for (int step = 0; step < 10; ++step) {
        const std::vector before{ions->density(all[0]), ions->density(all[1])};
        ions->step();
        for (const int s : {0, 1}) {
          CHECK(ions->density(all[s]).minCoeff() >= before[s].minCoeff() - kind.rounding());
          CHECK(ions->density(all[s]).maxCoeff() <= before[s].maxCoeff() + kind.rounding());
        }
      }
      CHECK(distance(ions->density(all[0]), start) > 0.1);
      CHECK(distance(ions->amount(all[0]), start.sum()) <= kind.rounding());
    }
  });
}

TEST_CASE("ions/second order keeps densities positive in a rough flow among solids, and needs no warning") {
  for_each_electrolyte({.scheme = "second_order_central"}, [](const ion_variant& kind) {
    warning_trap warnings;
    const auto ions = kind.make({.cells = {11, 9, 8}});
    ions->add_boundary(plbm::sphere{{3, 4, 4}, 2.4}, plbm::no_flux{});
    ions->add_boundary(plbm::smooth{plbm::sphere{{8, 0.3, 1}, 2.4}}, plbm::no_flux{});
    const plbm::species dye =
        ions->add_species({.name = "dye"}, random_array(ions->volume(), 0, 1, 1).cwiseMax(0));
    ions->set(plbm::solvent_velocity, random_array(3 * ions->volume(), 0, 0.04, 2));
    const double before = ions->amount(dye);
    ions->step(30);
    ions->check();
    CHECK(ions->density(dye).minCoeff() >= -kind.rounding());
    CHECK(distance(ions->amount(dye), before) <= kind.rounding());
    warnings.check({});
  });
}

}  // namespace
}  // namespace test
