#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/field/blocks.hpp>
#include <polylbm/field/state/dataset.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/grid/shares.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace polylbm::detail {

/// A flat array over a region, from the ranks that have its cells.
struct spread_array {
  std::shared_ptr<const shares> parts;
  box region;
  cell_source source;
};

/// Collects what a solver must keep to go on later. All ranks put the same. Fields are only referred to, so the
/// solver must not change until they have been read.
class state_writer {
 public:
  struct entry {
    dataset form;
    std::vector<std::byte> bytes{};      ///< of a small array
    std::vector<spread_array> arrays{};  ///< or the parts of a large one
  };

  [[nodiscard]] const std::map<std::string, entry>& entries() const { return entries_; }

  /// Rows of `width` numbers, or a list if that is 1.
  template <number T>
  POLYLBM_OUT_OF_LINE void put(const std::string& name, const std::vector<T>& values, std::uint64_t width = 1) {
    put_bytes(name,
              {type_of<T>, width == 1 ? array_shape{values.size()} : array_shape{values.size() / width, width}},
              std::as_bytes(std::span(values)));
  }

  template <number T>
  POLYLBM_OUT_OF_LINE void put(const std::string& name, T value) {
    put_bytes(name, dataset{type_of<T>}, std::as_bytes(std::span(&value, 1)));
  }

  POLYLBM_OUT_OF_LINE void put(const std::string& name, const vec<double>& value) {
    put(name, std::vector{value[0], value[1], value[2]});
  }

  POLYLBM_OUT_OF_LINE void put_text(const std::string& name, std::string_view given) {
    const std::string words =
        given.empty() ? std::string(1, '\0') : std::string(given);  // HDF5 has no text of length 0
    put_bytes(name, {{number_type::family::text, words.size()}}, std::as_bytes(std::span(words)));
  }

  /// The arrays follow one another.
  POLYLBM_OUT_OF_LINE void put(const std::string& name, const dataset& form, std::vector<spread_array> arrays) {
    entries_[name] = {form, {}, std::move(arrays)};
  }

  POLYLBM_OUT_OF_LINE void put(const std::string& name, const domain& parts, const cell_source& field) {
    put(name, {field.type, shape_of_field(parts.whole().size(), field.components)},
        {{std::make_shared<shares>(shares_of(parts)), parts.whole(), field}});
  }

 private:
  POLYLBM_OUT_OF_LINE void put_bytes(const std::string& name, const dataset& form,
                                     std::span<const std::byte> bytes) {
    entries_[name] = {form, {bytes.begin(), bytes.end()}};
  }

  std::map<std::string, entry> entries_;
};

}  // namespace polylbm::detail
