#include "mpi_row.hpp"
#include "row.hpp"

#include <omp.h>
#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>

#include <cstdio>
#include <exception>
#include <fstream>
#include <set>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

struct request {
  std::vector<std::string> filter;
  std::vector<std::string> precisions;
  int threads = omp_get_max_threads();
  std::string python;
  std::string json_file;
};

struct column {
  std::string precision;
  std::vector<bench::row> rows;
};

std::vector<column> columns(const std::string& python) {
  std::vector<column> all;
  for (const std::string& name : bench::precision_names()) {
    all.push_back({name, bench::rows(name, python)});
    if (name == "float" || name == "double")
      all.back().rows.push_back({"mpi", [=] { return bench::time_two_ranks(name); }});
  }
  return all;
}

nlohmann::ordered_json as_json(const std::string& name, const std::string& precision,
                               const bench::measurement& result) {
  return {{"name", name},
          {"backend", result.backend},
          {"precision", precision},
          {"threads", omp_get_max_threads()},
          {"cells", result.cells},
          {"seconds", result.seconds()},
          {"mlups", result.mlups()},
          {"median_mlups", result.median_mlups()},
          {"spread", result.spread()},
          {"bandwidth_share", result.bandwidth_share()},
          {"bytes_per_cell", result.bytes_per_cell()},
          {"iterations", result.iterations},
          {"efficiency", result.efficiency}};
}

void require_writable(const std::ofstream& file, const std::string& path) {
  if (!file) throw std::runtime_error("cannot write " + path);
}

bool passes(const std::vector<std::string>& filter, const std::string& name) {
  return filter.empty() || std::ranges::count(filter, name) > 0;
}

bool of_peer(const std::string& name) { return name.starts_with("lbmpy"); }

void print_remarks(const request& wanted, const std::string& name, const bench::measurement& result) {
  if (result.iterations > 0) std::printf("  %d iterations", result.iterations);
  if (name == "mpi") std::printf("  %.1f%% of two runs apart", 100 * result.efficiency);
  if (of_peer(name) || (name == "trt" && !wanted.python.empty()))
    std::printf("  median %.1f, spread %.1f%%", result.median_mlups(), 100 * result.spread());
}

/// Precisions side by side. The first has all the rows that the others have.
void run_table(const request& wanted, std::span<const column> precisions, nlohmann::ordered_json& results) {
  const auto is_wanted = [&](const bench::row& row) {
    return passes(wanted.filter, row.name) || of_peer(row.name);
  };
  if (std::ranges::none_of(precisions.front().rows, is_wanted)) return;
  std::printf("\n%-24s", "");
  for (const column& each : precisions) std::printf(" | %-34s", each.precision.c_str());
  std::printf(" | memory\n%-24s", "row");
  for (std::size_t k = 0; k < precisions.size(); ++k)
    std::printf(" | %9s %9s %6s %7s", "MLUPS", "ms", "share", "B/cell");
  std::printf(" | %6s\n", "GB/s");

  for (const bench::row& first : precisions.front().rows) {
    if (!is_wanted(first)) continue;
    const std::string& name = first.name;
    std::vector<bench::measurement> found;
    for (const column& each : precisions) {
      const auto row = std::ranges::find(each.rows, name, &bench::row::name);
      if (row == each.rows.end()) continue;
      found.push_back(row->run());
      results.push_back(as_json(name, each.precision, found.back()));
    }
    std::printf("%-24s", name.c_str());
    for (const bench::measurement& each : found) {
      std::printf(" | %9.1f %9.4f %5.1f%% %7.1f", each.mlups(), 1e3 * each.seconds(),
                  100 * each.bandwidth_share(), each.bytes_per_cell());
    }
    std::printf(" | %6.1f", found.front().memory_rate / 1e9);
    for (const bench::measurement& each : found) print_remarks(wanted, name, each);
    std::printf("\n");
    std::fflush(stdout);
  }
}

void run(const request& wanted) {
  if (wanted.python.empty() && std::ranges::any_of(wanted.filter, of_peer))
    throw std::invalid_argument("the rows of lbmpy need --peer");
  // Appending finds a bad path before the run, and leaves an earlier result whole until there is a new one.
  if (!wanted.json_file.empty())
    require_writable(std::ofstream(wanted.json_file, std::ios::app), wanted.json_file);
  omp_set_num_threads(wanted.threads);

  std::vector<column> all = columns(wanted.python);
  std::erase_if(all, [&](const column& each) { return !passes(wanted.precisions, each.precision); });
  auto results = nlohmann::ordered_json::array();
  for (std::size_t first = 0; first < all.size(); first += 2)
    run_table(wanted, std::span(all).subspan(first, std::min<std::size_t>(2, all.size() - first)), results);
  if (wanted.json_file.empty()) return;
  std::ofstream file(wanted.json_file);
  file << results.dump(2) << '\n' << std::flush;
  require_writable(file, wanted.json_file);
}

}  // namespace

int main(int argc, char** argv) try {
  std::set<std::string> names;
  std::set<std::string> precisions;
  for (const column& each : columns("python")) {
    precisions.insert(each.precision);
    for (const bench::row& row : each.rows) names.insert(row.name);
  }

  request wanted;
  CLI::App app("Times whole steps of polylbm in each precision.");
  app.add_option("--filter", wanted.filter, "Exact row names, separated by commas")
      ->delimiter(',')
      ->check(CLI::IsMember(names));
  app.add_option("--precision", wanted.precisions, "Likewise")
      ->delimiter(',')
      ->check(CLI::IsMember(precisions));
  app.add_option("--side", bench::chosen_side, "Of the large boxes")->check(CLI::Range(32, 4096));
  app.add_option("--threads", wanted.threads, "CPU threads")->check(CLI::Range(1, 4096));
  app.add_flag_callback(
      "--peer", [&] { wanted.python = POLYLBM_PEER_PYTHON; }, "Also time lbmpy, which ./run installs");
  app.add_option("--json", wanted.json_file, "Also write the rows to this file");
  CLI11_PARSE(app, argc, argv);

  run(wanted);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
