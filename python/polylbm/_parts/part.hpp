#pragma once

// A part is a shared library that is compiled apart from the module: a solver's kernels, or code that needs
// HDF5 or MPI. It knows nothing of Python. Its function `polylbm_part` returns one of the interfaces here.

#include <polylbm/core/number_type.hpp>
#include <polylbm/core/warnings.hpp>
#include <polylbm/io/checkpoint/arrays.hpp>
#include <polylbm/io/time_average.hpp>
#include <polylbm/runtime/any_electrolyte.hpp>
#include <polylbm/runtime/any_fluid.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace polylbm::python {

struct part {
  virtual ~part() = default;
};

using warning_handler = std::function<void(std::string_view)>;

/// Each library has an outlet of its own for warnings.
template <std::derived_from<part> Part>
part* start(const warning_handler& warn) {
  on_warning(warn);
  static Part only;
  return &only;
}

/// Three axes of cells, and two of a tensor.
inline constexpr int most_axes = 5;

/// An array in the backend's memory. Its strides count numbers.
struct strided_array {
  void* data;
  detail::number_type type;
  vec<std::int64_t, most_axes> shape;
  vec<std::int64_t, most_axes> strides;
};

/// The members of a policy, by name.
using constants = std::map<std::string, double>;

struct solver_part : part {
  [[nodiscard]] virtual bool computes_in_double() const = 0;

  /// The current GPU, or −1 on the CPU.
  [[nodiscard]] virtual int device() const = 0;
  [[nodiscard]] virtual std::shared_ptr<void> allocate(std::size_t bytes) const = 0;

  // These two queue their work. A copy converts any numbers to reals, and has the shape of its target.
  virtual void mark_unchanged(double* values, std::int64_t count) const = 0;
  virtual void copy(const strided_array& to, const strided_array& from) const = 0;
  virtual void wait() const = 0;
};

struct fluid_part : solver_part {
  [[nodiscard]] virtual any_fluid make(any_fluid::options given, const constants& collision,
                                       const communicator& among) const = 0;
};

struct electrolyte_part : solver_part {
  [[nodiscard]] virtual any_electrolyte make(any_electrolyte::options given, const constants& scheme,
                                             const constants& poisson, const communicator& among) const = 0;
};

struct mpi_part : part {
  [[nodiscard]] virtual std::string library_version() const = 0;
  [[nodiscard]] virtual communicator connect(int fortran_handle, const communicator_options& options) const = 0;
};

/// The bytes of a NumPy array that a checkpoint keeps.
struct kept_rows {
  detail::row_layout row;
  std::vector<std::byte> bytes{};

  [[nodiscard]] const std::byte* data() const { return bytes.data(); }
  [[nodiscard]] std::byte* data() { return bytes.data(); }
};

/// The calls of a `checkpoint`.
struct checkpoint_file {
  virtual ~checkpoint_file() = default;

  virtual void keep(any_fluid& fluid) = 0;
  virtual void keep(any_electrolyte& ions) = 0;
  virtual void keep(const suspension& bodies) = 0;
  virtual void keep(const std::string& name, time_average& average) = 0;
  virtual void keep(const std::string& name, kept_rows& rows, bool in_common) = 0;

  virtual void save() const = 0;
  virtual void load() const = 0;
  virtual void require_writable() const = 0;
  [[nodiscard]] virtual bool exists() const = 0;
  [[nodiscard]] virtual bool is_current() const = 0;
};

struct checkpoint_part : part {
  [[nodiscard]] virtual std::unique_ptr<checkpoint_file> open(const std::filesystem::path& file) const = 0;
};

}  // namespace polylbm::python

template <>
struct polylbm::detail::rows_of<polylbm::python::kept_rows> {
  using kept_rows = python::kept_rows;

  static row_layout layout(const kept_rows& array) { return array.row; }
  static std::int64_t count(const kept_rows& array) { return array.bytes.size() / array.row.bytes(); }
  static kept_rows like(const kept_rows& array, std::int64_t rows) {
    return {array.row, std::vector<std::byte>(rows * array.row.bytes())};
  }
};
