// Random sequences of public calls, over all features at once.

#include <io/study.hpp>
#include <support/random_calls.hpp>

#include <cstdint>
#include <vector>

namespace test {
namespace {

constexpr int calls_in_a_run = 60;

/// A planar run is ten times as cheap.
int seeds_for(const variant& kind) { return kind.dimensions == 2 ? 24 : 6; }

TEST_CASE("together/both storages balance, and agree in any order of calls") {
  coverage seen;
  for (const variant& moments : world_fluids("moments")) {
    const variant populations = variants({moments.stencil, "double", "mrt", true}).at(0);
    for (int seed = 0; seed < seeds_for(moments); ++seed) {
      INFO(moments.name() << ", seed " << seed);
      CHECK(distance(random_calls(moments, seed, seen).run(calls_in_a_run),
                     random_calls(populations, seed, seen).run(calls_in_a_run)) <
            100 * world_ions().rounding());
    }
  }
  CHECK(seen.balances ==
        std::set<std::string>{"mass", "mass with openings", "momentum", "momentum with bodies", "species"});
  for (const std::string first : random_calls::features) {
    for (const std::string second : random_calls::features) {
      INFO(first << " with " << second);
      CHECK(seen.stepped_together.contains({first, second}));
    }
  }
}

TEST_CASE("together/a run resumes bit for bit after any call") {
  const scratch_folder folder;
  coverage seen;
  for (const char* const storage : {"populations", "moments"}) {
    for (const variant& kind : world_fluids(storage)) {
      for (int seed = 100; seed < 100 + seeds_for(kind) / 3; ++seed) {
        INFO(kind.name() << ", seed " << seed);
        CHECK(distance(random_calls(kind, seed, seen).run(calls_in_a_run, folder / "state.h5"),
                       random_calls(kind, seed, seen).run(calls_in_a_run)) == 0);
      }
    }
  }
}

}  // namespace
}  // namespace test
