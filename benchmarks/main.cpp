#include "mpi_row.hpp"
#include "row.hpp"

#include <omp.h>
#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

struct request {
  std::vector<std::string> filter;
  int threads = omp_get_max_threads();
  std::string json_file;
};

nlohmann::ordered_json report(const std::string& name, const char* precision,
                              const bench::measurement& result) {
  std::printf(" | %9.1f %8.4f %5.1f%% %7.1f", result.mlups(), 1e3 * result.seconds,
              100 * result.bandwidth_share(), result.bytes_per_cell());
  return {{"name", name},
          {"backend", result.backend},
          {"precision", precision},
          {"threads", omp_get_max_threads()},
          {"cells", result.cells},
          {"seconds", result.seconds},
          {"mlups", result.mlups()},
          {"bandwidth_share", result.bandwidth_share()},
          {"bytes_per_cell", result.bytes_per_cell()},
          {"iterations", result.iterations},
          {"efficiency", result.efficiency}};
}

std::vector<bench::row> with_mpi(std::vector<bench::row> rows, const std::string& precision) {
  rows.push_back({"mpi", [=] { return bench::time_two_ranks(precision); }});
  return rows;
}

void require_writable(const std::ofstream& file, const std::string& path) {
  if (!file) throw std::runtime_error("cannot write " + path);
}

void run(const request& wanted, const std::vector<bench::row>& singles,
         const std::vector<bench::row>& doubles) {
  // Appending finds a bad path before the run, and leaves an earlier result whole until there is a new one.
  if (!wanted.json_file.empty())
    require_writable(std::ofstream(wanted.json_file, std::ios::app), wanted.json_file);
  omp_set_num_threads(wanted.threads);

  std::printf("%-15s | %-33s | %-33s | memory\n%-15s", "", "float", "double", "row");
  for (int k = 0; k < 2; ++k) std::printf(" | %9s %8s %6s %7s", "MLUPS", "ms", "share", "B/cell");
  std::printf(" | %6s\n", "GB/s");

  auto results = nlohmann::ordered_json::array();
  for (std::size_t k = 0; k < singles.size(); ++k) {
    const std::string& name = singles[k].name;
    if (!wanted.filter.empty() && std::ranges::count(wanted.filter, name) == 0) continue;
    const bench::measurement in_float = singles[k].run();
    const bench::measurement in_double = doubles[k].run();
    std::printf("%-15s", name.c_str());
    results.push_back(report(name, "float", in_float));
    results.push_back(report(name, "double", in_double));
    std::printf(" | %6.1f", in_float.memory_rate / 1e9);
    if (in_double.iterations > 0)
      std::printf("  %d and %d iterations", in_float.iterations, in_double.iterations);
    if (name == "mpi")
      std::printf("  %.1f%% and %.1f%% of two runs apart", 100 * in_float.efficiency,
                  100 * in_double.efficiency);
    std::printf("\n");
    std::fflush(stdout);
  }
  if (wanted.json_file.empty()) return;
  std::ofstream file(wanted.json_file);
  file << results.dump(2) << '\n' << std::flush;
  require_writable(file, wanted.json_file);
}

}  // namespace

int main(int argc, char** argv) try {
  const auto singles = with_mpi(bench::rows<float>(), "float");
  std::vector<std::string> names(singles.size());
  std::ranges::transform(singles, names.begin(), &bench::row::name);

  request wanted;
  CLI::App app("Times whole steps of polylbm, float beside double.");
  app.add_option("--filter", wanted.filter, "Exact row names, separated by commas")
      ->delimiter(',')
      ->check(CLI::IsMember(names));
  app.add_option("--threads", wanted.threads, "CPU threads")->check(CLI::Range(1, 4096));
  app.add_option("--json", wanted.json_file, "Also write the rows to this file");
  CLI11_PARSE(app, argc, argv);

  run(wanted, singles, with_mpi(bench::rows<double>(), "double"));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
