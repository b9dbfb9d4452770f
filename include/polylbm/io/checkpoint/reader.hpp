#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/field/blocks.hpp>
#include <polylbm/field/read.hpp>
#include <polylbm/field/state/dataset.hpp>
#include <polylbm/field/state/reader.hpp>
#include <polylbm/grid/route.hpp>
#include <polylbm/io/checkpoint/format.hpp>
#include <polylbm/io/checkpoint/hdf5.hpp>
#include <polylbm/io/checkpoint/ranges.hpp>
#include <polylbm/io/file.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace polylbm::detail {

/// A checkpoint file that every rank has open.
class archive_reader final : public state_reader {
 public:
  archive_reader(const path& name, team among)
      : state_reader(std::move(among)),
        file_(ranks().agreed([&] { return input_file(name); })),
        arrays_(ranks().agreed([&] { return skeleton_reader(file_).arrays(); })) {
    std::uint64_t digest = 0;
    ranks().agree([&] {
      for (const auto& [entry, each] : arrays_) {
        if (!has(checksum_path(entry))) continue;
        std::uint64_t& checksum = checksums_[entry];
        const dataset& stored = require(checksum_path(entry), type_of<std::uint64_t>, {});
        file_.read_at(stored.offset, std::as_writable_bytes(std::span(&checksum, 1)));
        digest += checksum;
      }
    });
    ranks().require_same("a checkpoint file whose checksums add up to ", digest);
  }

  [[nodiscard]] const catalogue& arrays() const override { return arrays_; }

  [[nodiscard]] std::string refusal(const std::string& cause) const override {
    return text("cannot load '", file_.name().string(), "': ", cause);
  }

  void read_block(const dataset& from, std::uint64_t first, const box& region, const box& block,
                  number_type type, int components, std::byte* out) const override {
    const std::size_t cell_bytes = from.type.bytes * components;
    std::vector<std::byte> other(from.type == type ? 0 : block.volume() * cell_bytes);
    for_each_stretch(block, region, cell_bytes,
                     [&](std::size_t in_block, std::size_t in_region, std::size_t length) {
                       file_.read_at(from.offset + first * cell_bytes + in_region,
                                     {(other.empty() ? out : other.data()) + in_block, length});
                     });
    convert_elements(from.type, other, type, out);
  }

  /// Compares every array with its checksum, and notes its range. The ranks share the reading.
  void verify() {
    std::vector<std::byte> bytes;
    for (const auto& [name, expected] : checksums_) {
      const dataset& each = arrays_.at(name);
      std::uint64_t found = 0;
      double size = 0;
      ranks().agree([&] {
        for (std::uint64_t start = ranks().rank() * block_bytes; start < each.bytes();
             start += ranks().size() * block_bytes) {
          bytes.resize(std::min<std::uint64_t>(block_bytes, each.bytes() - start));
          file_.read_at(each.offset + start, bytes);
          found += checksum_of(each.type, bytes, start);
          size = std::max(size, range_of(each.type, bytes).largest);
        }
      });
      require_checksum(name, ranks().combine(found));
      largest_[name] = ranks().combine(size, std::ranges::max);
    }
  }

 private:
  [[nodiscard]] double largest(const std::string& name) const override {
    return largest_.contains(name) ? largest_.at(name) : 0;
  }

  void require_checksum(const std::string& name, std::uint64_t found) const {
    if (found != checksums_.at(name)) refuse("it is corrupted; '", name, "' does not match its checksum");
  }

  [[nodiscard]] std::vector<std::byte> verified(const std::string& name) const override {
    return ranks().agreed([&] {
      const dataset& found = (*this)[name];
      std::vector<std::byte> bytes(found.bytes());
      file_.read_at(found.offset, bytes);
      require_checksum(name, checksum_of(found.type, bytes));
      return bytes;
    });
  }

  input_file file_;
  catalogue arrays_;
  std::map<std::string, std::uint64_t> checksums_;
  std::map<std::string, double> largest_;
};

}  // namespace polylbm::detail
