#pragma once

// Checkpoints in HDF5. Link `polylbm::checkpoint`.

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"  // the caller may have global names like ours

#include <polylbm/core/errors.hpp>
#include <polylbm/coupling/bodies/suspension.hpp>
#include <polylbm/ek/saving.hpp>
#include <polylbm/io/checkpoint/arrays.hpp>
#include <polylbm/io/checkpoint/reader.hpp>
#include <polylbm/io/checkpoint/writer.hpp>
#include <polylbm/io/file.hpp>
#include <polylbm/io/time_average.hpp>
#include <polylbm/lb/basic_fluid.hpp>
#include <polylbm/lb/saving.hpp>

#include <filesystem>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace polylbm {

/// A file, and what is kept in it: solvers with their bodies, time averages and the caller's own arrays. It
/// refers to them, so they must outlive it. On several ranks its calls are collective.
class checkpoint {
 public:
  template <class... Solvers>
    requires((detail::solver<Solvers> || std::same_as<Solvers, suspension>) && ...)
  explicit checkpoint(std::filesystem::path file, Solvers&... solvers) : file_(std::move(file)) {
    (keep(solvers), ...);
  }

  /// Solvers come before the arrays, since they name the ranks.
  template <detail::solver Solver>
  void keep(Solver& solver) {
    static_assert(!std::is_const_v<Solver>,
                  "polylbm::checkpoint: loading changes the solver, so it must not be const");

    const detail::team& ranks = core_of(solver).parts().ranks();
    if (!parts_.empty() && ranks.size() != ranks_.size())
      detail::fail("the solver is on ", ranks.size(), " ranks, and what the checkpoint keeps already on ",
                   ranks_.size(), "; keep solvers first, with one communicator");
    add(detail::fluid_solver<Solver> ? "a fluid" : "an electrolyte",
        {[&solver](detail::state_writer& out) { core_of(solver).describe(out); },
         [&solver](const detail::state_reader& in) { core_of(solver).admit(in); },
         [&solver](const detail::state_reader& in) { return core_of(solver).prepare(in); },
         [&solver] { return solver.steps(); }, &last_file_of(solver)});
    ranks_ = ranks;
    if constexpr (detail::fluid_solver<Solver>) fluid_ = &core_of(solver).parts();
  }

  /// A fluid's bodies are always kept with it, so this only checks that their fluid came first.
  void keep(const suspension& bodies) const {
    if (&bodies_in(bodies)->parts() != fluid_)
      detail::fail("a suspension is kept with its fluid; keep that first");
  }

  /// A host array with a row for each of this rank's particles: a `std::vector` of numbers or of plain records,
  /// an Eigen vector, or a matrix such as `Matrix3Xd`. Loading resizes it.
  template <detail::storable_array Array>
  void keep(const std::string& name, Array& rows) {
    add(label_of_array(name), detail::array_part(ranks_, name, rows, detail::held::by_each_rank));
  }

  /// Keep the solver that it samples first.
  void keep(const std::string& name, time_average& average) {
    add(label_of_array(name), part_of(average, name));
  }

  /// An array that is the same on all ranks.
  template <detail::storable_array Array>
  void keep_common(const std::string& name, Array& rows) {
    add(label_of_array(name), detail::array_part(ranks_, name, rows, detail::held::in_common));
  }

  template <detail::storable_number Number>
  void keep_common(const std::string& name, Number& value) {
    add(label_of_array(name), detail::number_part(name, value));
  }

  /// Replaces the file once the new one is whole and on the disk.
  void save() const {
    begin("save");
    detail::state_writer out;
    for (const auto& [label, part] : parts_) part.describe(out);
    detail::write_archive(file_, ranks_, out);
    remember(detail::stamp_of(file_));
  }

  /// Makes all that is kept as it was saved, parameters and handles included. The solvers must have the file's
  /// cells and stencil. If the file is refused, nothing has changed.
  void load() const {
    begin("load");
    const std::string stamp = detail::stamp_of(file_);
    detail::archive_reader in(file_, ranks_);
    for (const auto& [label, part] : parts_) part.admit(in);
    in.verify();
    std::vector<std::function<void()>> commits;
    try {
      for (const auto& [label, part] : parts_) commits.push_back(part.prepare(in));
    } catch (const std::logic_error& error) {
      in.refuse("what it holds does not suit the solver (", error.what(), ")");
    }
    for (const auto& commit : commits) commit();
    remember(stamp);
  }

  /// Whether the solvers are still at the step where they last saved or loaded this file, and it is unchanged.
  [[nodiscard]] bool is_current() const {
    begin("compare with");
    const std::string stamp = detail::stamp_of(file_);
    bool any_solver = false;
    bool same = !stamp.empty();
    for (const auto& [label, part] : parts_) {
      if (part.last_file == nullptr) continue;
      any_solver = true;
      same = same && *part.last_file == mark_of(stamp, part);
    }
    return ranks_.any(ranks_.rank() == 0 && any_solver && same);
  }

  [[nodiscard]] bool exists() const {
    begin("look for");
    bool found = false;
    detail::on_first_rank(ranks_, [&] { found = std::filesystem::exists(file_); });
    return ranks_.any(found);
  }

  /// Throws if `save` could not even start.
  void require_writable() const {
    begin("probe");
    detail::on_first_rank(ranks_, [&] { detail::require_writable(file_); });
  }

 private:
  static std::string label_of_array(const std::string& name) {
    if (name.empty() || name == "." || name.find_first_of(std::string_view("/\0", 2)) != std::string::npos)
      detail::fail("an array is named '", name.c_str(),
                   "'; HDF5 needs a name that is not empty or '.', without '/' and NUL");
    return detail::text("the array '", name, "'");
  }

  void add(const std::string& label, detail::checkpoint_part part) {
    if (!parts_.emplace(label, std::move(part)).second)
      detail::fail("the checkpoint keeps ", label, " already");
  }

  [[nodiscard]] std::string labels() const {
    std::string all;
    for (const auto& [label, part] : parts_) all += ", " + label;
    return all;
  }

  [[nodiscard]] std::string mark_of(const std::string& stamp, const detail::checkpoint_part& solver) const {
    return detail::text(stamp, labels(), " at step ", solver.steps());
  }

  void remember(const std::string& stamp) const {
    for (const auto& [label, part] : parts_) {
      if (part.last_file != nullptr) *part.last_file = mark_of(stamp, part);
    }
  }

  void begin(std::string_view call) const {
    ranks_.require_same(call, " the checkpoint ", file_.string(), labels());
    if (parts_.empty()) detail::fail("the checkpoint keeps nothing; give it a solver");
  }

  std::filesystem::path file_;
  detail::team ranks_;
  const detail::domain* fluid_ = nullptr;
  std::map<std::string, detail::checkpoint_part> parts_;
};

}  // namespace polylbm

#pragma GCC diagnostic pop
