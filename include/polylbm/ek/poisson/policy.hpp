#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/core/policy.hpp>
#include <polylbm/core/precision.hpp>
#include <polylbm/ek/poisson/medium.hpp>
#include <polylbm/field/field_view.hpp>
#include <polylbm/grid/domain.hpp>

#include <any>
#include <concepts>
#include <cstddef>
#include <memory>
#include <string_view>
#include <utility>

namespace polylbm {

/// Asks for the periodic φ with −ε∇²φ = q. Both views lie on the backend, with the same strides and an x stride
/// of 1, and are the same in every call. `potential` holds the last answer.
template <detail::native_real Real>
struct poisson_problem {
  field_view<const Real> charge;
  field_view<Real> potential;
  double permittivity;
};

/// No solver: the potential is zero until it is set, and charges do not change it.
struct no_poisson {
  static constexpr std::string_view name = "no_poisson";
};

namespace detail {

template <class Policy, class Real, class Backend>
using solver_of = decltype(std::declval<const Policy&>().solver(std::declval<Backend>(),
                                                                std::declval<const poisson_problem<Real>&>()));

}  // namespace detail

/// `no_poisson`, or a value whose `solver(backend, problem)` makes an object with `solve(problem)`.
template <class Policy, class Real, class Backend>
concept poisson_for =
    std::semiregular<Policy> &&
    (std::same_as<Policy, no_poisson> || requires(detail::solver_of<Policy, Real, Backend> solver,
                                                  poisson_problem<Real> problem) { solver.solve(problem); });

namespace detail {

/// Whether the policy can take electrodes and a permittivity that varies.
template <class Policy, class Real, class Backend>
concept poisson_in_media =
    requires(solver_of<Policy, Real, Backend> solver, medium<Real> layout) { solver.set_medium(layout); };

/// A shipped policy specialises this with `make(policy, backend, parts)`.
template <class Policy, class Real>
struct split_solver {};

/// Whether the policy can solve on several ranks, and under shear. Its solver then writes no ghosts.
template <class Policy, class Real, class Backend>
concept poisson_on_ranks = requires(const Policy& policy, Backend backend, domain parts) {
  split_solver<Policy, Real>::make(policy, backend, parts);
};

/// Hides the policy, so that the rest of an electrolyte is compiled once for all of them.
template <native_real Real>
class potential_solver {
 public:
  virtual ~potential_solver() = default;
  virtual void solve(const poisson_problem<Real>& problem) = 0;
  virtual void set_medium(const medium<Real>& layout) = 0;
  virtual void set_shear(const sheared_box& shear) = 0;
  /// What the next solution starts from, if that is not the potential.
  [[nodiscard]] virtual field_view<double> iterate() const = 0;
  [[nodiscard]] virtual int iterations() const = 0;

  /// What a user's solver says that it holds. The shipped ones' buffers count themselves.
  [[nodiscard]] virtual std::size_t uncounted_bytes() const = 0;
};

template <native_real Real, backend Backend, poisson_for<Real, Backend> Policy>
class solver_adapter final : public potential_solver<Real> {
 public:
  solver_adapter(const Policy& policy, Backend backend, const domain& parts,
                 const poisson_problem<Real>& problem)
      : solver_([&] {
          if constexpr (poisson_on_ranks<Policy, Real, Backend>) {
            return split_solver<Policy, Real>::make(policy, backend, parts);
          } else {
            return policy.solver(counted_in(backend, nullptr), problem);
          }
        }()) {}

  void solve(const poisson_problem<Real>& problem) override { solver_.solve(problem); }

  void set_medium([[maybe_unused]] const medium<Real>& layout) override {
    if constexpr (poisson_in_media<Policy, Real, Backend>) solver_.set_medium(layout);
  }
  void set_shear([[maybe_unused]] const sheared_box& shear) override {
    if constexpr (poisson_on_ranks<Policy, Real, Backend>) solver_.set_shear(shear);
  }
  [[nodiscard]] field_view<double> iterate() const override {
    if constexpr (requires { solver_.last_iterate(); }) return solver_.last_iterate();
    return {};
  }
  [[nodiscard]] int iterations() const override {
    if constexpr (requires { solver_.iterations(); }) return solver_.iterations();
    return 0;
  }
  [[nodiscard]] std::size_t uncounted_bytes() const override {
    if constexpr (requires { solver_.bytes(); }) return solver_.bytes();
    return 0;
  }

 private:
  solver_of<Policy, Real, Backend> solver_;
};

/// All that an electrolyte's core knows of its Poisson policy. Each function takes the policy's constants.
template <native_real Real, backend Backend>
struct poisson_model {
  std::string_view name;
  bool solves;
  bool in_media;
  bool on_ranks;
  void (*validate)(const std::any&);
  std::unique_ptr<potential_solver<Real>> (*solver)(const std::any&, Backend, const domain&,
                                                    const poisson_problem<Real>&);
};

template <native_real Real, backend Backend, poisson_for<Real, Backend> Policy>
struct poisson_functions {
  static constexpr bool solves = !std::same_as<Policy, no_poisson>;

  static void check(const std::any& given) { validate(*std::any_cast<Policy>(&given)); }

  static std::unique_ptr<potential_solver<Real>> solver(const std::any& given, Backend backend,
                                                        const domain& parts,
                                                        const poisson_problem<Real>& problem);

  static constexpr poisson_model<Real, Backend> model{own_name<Policy>(),
                                                      solves,
                                                      poisson_in_media<Policy, Real, Backend>,
                                                      !solves || poisson_on_ranks<Policy, Real, Backend>,
                                                      &check,
                                                      &solver};
};

template <native_real Real, backend Backend, poisson_for<Real, Backend> Policy>
std::unique_ptr<potential_solver<Real>> poisson_functions<Real, Backend, Policy>::solver(
    [[maybe_unused]] const std::any& given, [[maybe_unused]] Backend backend,
    [[maybe_unused]] const domain& parts, [[maybe_unused]] const poisson_problem<Real>& problem) {
  if constexpr (solves) {
    return std::make_unique<solver_adapter<Real, Backend, Policy>>(*std::any_cast<Policy>(&given), backend,
                                                                   parts, problem);
  } else {
    return nullptr;
  }
}

}  // namespace detail
}  // namespace polylbm
