#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/field/blocks.hpp>
#include <polylbm/io/checkpoint/dataset.hpp>
#include <polylbm/io/checkpoint/hdf5.hpp>
#include <polylbm/io/file.hpp>
#include <polylbm/io/block_gatherer.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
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

/// Collects what a checkpoint holds, and then streams it through the first rank. All ranks put the same.
class archive_writer {
 public:
  explicit archive_writer(team ranks) : ranks_(std::move(ranks)) {}

  /// Rows of `width` numbers, or a list if that is 1.
  template <number T>
  void put(const std::string& name, const std::vector<T>& values, std::uint64_t width = 1) {
    put_bytes(name,
              {type_of<T>, width == 1 ? array_shape{values.size()} : array_shape{values.size() / width, width}},
              std::as_bytes(std::span(values)));
  }

  template <number T>
  void put(const std::string& name, T value) {
    put_bytes(name, dataset{type_of<T>}, std::as_bytes(std::span(&value, 1)));
  }

  void put(const std::string& name, const vec<double>& value) {
    put(name, std::vector{value[0], value[1], value[2]});
  }

  void put_text(const std::string& name, std::string_view given) {
    const std::string words =
        given.empty() ? std::string(1, '\0') : std::string(given);  // HDF5 has no text of length 0
    put_bytes(name, {{number_type::family::text, words.size()}}, std::as_bytes(std::span(words)));
  }

  /// The arrays follow one another.
  void put(const std::string& name, const dataset& form, std::vector<spread_array> arrays) {
    catalogue_[name] = form;
    catalogue_[checksum_path(name)] = {type_of<std::uint64_t>};
    contents_[name].arrays = std::move(arrays);
  }

  void put(const std::string& name, const domain& parts, const cell_source& field) {
    put(name, {field.type, shape_of_field(parts.whole().size(), field.components)},
        {{std::make_shared<shares>(shares_of(parts)), parts.whole(), field}});
  }

  /// Collective.
  void write(const path& name) {
    std::optional<replacement> file;
    on_first_rank(ranks_, [&] { write_skeleton(file.emplace(name), catalogue_); });
    funnel blocks;
    for (const auto& [entry, each] : contents_) write_array(file, entry, each, blocks);
    on_first_rank(ranks_, [&] { file->commit(); });
  }

 private:
  struct content {
    std::vector<std::byte> bytes;
    std::vector<spread_array> arrays;
  };

  void put_bytes(const std::string& name, const dataset& form, std::span<const std::byte> bytes) {
    put(name, form, {});
    contents_[name].bytes.assign(bytes.begin(), bytes.end());
  }

  void write_array(const std::optional<replacement>& file, const std::string& name, const content& values,
                   funnel& blocks) const {
    const dataset& form = catalogue_.at(name);
    std::uint64_t checksum = 0;
    const auto store = [&](std::uint64_t offset, std::span<const std::byte> bytes) {
      checksum += checksum_of(form.type, bytes, offset);
      file->write_at(form.offset + offset, bytes);
    };
    std::uint64_t start = 0;
    for (const spread_array& each : values.arrays) {
      blocks.pour(*each.parts, each.region, each.source,
                  [&](const box& block, std::span<const std::byte> bytes) {
                    for_each_stretch(block, each.region, each.source.cell_bytes(),
                                     [&](std::size_t in_block, std::size_t in_region, std::size_t length) {
                                       store(start + in_region, bytes.subspan(in_block, length));
                                     });
                    if (2 * std::ssize(bytes) > block_bytes) file->start_flushing();
                  });
      start += each.region.volume() * each.source.cell_bytes();
    }
    on_first_rank(ranks_, [&] {
      store(0, values.bytes);
      file->write_at(catalogue_.at(checksum_path(name)).offset, std::as_bytes(std::span(&checksum, 1)));
    });
  }

  team ranks_;
  catalogue catalogue_;
  std::map<std::string, content> contents_;
};

}  // namespace polylbm::detail
