#pragma once

#include <polylbm/field/blocks.hpp>
#include <polylbm/field/state/dataset.hpp>
#include <polylbm/field/state/writer.hpp>
#include <polylbm/io/block_gatherer.hpp>
#include <polylbm/io/checkpoint/format.hpp>
#include <polylbm/io/checkpoint/hdf5.hpp>
#include <polylbm/io/checkpoint/ranges.hpp>
#include <polylbm/io/file.hpp>

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <span>
#include <string>

namespace polylbm::detail {

/// The caller's own arrays may hold NaN on purpose, and a solver's fields may not.
inline void write_array(const team& ranks, const std::optional<replacement>& file, const catalogue& places,
                        const std::string& name, const state_writer::entry& values, block_gatherer& blocks) {
  const dataset& form = places.at(name);
  std::uint64_t checksum = 0;
  const auto store = [&](std::uint64_t offset, std::span<const std::byte> bytes) {
    checksum += checksum_of(form.type, bytes, offset);
    file->write_at(form.offset + offset, bytes);
  };
  std::uint64_t start = 0;
  for (const spread_array& each : values.arrays) {
    blocks.gather(*each.parts, each.region, each.source,
                  [&](const box& block, std::span<const std::byte> bytes) {
                    if (!name.starts_with("arrays/") && !range_of(form.type, bytes).finite)
                      fail_to("write", file->name(), "'", name,
                              "' is not finite; the run has blown up, and check() says where");
                    for_each_stretch(block, each.region, each.source.cell_bytes(),
                                     [&](std::size_t in_block, std::size_t in_region, std::size_t length) {
                                       store(start + in_region, bytes.subspan(in_block, length));
                                     });
                    if (2 * std::ssize(bytes) > block_bytes) file->start_flushing();
                  });
    start += each.region.volume() * each.source.cell_bytes();
  }
  on_first_rank(ranks, [&] {
    store(0, values.bytes);
    file->write_at(places.at(checksum_path(name)).offset, std::as_bytes(std::span(&checksum, 1)));
  });
}

/// Streams a state through the first rank into a file. Collective.
inline void write_archive(const path& name, const team& ranks, const state_writer& state) {
  catalogue places;
  for (const auto& [entry, each] : state.entries()) {
    places[entry] = each.form;
    places[checksum_path(entry)] = {type_of<std::uint64_t>};
  }
  std::optional<replacement> file;
  on_first_rank(ranks, [&] { write_skeleton(file.emplace(name), places); });
  block_gatherer blocks;
  for (const auto& [entry, each] : state.entries()) write_array(ranks, file, places, entry, each, blocks);
  on_first_rank(ranks, [&] { file->commit(); });
}

}  // namespace polylbm::detail
