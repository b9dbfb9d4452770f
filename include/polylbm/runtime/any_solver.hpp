#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/field/blocks.hpp>
#include <polylbm/field/running_sums.hpp>
#include <polylbm/field/solver_access.hpp>
#include <polylbm/field/solver_handle.hpp>
#include <polylbm/field/state/reader.hpp>
#include <polylbm/field/state/writer.hpp>
#include <polylbm/field/write.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <variant>

namespace polylbm::detail {

template <const auto&... Tags>
using one_of = std::variant<std::remove_cvref_t<decltype(Tags)>...>;

/// A `cell_writer`, with its type erased.
using any_writer = std::function<void(const write_round&)>;

/// What every solver's core offers, with its policies erased.
template <plain_data Quantity, plain_data Writable>
class solver_interface {
 public:
  using quantity = Quantity;
  using writable_quantity = Writable;

  virtual ~solver_interface() = default;

  virtual void step(std::int64_t count) = 0;
  virtual void synchronize() = 0;
  virtual void check() = 0;
  virtual void wait_for_backend() const = 0;
  [[nodiscard]] virtual const domain& parts() const = 0;
  [[nodiscard]] virtual std::uint64_t steps() const = 0;
  [[nodiscard]] virtual std::size_t bytes() const = 0;
  [[nodiscard]] virtual std::unique_ptr<running_sums> new_running_sums(int components) const = 0;

  virtual void describe(state_writer& out) = 0;
  virtual void admit(const state_reader& in) const = 0;
  [[nodiscard]] virtual std::function<void()> prepare(const state_reader& in) = 0;

  // These are the members of `quantity_kernels`.
  [[nodiscard]] virtual int components(Quantity which) const = 0;
  virtual void total(Quantity which, const box& region, bool counted_only, double* sum) const = 0;
  virtual void lines(Quantity which, const box& face, int along, std::span<double> host) const = 0;
  [[nodiscard]] virtual cell_source source(Quantity which, const source_form& form) const = 0;
  [[nodiscard]] virtual any_writer writer(Writable which) = 0;
};

/// Implements that part of an interface for a solver with known policies.
template <class Interface, solver Solver>
class erased_solver : public Interface {
  using Quantity = typename Interface::quantity;
  using Writable = typename Interface::writable_quantity;

 public:
  explicit erased_solver(Solver solver) : solver_(std::move(solver)) {}

  void step(std::int64_t count) override { core().step(count); }
  void synchronize() override { core().synchronize(); }
  void check() override { core().check(); }
  void wait_for_backend() const override { core().wait_for_backend(); }
  [[nodiscard]] const domain& parts() const override { return core().parts(); }
  [[nodiscard]] std::uint64_t steps() const override { return core().steps(); }
  [[nodiscard]] std::size_t bytes() const override { return core().bytes(); }
  [[nodiscard]] std::unique_ptr<running_sums> new_running_sums(int components) const override {
    return running_sums_for(core(), components);
  }

  void describe(state_writer& out) override { core().describe(out); }
  void admit(const state_reader& in) const override { core().admit(in); }
  [[nodiscard]] std::function<void()> prepare(const state_reader& in) override { return core().prepare(in); }

  [[nodiscard]] int components(Quantity which) const override {
    return std::visit([&](auto tag) { return kernels_of(solver_, tag).components; }, which);
  }

  void total(Quantity which, const box& region, bool counted_only, double* sum) const override {
    std::visit([&](auto tag) { kernels_of(solver_, tag)(region, counted_only, sum); }, which);
  }

  void lines(Quantity which, const box& face, int along, std::span<double> host) const override {
    std::visit([&](auto tag) { kernels_of(solver_, tag)(face, along, host); }, which);
  }

  [[nodiscard]] cell_source source(Quantity which, const source_form& form) const override {
    return std::visit([&](auto tag) { return kernels_of(solver_, tag).source(form); }, which);
  }

  [[nodiscard]] any_writer writer(Writable which) override {
    return std::visit([&](auto tag) { return any_writer(kernels_of(solver_, tag).writer()); }, which);
  }

 protected:
  [[nodiscard]] const Solver& typed() const { return solver_; }
  [[nodiscard]] core_t<Solver>& core() const { return core_of(solver_); }

 private:
  Solver solver_;
};

}  // namespace polylbm::detail
