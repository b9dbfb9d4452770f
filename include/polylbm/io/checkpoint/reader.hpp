#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/field/blocks.hpp>
#include <polylbm/io/checkpoint/dataset.hpp>
#include <polylbm/io/checkpoint/hdf5.hpp>
#include <polylbm/io/file.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/grid/route.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace polylbm::detail {

inline std::string label_of(const array_shape& shape) {
  std::string sides;
  for (const std::uint64_t side : shape) sides += text(sides.empty() ? "" : ", ", side);
  return text('(', sides, ')');
}

/// A checkpoint that every rank has open. Its calls are collective unless they say otherwise, and all ranks
/// throw if one does.
class archive_reader {
 public:
  archive_reader(const path& name, team ranks)
      : ranks_(std::move(ranks)),
        file_(ranks_.agreed([&] { return input_file(name); })),
        arrays_(ranks_.agreed([&] { return skeleton_reader(file_).arrays(); })) {
    std::uint64_t digest = 0;
    ranks_.agree([&] {
      for (const auto& [entry, each] : arrays_) {
        if (!has(checksum_path(entry))) continue;
        std::uint64_t& checksum = checksums_[entry];
        const dataset& stored = require(checksum_path(entry), type_of<std::uint64_t>, {});
        file_.read_at(stored.offset, std::as_writable_bytes(std::span(&checksum, 1)));
        digest += checksum;
      }
    });
    ranks_.require_same("a checkpoint file whose checksums add up to ", digest);
  }

  [[nodiscard]] const team& ranks() const { return ranks_; }

  template <printable... Cause>
  [[noreturn]] void refuse(const Cause&... cause) const {
    fail_to("load", file_.name(), cause...);
  }

  // These four do not communicate.
  [[nodiscard]] bool has(const std::string& name) const { return arrays_.contains(name); }

  [[nodiscard]] const dataset& operator[](const std::string& name) const {
    if (!has(name)) refuse("it holds no '", name, "'");
    return arrays_.at(name);
  }

  const dataset& require(const std::string& name, number_type type,
                         const array_shape& shape) const {  // NOLINT(modernize-use-nodiscard)
    const dataset& found = (*this)[name];
    if (!converts(found.type, type)) refuse("'", name, "' holds ", found.type, ", and ", type, " is expected");
    if (found.shape != shape)
      refuse("'", name, "' has the shape ", label_of(found.shape), ", and ", label_of(shape), " is expected");
    return found;
  }

  /// A block of the flat array over `region`, which starts at cell `first` of the dataset.
  void read_block(const dataset& from, std::uint64_t first, const box& region, const box& block,
                  number_type type, int components, std::byte* out) const {
    const std::size_t cell_bytes = from.type.bytes * components;
    std::vector<std::byte> other(from.type == type ? 0 : block.volume() * cell_bytes);
    for_each_stretch(block, region, cell_bytes,
                     [&](std::size_t in_block, std::size_t in_region, std::size_t length) {
                       file_.read_at(from.offset + first * cell_bytes + in_region,
                                     {(other.empty() ? out : other.data()) + in_block, length});
                     });
    convert_elements(from.type, other, type, out);
  }

  /// Compares every array with its checksum. The ranks share the reading.
  void verify() const {
    std::vector<std::byte> bytes;
    for (const auto& [name, expected] : checksums_) {
      const dataset& each = arrays_.at(name);
      std::uint64_t found = 0;
      ranks_.agree([&] {
        for (std::uint64_t start = ranks_.rank() * block_bytes; start < each.bytes();
             start += ranks_.size() * block_bytes) {
          bytes.resize(std::min<std::uint64_t>(block_bytes, each.bytes() - start));
          file_.read_at(each.offset + start, bytes);
          found += checksum_of(each.type, bytes, start);
        }
      });
      require_checksum(name, ranks_.combine(found));
    }
  }

  template <number T>
  [[nodiscard]] std::vector<T> numbers(const std::string& name, const array_shape& shape) const {
    const dataset& found = require(name, type_of<T>, shape);
    std::vector<T> values(found.count());
    convert_elements(found.type, verified(name), type_of<T>, reinterpret_cast<std::byte*>(values.data()));
    return values;
  }

  [[nodiscard]] std::uint64_t rows(const std::string& name) const {
    const array_shape& shape = (*this)[name].shape;
    return shape.empty() ? 1 : shape[0];
  }

  template <number T>
  [[nodiscard]] T value(const std::string& name) const {
    return numbers<T>(name, {})[0];
  }

  [[nodiscard]] bool flag(const std::string& name) const { return value<std::uint8_t>(name) != 0; }

  [[nodiscard]] vector3 vector(const std::string& name) const {
    const std::vector<double> three = numbers<double>(name, {3});
    return {three[0], three[1], three[2]};
  }

  [[nodiscard]] std::string words(const std::string& name) const {
    require(name, {number_type::family::text, (*this)[name].type.bytes}, {});
    const std::vector<std::byte> bytes = verified(name);
    std::string found(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    return found.erase(found.find_last_not_of('\0') + 1);
  }

  /// Gives the sink the cells of `wanted`, which may reach into the periodic images.
  void read(const std::string& name, const box& whole, const box& wanted, const cell_sink& sink) const {
    const dataset& field = require(name, sink.type, shape_of_field(whole.size(), sink.components));
    const std::size_t cell_bytes = sink.type.bytes * sink.components;
    std::vector<std::byte> bytes;
    ranks_.agree([&] {
      for_each_overlap(whole.size(), whole, claim{{}, wanted}, [&](const box& from, const box& to) {
        for_each_block(from, cell_bytes, array_order::x_slowest, [&](const box& block) {
          bytes.resize(block.volume() * cell_bytes);
          read_block(field, 0, whole, block, sink.type, sink.components, bytes.data());
          sink.take(moved(block, to.lower - from.lower), bytes.data());
        });
      });
    });
  }

 private:
  void require_checksum(const std::string& name, std::uint64_t found) const {
    if (found != checksums_.at(name)) refuse("it is corrupted; '", name, "' does not match its checksum");
  }

  [[nodiscard]] std::vector<std::byte> verified(const std::string& name) const {
    return ranks_.agreed([&] {
      const dataset& found = (*this)[name];
      std::vector<std::byte> bytes(found.bytes());
      file_.read_at(found.offset, bytes);
      require_checksum(name, checksum_of(found.type, bytes));
      return bytes;
    });
  }

  team ranks_;
  input_file file_;
  catalogue arrays_;
  std::map<std::string, std::uint64_t> checksums_;
};

}  // namespace polylbm::detail
