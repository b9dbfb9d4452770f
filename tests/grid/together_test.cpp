#include <support/random_calls.hpp>
#include <support/ranks.hpp>

#include <vector>

namespace test {
namespace {

TEST_CASE("mpi/random calls give on any split what they give on one rank") {
  coverage seen;
  int seed = 200 + 20 * everyone().size();
  for (const char* const storage : {"populations", "moments"}) {
    const variant kind = world_fluids(storage).back();
    for_each_split(random_calls::cells_for(kind), [&](const plbm::communicator& ranks) {
      INFO(kind.name() << ", seed " << ++seed);
      check_same(random_calls(kind.on(ranks), seed, seen).run(40), random_calls(kind, seed, seen).run(40),
                 100 * world_ions().rounding());
    });
  }
}

}  // namespace
}  // namespace test
