#pragma once

#include <support/catch.hpp>
#include <support/numbers.hpp>

#include <polylbm/core/box.hpp>

#include <nlohmann/json.hpp>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

namespace test {

/// One file of tests/reference, or of the folder in POLYLBM_REFERENCE_DIR.
class reference_case {
 public:
  explicit reference_case(const std::string& name) {
    const char* const folder = std::getenv("POLYLBM_REFERENCE_DIR");  // NOLINT(concurrency-mt-unsafe)
    const auto path =
        std::filesystem::path(folder != nullptr ? folder : POLYLBM_SHIPPED_REFERENCES) / (name + ".json");
    std::ifstream file(path);
    if (!file) throw std::runtime_error("cannot read " + path.string());
    data_ = nlohmann::json::parse(file);
  }

  [[nodiscard]] plbm::extents cells() const {
    const auto& shape = data_.at("shape");
    return {shape.at(0).get<int>(), shape.at(1).get<int>(), shape.at(2).get<int>()};
  }
  [[nodiscard]] double number(const std::string& key) const { return data_.at("params").at(key).get<double>(); }
  [[nodiscard]] array vector(const std::string& key) const { return to_array(data_.at("params").at(key)); }
  [[nodiscard]] array input(const std::string& key) const { return to_array(data_.at("input").at(key)); }
  [[nodiscard]] array output(const std::string& key) const { return to_array(data_.at("output").at(key)); }
  [[nodiscard]] bool has_parameter(const std::string& key) const { return data_.at("params").contains(key); }
  [[nodiscard]] bool has_input(const std::string& key) const { return data_.at("input").contains(key); }

  /// The viscosity that a parameter's relaxation rate stands for.
  [[nodiscard]] double viscosity_of(const std::string& key) const { return (2 / number(key) - 1) / 6; }

  /// From `corrected` where the file has the key there, else from `output`.
  [[nodiscard]] array expected(const std::string& key) const {
    const bool corrected = data_.contains("corrected") && data_.at("corrected").contains(key);
    return to_array(data_.at(corrected ? "corrected" : "output").at(key));
  }

  /// The k of all keys that are `prefix` followed by k.
  [[nodiscard]] std::set<int> steps_of(const std::string& prefix) const {
    std::set<int> steps;
    for (const auto& item : data_.at("output").items()) {
      if (item.key().starts_with(prefix)) steps.insert(std::stoi(item.key().substr(prefix.size())));
    }
    REQUIRE(!steps.empty());
    return steps;
  }

  /// It leaves out the cells of a `flux_mask`, where the file records a fault.
  void compare(const std::string& key, const array& actual, double tolerance) const {
    const auto open_cells = [&](const array& values) -> array {
      if (!has_input("flux_mask")) return values;
      const array open = 1 - input("flux_mask").array();
      return (by_cell(values, static_cast<int>(values.size() / open.size())) * open.asDiagonal()).reshaped();
    };
    INFO(key);
    CHECK(distance(open_cells(actual), open_cells(expected(key))) <= tolerance);
  }

 private:
  static array to_array(const nlohmann::json& value) {
    if (value.is_number()) return flat(value.get<double>());
    const auto numbers = value.get<std::vector<double>>();
    return Eigen::Map<const array>(numbers.data(), std::ssize(numbers));
  }

  nlohmann::json data_;
};

}  // namespace test
