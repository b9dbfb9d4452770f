#include <support/catch.hpp>
#include <support/numbers.hpp>

#include <polylbm/grid/domain.hpp>

namespace test {
namespace {

TEST_CASE("parallel/the split keeps surfaces small, and rows along x whole where it can") {
  using plbm::extents;
  using plbm::detail::best_split;
  CHECK(best_split({128, 128, 128}, 2) == extents{1, 1, 2});
  CHECK(best_split({128, 128, 256}, 2) == extents{1, 1, 2});
  CHECK(best_split({1024, 32, 32}, 8) == extents{8, 1, 1});
  CHECK(best_split({2048, 2048, 2048}, 512) == extents{4, 8, 16});
  CHECK(best_split({500, 500, 1}, 32) == extents{4, 8, 1});
  CHECK(best_split({3, 7, 2}, 7) == extents{1, 7, 1});
  check_refused([] { best_split({4, 4, 4}, 7); }, {"4 x 4 x 4", "7 ranks"});
}

}  // namespace
}  // namespace test
