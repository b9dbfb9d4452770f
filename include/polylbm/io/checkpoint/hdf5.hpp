#pragma once

#include <polylbm/core/errors.hpp>
#include <polylbm/field/state/dataset.hpp>
#include <polylbm/io/checkpoint/format.hpp>
#include <polylbm/io/file.hpp>

#include <hdf5.h>

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// HDF5 writes and reads only the file's skeleton: the arrays' names, types, shapes and places. Their values go
// past it, because HDF5 crashes at exit once a write of its own has failed, as it does on a full disk.

namespace polylbm::detail {

/// Turns HDF5's failures into exceptions, and keeps it from printing them.
class hdf5_calls {
 public:
  /// `cause` starts each message.
  explicit hdf5_calls(std::string cause) : cause_(std::move(cause)) {
    H5Eauto_is_v2(H5E_DEFAULT, &silenced_);  // a printer of the old kind could not be put back
    if (silenced_ == 0) return;
    H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }
  hdf5_calls(const hdf5_calls&) = delete;
  hdf5_calls& operator=(const hdf5_calls&) = delete;
  ~hdf5_calls() {
    if (silenced_ != 0) H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_);
  }

  template <std::signed_integral Status>
  Status operator()(Status status) const {
    if (status >= 0) return status;
    std::string reason;
    const auto innermost = [](unsigned /*depth*/, const H5E_error2_t* error, void* found) noexcept -> herr_t {
      *static_cast<std::string*>(found) = error->desc;
      return 1;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, innermost, &reason);
    fail<std::runtime_error>(cause_, " (HDF5: ", reason, ")");
  }

 private:
  std::string cause_;
  unsigned silenced_ = 0;
  H5E_auto2_t printer_ = nullptr;
  void* printer_data_ = nullptr;
};

class hdf5_handle {
 public:
  hdf5_handle(hid_t id) : id_(id) {}
  hdf5_handle(const hdf5_handle&) = delete;
  hdf5_handle& operator=(const hdf5_handle&) = delete;
  ~hdf5_handle() { H5Idec_ref(id_); }

  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

inline hid_t new_hdf5_type(number_type type) {
  using family = number_type::family;
  if (type.kind == family::real) return H5Tcopy(type.bytes == 4 ? H5T_IEEE_F32LE : H5T_IEEE_F64LE);
  const hid_t made = H5Tcopy(type.kind == family::text             ? H5T_C_S1
                             : type.kind == family::signed_integer ? H5T_STD_I64LE
                                                                   : H5T_STD_U64LE);
  H5Tset_size(made, type.bytes);
  if (type.kind == family::text) {
    H5Tset_strpad(made, H5T_STR_NULLPAD);
    H5Tset_cset(made, H5T_CSET_UTF8);
  }
  return made;
}

/// The layout of HDF5 1.8 has checksums on the skeleton. Locks would only fail on a cluster's file system.
inline hid_t new_file_access() {
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V110);
  H5Pset_file_locking(access, false, true);
  return access;
}

inline constexpr number_type format_type{number_type::family::text, checkpoint_format.size()};

/// Gives each array its place.
inline void write_skeleton(const replacement& file, catalogue& arrays) {
  std::uint64_t skeleton = 0;
  std::uint64_t values = 0;
  for (const auto& [name, each] : arrays) {
    skeleton += 8192 + 4 * name.size();
    values += each.bytes();
  }
  file.write_at(
      0, std::vector<std::byte>(skeleton));  // fails cleanly where HDF5 would, which then reuses the room
  file.resize(skeleton + values);

  const hdf5_calls checked(text("cannot write '", file.name().string(), "'"));
  const hdf5_handle access = checked(new_file_access());
  const hdf5_handle root = checked(H5Fcreate(file.draft().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access));
  const auto mark = [&](const char* name, number_type kind, const void* value) {
    const hdf5_handle type = checked(new_hdf5_type(kind));
    const hdf5_handle space = checked(H5Screate(H5S_SCALAR));
    checked(H5Awrite(hdf5_handle(checked(H5Acreate2(root, name, type, space, H5P_DEFAULT, H5P_DEFAULT))), type,
                     value));
  };
  mark("format", format_type, checkpoint_format.data());
  mark("version", type_of<int>, &checkpoint_version);

  const hdf5_handle links = checked(H5Pcreate(H5P_LINK_CREATE));
  const hdf5_handle storage = checked(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_create_intermediate_group(links, 1);
  H5Pset_char_encoding(links, H5T_CSET_UTF8);
  H5Pset_alloc_time(storage, H5D_ALLOC_TIME_EARLY);
  H5Pset_fill_time(storage, H5D_FILL_TIME_NEVER);
  for (auto& [name, each] : arrays) {
    const std::vector<hsize_t> shape(each.shape.begin(), each.shape.end());
    const hdf5_handle space = checked(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
    const hdf5_handle type = checked(new_hdf5_type(each.type));
    each.offset = H5Dget_offset(
        hdf5_handle(checked(H5Dcreate2(root, name.c_str(), type, space, links, storage, H5P_DEFAULT))));
  }
  checked(H5Fflush(root, H5F_SCOPE_LOCAL));
}

class skeleton_reader {
 public:
  explicit skeleton_reader(const input_file& file)
      : file_(file),
        checked_(text("cannot load '", file.name().string(), "': it is truncated or corrupted")),
        root_(open()) {
    require_version();
  }

  /// The arrays that have a checksum, and those checksums.
  [[nodiscard]] catalogue arrays() const {
    std::vector<std::string> names;
    const auto note = [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/,
                         void* list) noexcept -> herr_t {
      static_cast<std::vector<std::string>*>(list)->emplace_back(name);
      return 0;
    };
    checked_(H5Lvisit_by_name(root_, "checksums", H5_INDEX_NAME, H5_ITER_NATIVE, note, &names, H5P_DEFAULT));
    catalogue found;
    for (const std::string& name : names) {
      if (H5Iget_type(hdf5_handle(checked_(H5Oopen(root_, checksum_path(name).c_str(), H5P_DEFAULT)))) ==
          H5I_GROUP)
        continue;
      for (const std::string& each : {name, checksum_path(name)}) found[each] = describe(each);
    }
    return found;
  }

 private:
  [[nodiscard]] hid_t open() const {
    constexpr std::string_view signature = "\x89HDF\r\n\x1a\n";
    std::string start(std::min<std::uint64_t>(file_.size(), signature.size()), '\0');
    file_.read_at(0, std::as_writable_bytes(std::span(start)));
    if (start.empty()) fail_to("load", file_.name(), "it is empty");
    if (!signature.starts_with(start))
      fail_to("load", file_.name(), "it is no HDF5 file, and so no checkpoint");
    const hdf5_handle access = checked_(new_file_access());
    H5Pset_fapl_stdio(
        access);  // with the usual driver, the settings must match any handle that the caller holds
    return checked_(H5Fopen(file_.name().c_str(), H5F_ACC_RDONLY, access));
  }

  /// Leaves the value as it is, unless the file has one that converts.
  void read_mark(const char* name, number_type kind, void* value) const {
    if (checked_(H5Aexists(root_, name)) == 0) return;
    const hdf5_handle mark = checked_(H5Aopen(root_, name, H5P_DEFAULT));
    if (H5Sget_simple_extent_npoints(hdf5_handle(checked_(H5Aget_space(mark)))) == 1)
      H5Aread(mark, hdf5_handle(checked_(new_hdf5_type(kind))), value);
  }

  void require_version() const {
    std::string format(format_type.bytes, '\0');
    int version = 0;
    read_mark("format", format_type, format.data());
    read_mark("version", type_of<int>, &version);
    if (format != checkpoint_format || version < 1)
      fail_to("load", file_.name(), "it is an HDF5 file, but no checkpoint of polylbm's");
    if (version > checkpoint_version) {
      fail_to("load", file_.name(), "it has format version ", version,
              ", and this polylbm reads up to version ", checkpoint_version, "; use a newer one");
    }
  }

  [[nodiscard]] number_type type_in(hid_t type, const std::string& name) const {
    using family = number_type::family;
    const std::size_t bytes = H5Tget_size(type);
    if (H5Tget_class(type) == H5T_STRING && H5Tis_variable_str(type) == 0) return {family::text, bytes};
    for (const family kind : {family::real, family::signed_integer, family::unsigned_integer}) {
      if (bytes <= 8 && std::has_single_bit(bytes) &&
          H5Tequal(type, hdf5_handle(checked_(new_hdf5_type({kind, bytes})))) > 0)
        return {kind, bytes};
    }
    fail_to("load", file_.name(), "'", name, "' holds no little-endian numbers, and no text of a fixed length");
  }

  [[nodiscard]] dataset describe(const std::string& name) const {
    const hdf5_handle array = checked_(H5Dopen2(root_, name.c_str(), H5P_DEFAULT));
    const hdf5_handle space = checked_(H5Dget_space(array));
    std::vector<hsize_t> shape(checked_(H5Sget_simple_extent_ndims(space)));
    checked_(H5Sget_simple_extent_dims(space, shape.data(), nullptr));
    dataset found{type_in(hdf5_handle(checked_(H5Dget_type(array))), name),
                  {shape.begin(), shape.end()},
                  H5Dget_offset(array)};
    const double bytes = std::accumulate(shape.begin(), shape.end(), static_cast<double>(found.type.bytes),
                                         std::multiplies<double>{});
    if (bytes > 0 && found.offset == HADDR_UNDEF)
      fail_to("load", file_.name(), "'", name,
              "' is not in one stretch of the file; undo any compression with h5repack -f NONE -l CONTI");
    if (bytes > 0 && static_cast<double>(found.offset) + bytes > static_cast<double>(file_.size()))
      fail_to("load", file_.name(), "it is truncated, within '", name, "'");
    return found;
  }

  const input_file& file_;
  hdf5_calls checked_;
  hdf5_handle root_;
};

}  // namespace polylbm::detail
