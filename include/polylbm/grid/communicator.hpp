#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/grid/team.hpp>

#include <optional>

namespace polylbm {

struct communicator_options {
  /// The number of ranks along each axis. By default the split that keeps the surfaces small.
  std::optional<extents> split{};
  /// Whether MPI takes device memory. By default Open MPI is asked, and any other MPI is taken not to.
  std::optional<bool> cuda_aware{};
};

namespace detail {

/// `connect(handle, options)` makes a `messenger`. `mpi.hpp` defines it for `MPI_Comm`.
template <class Handle>
struct connector {};

template <class Handle>
concept connectable =
    requires(Handle handle, communicator_options options) { connector<Handle>::connect(handle, options); };

}  // namespace detail

/// The ranks that a solver is split among. The default is this process alone.
class communicator {
 public:
  communicator() = default;

  /// From an `MPI_Comm`, once `<polylbm/mpi.hpp>` is included. It is collective. MPI must be running; the
  /// library neither starts nor ends it, and its messages never meet the caller's.
  template <detail::connectable Handle>
  communicator(Handle handle, const communicator_options& options = {})
      : ranks_(detail::connector<Handle>::connect(handle, options)), split_(options.split) {}

  [[nodiscard]] int rank() const { return ranks_.rank(); }
  [[nodiscard]] int size() const { return ranks_.size(); }
  /// Among the ranks of this node.
  [[nodiscard]] int node_rank() const { return ranks_.place().node_rank; }

 private:
  friend const detail::team& ranks_of(const communicator& among) { return among.ranks_; }
  friend const std::optional<extents>& split_of(const communicator& among) { return among.split_; }

  detail::team ranks_;
  std::optional<extents> split_;
};

}  // namespace polylbm
