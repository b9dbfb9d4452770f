#pragma once

#include "arrays.hpp"

#include <polylbm/io/output_field.hpp>

#include <concepts>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>

namespace polylbm::python {

/// A value in each cell: a solver's quantity, or its mean or variance over time. It refers to them.
class any_field {
 public:
  virtual ~any_field() = default;

  [[nodiscard]] virtual const detail::domain& parts() const = 0;
  [[nodiscard]] virtual detail::cell_source source(const detail::source_form& form) const = 0;
  [[nodiscard]] virtual output_field output(const std::string& name) const = 0;
};

/// What only a solver's own quantities offer.
class solver_field : public any_field {
 public:
  [[nodiscard]] virtual int components() const = 0;
  [[nodiscard]] virtual bool is_writable() const = 0;
  [[nodiscard]] virtual Eigen::VectorXd sum(const box& region) const = 0;
  [[nodiscard]] virtual Eigen::MatrixXd profile(axis direction) const = 0;
  [[nodiscard]] virtual time_average average() const = 0;

  /// `values` is a flat array on the host or the backend, or one cell's value on the host if `uniform`.
  virtual void write(detail::change kind, const box& region, std::span<const double> values, bool uniform) = 0;
  virtual void interpolate(const borrowed_array& positions, const borrowed_array& results,
                           const particle_options& options) const = 0;
};

/// The alternative of a variant of quantities that has this name, if there is one.
template <detail::plain_data... Tags>
std::optional<std::variant<Tags...>> quantity_named(std::string_view name, species of,
                                                    std::type_identity<std::variant<Tags...>> /*among*/) {
  std::optional<std::variant<Tags...>> found;
  const auto look_at = [&]<detail::plain_data Tag>(Tag tag) {
    if constexpr (std::derived_from<Tag, detail::species_quantity>) tag.of = of;
    if (Tag::name == name) found = tag;
  };
  (look_at(Tags{}), ...);
  return found;
}

template <detail::solver Solver>
class field_of final : public solver_field {
  using quantity = typename Solver::quantity;
  using writable = typename Solver::writable_quantity;

 public:
  field_of(Solver& solver, std::string_view name, species of = {})
      : solver_(solver),
        which_(quantity_named(name, of, std::type_identity<quantity>{}).value()),
        writable_(quantity_named(name, of, std::type_identity<writable>{})) {}

  [[nodiscard]] const detail::domain& parts() const override { return core_of(solver_).parts(); }
  [[nodiscard]] detail::cell_source source(const detail::source_form& form) const override {
    return core_of(solver_).source(which_, form);
  }
  [[nodiscard]] output_field output(const std::string& name) const override { return {solver_, which_, name}; }

  [[nodiscard]] int components() const override { return core_of(solver_).components(which_); }
  [[nodiscard]] bool is_writable() const override { return writable_.has_value(); }
  [[nodiscard]] Eigen::VectorXd sum(const box& region) const override { return solver_.sum(which_, region); }
  [[nodiscard]] Eigen::MatrixXd profile(axis direction) const override {
    return polylbm::profile(solver_, which_, direction);
  }
  [[nodiscard]] time_average average() const override { return {solver_, which_}; }

  void write(detail::change kind, const box& region, std::span<const double> values, bool uniform) override {
    detail::begin_write(parts(), detail::label_of_quantity(which_), region);
    const detail::any_writer writer = core_of(solver_).writer(writable_.value());
    if (uniform) return detail::write_one_value(writer, parts().ranks(), kind, parts().own(), region, values);
    detail::write_values(
        writer, parts().ranks(), kind, parts().own(), region, components(),
        [&](const box& /*needed*/) { return detail::box_values::of_array(region, components(), values); });
  }

  void interpolate(const borrowed_array& positions, const borrowed_array& results,
                   const particle_options& options) const override {
    const auto at = agreed_particles<particle_vectors>(solver_, "positions", positions);
    const auto into = [&]<detail::plain_data Tag, std::default_initializable Array>(Tag tag, Array /*kind*/) {
      polylbm::interpolate(solver_, tag, at, agreed_particles<Array>(solver_, "results", results), options);
    };
    std::visit(
        [&]<detail::plain_data Tag>([[maybe_unused]] Tag tag) {
          if constexpr (std::same_as<Tag, detail::velocity_tag>) {
            into(tag, writable_particle_vectors{});
          } else if constexpr (std::same_as<Tag, detail::density_tag>) {
            into(tag, writable_particle_scalars{});
          } else if constexpr (detail::ion_quantity_at_points<Tag>) {
            into(tag, detail::particle_array<double, detail::ion_value_size<Tag>>{});
          } else {
            detail::fail(Tag::name,
                         " cannot be interpolated; a fluid's velocity and density can, and all of an "
                         "electrolyte's quantities but the links' fluxes");
          }
        },
        which_);
  }

 private:
  Solver& solver_;
  quantity which_;
  std::optional<writable> writable_;
};

class averaged_field final : public any_field {
 public:
  averaged_field(const solver_field& sampled, const time_average& average, bool is_variance)
      : parts_(sampled.parts()), average_(average), is_variance_(is_variance) {}

  [[nodiscard]] const detail::domain& parts() const override { return parts_; }

  /// Its values are always doubles.
  [[nodiscard]] detail::cell_source source(const detail::source_form& form) const override {
    return detail::seen_in(output("")).values(form.unit);
  }

  [[nodiscard]] output_field output(const std::string& name) const override {
    return is_variance_ ? average_.variance_field(name) : average_.mean_field(name);
  }

 private:
  detail::domain parts_;
  const time_average& average_;
  bool is_variance_;
};

}  // namespace polylbm::python
