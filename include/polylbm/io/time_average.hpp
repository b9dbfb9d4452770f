#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/field/running_sums.hpp>
#include <polylbm/field/solver_access.hpp>
#include <polylbm/field/state/reader.hpp>
#include <polylbm/field/state/writer.hpp>
#include <polylbm/io/checkpoint/part.hpp>
#include <polylbm/io/output_field.hpp>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>

namespace polylbm {

/// The mean and the variance over time of a quantity, in each cell. It keeps them in double on the solver's
/// backend, and refers to the solver, which must outlive it. On several ranks its calls are collective.
class time_average {
 public:
  template <detail::solver Solver, detail::plain_data Q>
  time_average(const Solver& solver, Q which)
      : quantity_(detail::observe(solver, which, "")),
        parts_(core_of(solver).parts()),
        sample_([&solver, which] { return kernels_of(solver, which).source({}); }),
        components_(sample_().components),
        new_sums_([&solver, components = components_] {
          return detail::running_sums_for(core_of(solver), components);
        }),
        sums_(parts_.ranks().agreed(new_sums_)) {}

  template <detail::solver Solver, detail::plain_data Q>
  time_average(const Solver&& solver, Q which) = delete;

  /// Adds the present values. On one GPU this only queues the work.
  void sample() {
    parts_.ranks().require_same("a sample of ", quantity_.name);
    sums_->add(sample_(), samples_ + 1);
    ++samples_;
  }

  /// Forgets all samples.
  void reset() {
    parts_.ranks().require_same("resetting the average of ", quantity_.name);
    sums_ = parts_.ranks().agreed(new_sums_);
    samples_ = 0;
  }

  [[nodiscard]] std::uint64_t samples() const { return samples_; }

  // These return flat arrays, as `get` does, which hold 0 before the first sample. The variance is the mean
  // squared deviation of each component.

  [[nodiscard]] Eigen::VectorXd mean(const box& region) const { return read(detail::running::mean, region); }
  [[nodiscard]] Eigen::VectorXd mean(cell at) const { return mean(inside(at)); }
  [[nodiscard]] Eigen::VectorXd mean() const { return mean(parts_.whole()); }

  [[nodiscard]] Eigen::VectorXd variance(const box& region) const {
    return read(detail::running::squares, region);
  }
  [[nodiscard]] Eigen::VectorXd variance(cell at) const { return variance(inside(at)); }
  [[nodiscard]] Eigen::VectorXd variance() const { return variance(parts_.whole()); }

  // These are for files and pictures, and refer to the average. They are named as "mean_velocity" by default.

  [[nodiscard]] output_field mean_field(const std::string& name = {}) const {
    return field(detail::running::mean, name);
  }

  [[nodiscard]] output_field variance_field(const std::string& name = {}) const {
    return field(detail::running::squares, name);
  }

  /// How a checkpoint keeps it.
  friend detail::checkpoint_part part_of(time_average& average, const std::string& name) {
    return average.part("averages/" + name);
  }

 private:
  [[nodiscard]] std::string name_of(detail::running which) const {
    return (which == detail::running::mean ? "mean_" : "variance_") + quantity_.name;
  }

  [[nodiscard]] box inside(cell at) const {
    detail::require_inside(at, parts_.whole());
    return detail::only(at);
  }

  [[nodiscard]] detail::cell_source source(detail::running which, double unit) const {
    const auto count = static_cast<double>(std::max<std::uint64_t>(samples_, 1));
    return sums_->source(which, which == detail::running::mean ? unit : unit / count);
  }

  [[nodiscard]] Eigen::VectorXd read(detail::running which, const box& region) const {
    return detail::read_box(parts_, name_of(which), region, [&] { return source(which, 1); });
  }

  [[nodiscard]] output_field field(detail::running which, const std::string& name) const {
    detail::observed seen = quantity_;
    seen.name = name.empty() ? name_of(which) : name;
    seen.values = [this, which](double unit) { return source(which, unit); };
    if (const auto& powers = quantity_.powers; powers && which == detail::running::squares)
      seen.powers = dimension{2 * powers->length, 2 * powers->time, 2 * powers->mass, 2 * powers->charge};
    return output_field(std::move(seen));
  }

  detail::checkpoint_part part(const std::string& group) {
    const auto describe = [=, this](detail::state_writer& out) {
      out.put_text(group + "/quantity", quantity_.name);
      out.put(group + "/samples", samples_);
      out.put(group + "/mean", parts_, sums_->source(detail::running::mean, 1));
      out.put(group + "/squares", parts_, sums_->source(detail::running::squares, 1));
    };
    const auto admit = [=, this](const detail::state_reader& in) {
      if (const std::string found = in.words(group + "/quantity"); found != quantity_.name)
        in.refuse("'", group, "' averages ", found, ", and not ", quantity_.name);
    };
    const auto prepare = [=, this](const detail::state_reader& in) {
      const auto fresh =
          std::make_shared<std::unique_ptr<detail::running_sums>>(parts_.ranks().agreed(new_sums_));
      in.read(group + "/mean", parts_.whole(), parts_.own(), (*fresh)->sink(detail::running::mean));
      in.read(group + "/squares", parts_.whole(), parts_.own(), (*fresh)->sink(detail::running::squares));
      return [this, fresh, count = in.value<std::uint64_t>(group + "/samples")] {
        sums_ = std::move(*fresh);
        samples_ = count;
      };
    };
    return {describe, admit, prepare};
  }

  detail::observed quantity_;
  detail::domain parts_;
  std::function<detail::cell_source()> sample_;
  int components_;
  std::function<std::unique_ptr<detail::running_sums>()> new_sums_;
  std::unique_ptr<detail::running_sums> sums_;
  std::uint64_t samples_ = 0;
};

}  // namespace polylbm
