#pragma once

#include <polylbm/core/errors.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

namespace polylbm::detail {

/// Owns a solver's core, which holds its state and does its work. The public classes only pass their calls on.
///
/// A core brings itself up to date when it is read, so a handle that is const still reaches a core that is not.
template <class Core>
class solver_handle {
 public:
  explicit solver_handle(std::unique_ptr<Core> core) : core_(std::move(core)) {}

  /// Waits until the queued steps are done. Reading a quantity waits by itself. On several ranks an electrolyte
  /// also solves for its potential, so that `get_local` can read what depends on that.
  void synchronize() const { core().synchronize(); }

  [[nodiscard]] std::uint64_t steps() const { return core().steps(); }
  [[nodiscard]] extents cells() const { return bounds().size(); }
  [[nodiscard]] box bounds() const { return core().parts().whole(); }

  /// The cells that this rank holds. The call is not collective.
  [[nodiscard]] box local_bounds() const { return core().parts().own(); }

  /// The memory that this rank holds on the backend.
  [[nodiscard]] std::size_t bytes() const { return core().bytes(); }

  /// This is how particles, files and the other solver reach the core's interface.
  friend Core& core_of(const solver_handle& solver) { return solver.core(); }

  /// Which file the solver last saved or loaded, and at which step. Checkpoints keep this up to date.
  friend std::string& last_file_of(solver_handle& solver) { return solver.last_file_; }

 protected:
  [[nodiscard]] Core& core() const {
    if (!core_) fail<std::logic_error>("this solver has been moved from; use the one that it was moved to");
    return *core_;
  }

 private:
  std::unique_ptr<Core> core_;
  std::string last_file_;
};

/// A fluid or an electrolyte, with policies that are known at compile time or at run time.
template <class T>
concept solver = requires(const T& handle) { core_of(handle).parts(); };

template <solver Solver>
using core_t = std::remove_reference_t<decltype(core_of(std::declval<const Solver&>()))>;

}  // namespace polylbm::detail
