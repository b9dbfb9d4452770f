#pragma once

#include <polylbm/core/errors.hpp>
#include <polylbm/core/values.hpp>
#include <polylbm/io/checkpoint/part.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace polylbm::detail {

template <class T>
concept storable_number = number<T> && sizeof(T) <= 8;

/// A record is stored as its numbers if its type says what they are, and otherwise as bytes.
template <class Record>
struct numbers_in {
  using type = std::conditional_t<storable_number<Record>, Record, std::uint8_t>;
};

template <class Record>
  requires storable_number<typename Record::value_type>
struct numbers_in<Record> {
  using type = typename Record::value_type;
};

template <class T>
concept plain_record = (std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>) ||
                       requires { requires T::SizeAtCompileTime > 0; };

/// The numbers in one row of an array.
struct row_layout {
  number_type type;
  int width = 1;

  [[nodiscard]] std::size_t bytes() const { return type.bytes * width; }
};

/// The caller's array as rows of numbers, one for each particle. `like` makes one with another number of rows.
template <class Array>
struct rows_of;

template <plain_record Record, class Allocator>
  requires(!std::same_as<Record, bool>)
struct rows_of<std::vector<Record, Allocator>> {
  using records = std::vector<Record, Allocator>;
  using number_t = typename numbers_in<Record>::type;

  static row_layout layout(const records& /*array*/) {
    return {type_of<number_t>, sizeof(Record) / sizeof(number_t)};  // NOLINT(bugprone-sizeof-expression)
  }
  static std::int64_t count(const records& array) { return std::ssize(array); }
  static records like(const records& /*array*/, std::int64_t rows) { return records(rows); }
};

/// A vector, or a matrix with a column for each particle.
template <storable_number T, int Rows, int Columns, int Options, int MostRows, int MostColumns>
  requires(Columns == 1
               ? Rows == Eigen::Dynamic
               : Columns == Eigen::Dynamic && (Rows == 1 || (Rows > 0 && (Options & Eigen::RowMajor) == 0)))
struct rows_of<Eigen::Matrix<T, Rows, Columns, Options, MostRows, MostColumns>> {
  using matrix = Eigen::Matrix<T, Rows, Columns, Options, MostRows, MostColumns>;
  static constexpr int width = Columns == 1 ? 1 : Rows;

  static row_layout layout(const matrix& /*array*/) { return {type_of<T>, width}; }
  static std::int64_t count(const matrix& array) { return array.size() / width; }
  static matrix like(const matrix& /*array*/, std::int64_t rows) {
    return Columns == 1 ? matrix(rows, 1) : matrix(Rows, rows);
  }
};

template <class Array>
concept storable_array = requires(const Array& array) { rows_of<Array>::layout(array); };

inline constexpr std::int64_t most_stored_rows = 1 << 30;

/// Whether each rank has rows of its own, or all have the same.
enum class held { by_each_rank, in_common };

/// Where each rank's rows start, and where the last one's end.
inline std::vector<std::int64_t> row_starts(const std::vector<std::int64_t>& counts) {
  std::vector<std::int64_t> starts{0};
  std::partial_sum(counts.begin(), counts.end(), std::back_inserter(starts));
  return starts;
}

inline box line_of(std::int64_t first, std::int64_t end) {
  return {{static_cast<int>(first), 0, 0}, {static_cast<int>(end), 1, 1}};
}

inline array_shape shape_of_rows(std::uint64_t rows, std::uint64_t width) {
  return width == 1 ? array_shape{rows} : array_shape{rows, width};
}

template <on_demand = void>
void describe_array(state_writer& out, const team& ranks, const std::string& name, row_layout row,
                    std::int64_t count, const std::byte* bytes, held holder) {
  const auto counts = ranks.gather<std::int64_t>(holder == held::in_common && ranks.rank() > 0 ? 0 : count);
  const std::vector<std::int64_t> starts = row_starts(counts);
  if (starts.back() > most_stored_rows)
    fail<std::length_error>("the array '", name, "' has ", starts.back(), " rows; a checkpoint holds at most ",
                            most_stored_rows);
  const auto parts = std::make_shared<shares>(shares{ranks, line_of(0, starts.back()), {}});
  for (int rank = 0; rank < ranks.size(); ++rank)
    parts->owned.push_back(line_of(starts[rank], starts[rank + 1]));
  const cell_source source{
      row.type, row.width,
      [bytes, row, first = starts[ranks.rank()]](const box& block, array_order /*order*/, std::byte* host) {
        std::copy_n(bytes + (block.lower.x - first) * row.bytes(), block.volume() * row.bytes(), host);
      }};
  out.put("arrays/" + name, {row.type, shape_of_rows(starts.back(), row.width)},
          {{parts, parts->whole, source}});
  if (holder == held::by_each_rank) out.put("rows_of_ranks/" + name, counts);
}

/// On as many ranks as saved them, each gets its own rows back; on another number they are shared evenly.
inline box rows_for_rank(const state_reader& in, const std::string& name, held holder) {
  const team& ranks = in.ranks();
  const std::uint64_t all = in.rows("arrays/" + name);
  if (all > most_stored_rows) in.refuse("'", name, "' has more than ", most_stored_rows, " rows");
  const auto total = static_cast<int>(all);
  if (holder == held::in_common) return line_of(0, total);
  const std::string table = "rows_of_ranks/" + name;
  if (!in.has(table) || std::cmp_not_equal(in.rows(table), ranks.size()))
    return line_of(even_cut(total, ranks.size(), ranks.rank()),
                   even_cut(total, ranks.size(), ranks.rank() + 1));
  const std::vector<std::int64_t> starts = row_starts(in.numbers<std::int64_t>(table, {in.rows(table)}));
  if (!std::ranges::is_sorted(starts) || starts.back() != total)
    in.refuse("'", table, "' does not add up to the array's rows");
  return line_of(starts[ranks.rank()], starts[ranks.rank() + 1]);
}

template <storable_array Array>
checkpoint_part array_part(const team& ranks, const std::string& name, Array& array, held holder) {
  using rows = rows_of<Array>;
  const auto find = [entry = "arrays/" + name, &array](const state_reader& in) -> const dataset& {
    const row_layout row = rows::layout(array);
    return in.require(entry, row.type, shape_of_rows(in.rows(entry), row.width));
  };
  return {[=, &array](state_writer& out) {
            describe_array(out, ranks, name, rows::layout(array), rows::count(array),
                           reinterpret_cast<const std::byte*>(array.data()), holder);
          },
          find,
          [=, &array](const state_reader& in) {
            const box own = rows_for_rank(in, name, holder);
            const dataset& stored = find(in);
            const row_layout row = rows::layout(array);
            const auto fresh = std::make_shared<Array>();
            ranks.agree([&] {
              *fresh = rows::like(array, own.volume());
              in.read_block(stored, own.lower.x, own, own, row.type, row.width,
                            reinterpret_cast<std::byte*>(fresh->data()));
            });
            return [fresh, &array] { array = std::move(*fresh); };
          }};
}

template <storable_number T>
checkpoint_part number_part(const std::string& name, T& value) {
  using stored = std::conditional_t<std::same_as<T, bool>, std::uint8_t, T>;
  const std::string entry = "arrays/" + name;
  return {[=, &value](state_writer& out) { out.put(entry, static_cast<stored>(value)); },
          [=](const state_reader& in) { in.require(entry, type_of<stored>, {}); },
          [=, &value](const state_reader& in) {
            return [&value, found = in.value<stored>(entry)] { value = static_cast<T>(found); };
          }};
}

}  // namespace polylbm::detail
