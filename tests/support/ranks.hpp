#pragma once

#include <support/each_electrolyte.hpp>
#include <support/each_variant.hpp>

#include <polylbm/mpi.hpp>

#include <cstddef>
#include <string_view>
#include <vector>

// These tests use CHECK and never REQUIRE: a rank that left a test early would be out of step with the others.

namespace test {

inline MPI_Comm all_ranks() {
  static const struct running {
    running() {
      int granted = 0;
      MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
    }
    ~running() { MPI_Finalize(); }
  } mpi;
  return MPI_COMM_WORLD;
}

inline const plbm::communicator& everyone() {
  MPI_Comm all = all_ranks();
  static const plbm::communicator ranks(all);
  return ranks;
}

inline bool is_last_rank() { return everyone().rank() + 1 == everyone().size(); }

/// Ranks that share a GPU wait for its time slices, so there 8 of them take the split with corners only.
template <class Body>
void for_each_split(plbm::extents cells, const Body& body) {
  const int ranks = everyone().size();
  const bool few = ranks == 8 && std::string_view(POLYLBM_TEST_BACKEND) == "gpu";
  plbm::detail::in_flat_order({{1, 1, 1}, {cells.x + 1, cells.y + 1, cells.z + 1}}, [&](plbm::cell split) {
    if (split.x * split.y * split.z != ranks || (few && (split.x != 2 || split.z > 2 || split.y == 1))) return;
    INFO("split " << split);
    body(plbm::communicator(all_ranks(), {.split = plbm::extents{split.x, split.y, split.z}}));
  });
}

/// The columns that this rank passes, wherever those particles lie. With three ranks or more, rank 1 has none.
template <class Matrix>
Matrix share_of(const Matrix& all) {
  const int size = everyone().size();
  const auto start = [&](int rank) { return all.cols() * (rank == 1 && size > 2 ? 2 : rank) / size; };
  return all.middleCols(start(everyone().rank()), start(everyone().rank() + 1) - start(everyone().rank()));
}

/// One rank passes all particles, and keeps of its results the share that the split run has.
struct particle_share {
  bool split;

  [[nodiscard]] Eigen::MatrixXd passed(const Eigen::MatrixXd& all) const { return split ? share_of(all) : all; }
  [[nodiscard]] array kept(const Eigen::MatrixXd& found) const {
    return (split ? found : share_of(found)).reshaped();
  }
};

inline void check_same(const std::vector<array>& split, const std::vector<array>& alone, double tolerance) {
  CHECK(split.size() == alone.size());
  for (std::size_t k = 0; k < std::min(split.size(), alone.size()); ++k) {
    INFO("result " << k << " on rank " << everyone().rank());
    CHECK(distance(split[k], alone[k]) <= tolerance);
  }
}

/// `run(kind)` must give on every split what it gives on one rank.
template <class Variant, class Run>
void check_splits(const Variant& kind, plbm::extents cells, const Run& run, double in_double = 1e-12) {
  const std::vector<array> alone = run(kind);
  for_each_split(cells, [&](const plbm::communicator& ranks) {
    check_same(run(kind.on(ranks)), alone, kind.single() ? 5 * kind.rounding() : in_double);
  });
}

/// Any that all builds have.
inline variant plain_kind() { return variants({.stencil = "d3q19", .collision = "trt"}).at(0); }
inline ion_variant ion_kind(std::string_view poisson) {
  return ion_variants({.links = "d3q27", .poisson = poisson}).at(0);
}

}  // namespace test
