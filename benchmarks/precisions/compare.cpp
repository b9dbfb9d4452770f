// Every precision and storage on the same problems, and then at its limits.

#include "chart.hpp"
#include "trial.hpp"

#include <polylbm/core/mixed.hpp>
#include <polylbm/dispatch.hpp>

#include <cstddef>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace {

struct contender {
  std::string name;
  std::string storage;
  std::vector<bench::trial> trials;
  std::vector<bench::strain> strains;
};

/// Each is held against the last one in double.
std::vector<bench::curve> compare_solutions(const std::vector<contender>& all) {
  std::printf("%-20s %-14s %-12s %9s %7s %9s %12s\n", "problem", "precision", "storage", "MLUPS", "B/cell",
              "error", "from double");
  std::vector<bench::curve> curves;
  for (std::size_t k = 0; k < all[0].trials.size(); ++k) {
    bench::curve& curve = curves.emplace_back(bench::curve{all[0].trials[k].problem, {}});
    Eigen::VectorXd standard;
    for (const contender& each : all) {
      const bench::solution found = each.trials[k].solve("");
      if (each.name == "double") standard = found.velocity;
      const double distance =
          (found.velocity - standard).lpNorm<Eigen::Infinity>() / standard.lpNorm<Eigen::Infinity>();
      std::printf("%-20s %-14s %-12s %9.1f %7.1f %9.1e %12.1e\n", curve.name.c_str(), each.name.c_str(),
                  each.storage.c_str(), found.mlups, found.bytes_per_cell, found.error, distance);
      std::fflush(stdout);
      curve.points.push_back({found.mlups, found.error});
    }
  }
  return curves;
}

void compare_limits(const std::vector<contender>& all) {
  std::printf("\n%-20s", all[0].storage.c_str());
  for (const contender& each : all) std::printf(" %14s", each.name.c_str());
  for (std::size_t k = 0; k < all[0].strains.size(); ++k) {
    std::printf("\n%-20s", all[0].strains[k].name.c_str());
    for (const contender& each : all) {
      try {
        std::printf(" %14.1e", each.strains[k].error());
      } catch (const std::exception& refusal) {
        if (std::string(refusal.what()).find("precision") == std::string::npos) throw;
        std::printf(" %14s", "refused");
      }
    }
  }
  std::printf("\n");
}

template <bench::format F>
contender contender_in() {
  return {std::string(polylbm::name_of<typename F::precision>()), std::string(F::storage::name),
          bench::trials<F>(), bench::strains<F>()};
}

}  // namespace

int main() try {
  using polylbm::mixed;
  constexpr auto precisions =
      polylbm::policies<double, mixed<float, double>, float, mixed<polylbm::float16, float>>;
  std::vector<contender> populations;
  std::vector<contender> moments;
  polylbm::for_each_combination(
      [&]<class P>() {
        populations.push_back(contender_in<bench::populations_in<P>>());
        moments.push_back(contender_in<bench::moments_in<P>>());
      },
      precisions);
  std::vector<contender> all = populations;
  all.insert(all.end(), moments.begin(), moments.end());

  std::ofstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.open("precisions.svg");
  file << bench::chart(compare_solutions(all), polylbm::names_of(precisions)).svg() << std::flush;
  compare_limits(populations);
  compare_limits(moments);
  std::printf("\nThe chart is %s\n", std::filesystem::absolute("precisions.svg").c_str());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
