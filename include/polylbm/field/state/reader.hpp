#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/field/blocks.hpp>
#include <polylbm/field/read.hpp>
#include <polylbm/field/state/dataset.hpp>
#include <polylbm/grid/route.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace polylbm::detail {

inline std::string label_of(const array_shape& shape) {
  std::string sides;
  for (const std::uint64_t side : shape) sides += text(sides.empty() ? "" : ", ", side);
  return text('(', sides, ')');
}

/// Gives back what a `state_writer` took. Its calls are collective unless they say otherwise, and all ranks
/// throw if one does.
class state_reader {
 public:
  explicit state_reader(team ranks) : ranks_(std::move(ranks)) {}
  virtual ~state_reader() = default;

  [[nodiscard]] const team& ranks() const { return ranks_; }

  template <printable... Cause>
  [[noreturn]] void refuse(const Cause&... cause) const {
    fail<std::runtime_error>(refusal(text(cause...)));
  }

  // These five do not communicate.
  [[nodiscard]] POLYLBM_OUT_OF_LINE bool has(const std::string& name) const { return arrays().contains(name); }

  [[nodiscard]] POLYLBM_OUT_OF_LINE const dataset& operator[](const std::string& name) const {
    if (!has(name)) refuse("it holds no '", name, "'");
    return arrays().at(name);
  }

  POLYLBM_OUT_OF_LINE const dataset& require(
      const std::string& name, number_type type,
      const array_shape& shape) const {  // NOLINT(modernize-use-nodiscard)
    const dataset& found = (*this)[name];
    if (!converts(found.type, type)) refuse("'", name, "' holds ", found.type, ", and ", type, " is expected");
    if (found.shape != shape)
      refuse("'", name, "' has the shape ", label_of(found.shape), ", and ", label_of(shape), " is expected");
    if (type == type_of<float>) require_within(name, std::numeric_limits<float>::max());
    return found;
  }

  /// Refuses finite values that would become infinite in the reader's precision.
  POLYLBM_OUT_OF_LINE void require_within(const std::string& name, double most) const {
    if (const double found = largest(name); found > most)
      refuse("'", name, "' holds a value of size ", found, ", and this precision holds at most ",
             text_to(3, most), "; load it in a wider one");
  }

  /// Reads a block of the flat array over `region`, which starts at cell `first` of the dataset.
  virtual void read_block(const dataset& from, std::uint64_t first, const box& region, const box& block,
                          number_type type, int components, std::byte* out) const = 0;

  template <number T>
  [[nodiscard]] POLYLBM_OUT_OF_LINE std::vector<T> numbers(const std::string& name,
                                                           const array_shape& shape) const {
    const dataset& found = require(name, type_of<T>, shape);
    std::vector<T> values(found.count());
    convert_elements(found.type, verified(name), type_of<T>, reinterpret_cast<std::byte*>(values.data()));
    return values;
  }

  [[nodiscard]] POLYLBM_OUT_OF_LINE std::uint64_t rows(const std::string& name) const {
    const array_shape& shape = (*this)[name].shape;
    return shape.empty() ? 1 : shape[0];
  }

  template <number T>
  [[nodiscard]] POLYLBM_OUT_OF_LINE T value(const std::string& name) const {
    return numbers<T>(name, {})[0];
  }

  [[nodiscard]] POLYLBM_OUT_OF_LINE bool flag(const std::string& name) const {
    return value<std::uint8_t>(name) != 0;
  }

  [[nodiscard]] POLYLBM_OUT_OF_LINE vector3 vector(const std::string& name) const {
    const std::vector<double> three = numbers<double>(name, {3});
    return {three[0], three[1], three[2]};
  }

  [[nodiscard]] POLYLBM_OUT_OF_LINE std::string words(const std::string& name) const {
    require(name, {number_type::family::text, (*this)[name].type.bytes}, {});
    const std::vector<std::byte> bytes = verified(name);
    std::string found(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    return found.erase(found.find_last_not_of('\0') + 1);
  }

  /// Gives the sink the cells of `wanted`, which may reach into the periodic images.
  POLYLBM_OUT_OF_LINE void read(const std::string& name, const box& whole, const box& wanted,
                                const cell_sink& sink) const {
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
  [[nodiscard]] virtual const catalogue& arrays() const = 0;

  /// The largest size among an array's finite reals. It is 0 until the state has been verified.
  [[nodiscard]] virtual double largest(const std::string& name) const = 0;

  /// The message that refuses this state for a cause.
  [[nodiscard]] virtual std::string refusal(const std::string& cause) const = 0;

  /// The bytes of a small array, once they are known to be whole.
  [[nodiscard]] virtual std::vector<std::byte> verified(const std::string& name) const = 0;

  team ranks_;
};

}  // namespace polylbm::detail
