#pragma once

// Lets a `communicator` be made from an `MPI_Comm`. Link `polylbm::mpi`.

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"  // the caller may have global names like ours

#include <polylbm/core/errors.hpp>
#include <polylbm/grid/agreement.hpp>
#include <polylbm/grid/communicator.hpp>
#include <polylbm/grid/messenger.hpp>

#include <mpi.h>

#include <algorithm>
#include <cstddef>
#include <exception>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>
#include <string_view>
#include <vector>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

namespace polylbm::detail {

inline void check_mpi(int status, std::string_view action) {
  if (status == MPI_SUCCESS) return;
  char reason[MPI_MAX_ERROR_STRING] = "";
  int length = 0;
  MPI_Error_string(status, reason, &length);
  fail<std::runtime_error>("MPI could not ", action, ": ", std::string_view(reason, length));
}

inline bool mpi_is_running() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

/// Before version 5, Open MPI tells only how it was built, and may crash on device memory all the same.
inline bool mpi_takes_device_memory() {
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT && OMPI_MAJOR_VERSION >= 5
  return MPIX_Query_cuda_support() != 0;
#else
  return false;
#endif
}

/// Works on a duplicate of the caller's communicator.
class mpi_messenger final : public messenger {
 public:
  mpi_messenger(MPI_Comm given, bool takes_device_memory) : place_{.takes_device_memory = takes_device_memory} {
    check_mpi(MPI_Comm_dup(given, &comm_), "duplicate the communicator");
    MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN);
    MPI_Comm_rank(comm_, &place_.rank);
    MPI_Comm_size(comm_, &place_.size);
    MPI_Comm node = MPI_COMM_NULL;
    check_mpi(MPI_Comm_split_type(comm_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node),
              "find the node's ranks");
    MPI_Comm_rank(node, &place_.node_rank);
    MPI_Comm_free(&node);
  }

  mpi_messenger(const mpi_messenger&) = delete;
  mpi_messenger& operator=(const mpi_messenger&) = delete;

  /// A solver in `main` outlives its `MPI_Finalize`. Freeing a communicator is collective, so a rank that
  /// unwinds keeps it: the others may never come, and it must reach its `MPI_Abort`.
  ~mpi_messenger() override {
    if (!mpi_is_running()) return;
    for (auto& [bytes, type] : elements_) MPI_Type_free(&type);
    if (std::uncaught_exceptions() <= exceptions_at_start_) MPI_Comm_free(&comm_);
  }

  [[nodiscard]] seat place() const override { return place_; }

  void all_gather(const void* own, void* all, std::size_t bytes_each) override {
    if (!mpi_is_running()) fail<std::logic_error>("MPI has ended; use a split solver before MPI_Finalize");
    const auto bytes = static_cast<int>(bytes_each);
    check_mpi(MPI_Allgather(own, bytes, MPI_BYTE, all, bytes, MPI_BYTE, comm_), "gather");
  }

  void broadcast(void* data, std::size_t bytes, int root) override {
    check_mpi(MPI_Bcast(data, static_cast<int>(bytes), MPI_BYTE, root, comm_), "broadcast");
  }

  /// In stretches, which bounds MPI's own buffers.
  void add_up(std::span<double> values) override {
    constexpr std::size_t stretch = std::size_t{1} << 22U;
    for (std::size_t first = 0; first < values.size(); first += stretch) {
      const auto count = static_cast<int>(std::min(stretch, values.size() - first));
      check_mpi(MPI_Allreduce(MPI_IN_PLACE, &values[first], count, MPI_DOUBLE, MPI_SUM, comm_), "add up");
    }
  }

  void all_to_all(const mail& batch) override {
    const by_rank out(batch.sends, place_.size);
    const by_rank in(batch.receives, place_.size);
    MPI_Datatype type = element(batch.element_bytes);
    check_mpi(MPI_Alltoallv(batch.out, out.counts.data(), out.starts.data(), type, batch.in, in.counts.data(),
                            in.starts.data(), type, comm_),
              "trade among all ranks");
  }

  void agree(function_ref<void()> action) override { agree_among(*this, action); }
  void require_same(text_parts call) override { require_same_among(*this, call); }

  /// Messages between two ranks do not overtake each other, so one tag serves all.
  void post(const mail& batch) override {
    MPI_Datatype type = element(batch.element_bytes);
    for (const message& each : batch.receives) {
      check_mpi(MPI_Irecv(batch.in + each.first * batch.element_bytes, static_cast<int>(each.count), type,
                          each.rank, 0, comm_, &requests_.emplace_back()),
                "receive");
    }
    for (const message& each : batch.sends) {
      check_mpi(MPI_Isend(batch.out + each.first * batch.element_bytes, static_cast<int>(each.count), type,
                          each.rank, 0, comm_, &requests_.emplace_back()),
                "send");
    }
  }

  void complete() override {
    const int status = MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
    requests_.clear();
    check_mpi(status, "complete its messages");
  }

 private:
  struct by_rank {
    std::vector<int> counts;
    std::vector<int> starts;

    by_rank(std::span<const message> messages, int ranks) : counts(ranks), starts(ranks) {
      for (const message& each : messages) {
        counts[each.rank] = static_cast<int>(each.count);
        starts[each.rank] = static_cast<int>(each.first);
      }
    }
  };

  MPI_Datatype element(std::size_t bytes) {
    if (const auto found = elements_.find(bytes); found != elements_.end()) return found->second;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    check_mpi(MPI_Type_contiguous(static_cast<int>(bytes), MPI_BYTE, &type), "make a type");
    check_mpi(MPI_Type_commit(&type), "commit a type");
    return elements_[bytes] = type;
  }

  MPI_Comm comm_ = MPI_COMM_NULL;
  int exceptions_at_start_ = std::uncaught_exceptions();
  seat place_;
  std::map<std::size_t, MPI_Datatype> elements_;
  std::vector<MPI_Request> requests_;
};

template <>
struct connector<MPI_Comm> {
  static std::shared_ptr<messenger> connect(MPI_Comm given, const communicator_options& options) {
    if (!mpi_is_running())
      fail<std::logic_error>("MPI is not running; call MPI_Init before making a communicator");
    if (given == MPI_COMM_NULL) fail("the communicator is MPI_COMM_NULL; it must hold this rank");
    int joins_two_groups = 0;
    MPI_Comm_test_inter(given, &joins_two_groups);
    if (joins_two_groups != 0) fail("the communicator joins two groups; merge it with MPI_Intercomm_merge");
    return std::make_shared<mpi_messenger>(given, options.cuda_aware.value_or(mpi_takes_device_memory()));
  }
};

}  // namespace polylbm::detail

#pragma GCC diagnostic pop
