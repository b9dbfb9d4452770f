// Every precision on the same problems, and then at its limits.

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
  std::vector<bench::trial> trials;
  std::vector<bench::strain> strains;
};

/// The first is the one that the others are held against.
std::vector<bench::curve> compare_solutions(const std::vector<contender>& all) {
  std::printf("%-20s %-14s %9s %7s %9s %12s\n", "problem", "precision", "MLUPS", "B/cell", "error",
              "from double");
  std::vector<bench::curve> curves;
  for (std::size_t k = 0; k < all[0].trials.size(); ++k) {
    bench::curve& curve = curves.emplace_back(bench::curve{all[0].trials[k].problem, {}});
    Eigen::VectorXd standard;
    for (const contender& each : all) {
      const bench::solution found = each.trials[k].solve("");
      if (standard.size() == 0) standard = found.velocity;
      const double distance =
          (found.velocity - standard).lpNorm<Eigen::Infinity>() / standard.lpNorm<Eigen::Infinity>();
      std::printf("%-20s %-14s %9.1f %7.1f %9.1e %12.1e\n", curve.name.c_str(), each.name.c_str(), found.mlups,
                  found.bytes_per_cell, found.error, distance);
      std::fflush(stdout);
      curve.points.push_back({found.mlups, found.error});
    }
  }
  return curves;
}

void compare_limits(const std::vector<contender>& all) {
  std::printf("\n%-20s", "error with");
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

}  // namespace

int main() try {
  using polylbm::mixed;
  std::vector<contender> all;
  std::vector<std::string> names;
  polylbm::for_each_combination(
      [&]<class P>() {
        names.emplace_back(polylbm::name_of<P>());
        all.push_back({names.back(), bench::trials<P>(), bench::strains<P>()});
      },
      polylbm::policies<double, mixed<float, double>, float, mixed<polylbm::float16, float>>);

  std::ofstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.open("precisions.svg");
  file << bench::chart(compare_solutions(all), names).svg() << std::flush;
  compare_limits(all);
  std::printf("\nThe chart is %s\n", std::filesystem::absolute("precisions.svg").c_str());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
