#pragma once

#include "part.hpp"

#include <polylbm/checkpoint.hpp>

#include <filesystem>
#include <memory>
#include <string>

namespace polylbm::python {

class hdf5_file final : public checkpoint_file {
 public:
  explicit hdf5_file(const std::filesystem::path& file) : state_(file) {}

  void keep(any_fluid& fluid) override { state_.keep(fluid); }
  void keep(any_electrolyte& ions) override { state_.keep(ions); }
  void keep(const suspension& bodies) override { state_.keep(bodies); }
  void keep(const std::string& name, time_average& average) override { state_.keep(name, average); }
  void keep(const std::string& name, kept_rows& rows, bool in_common) override {
    in_common ? state_.keep_common(name, rows) : state_.keep(name, rows);
  }

  void save() const override { state_.save(); }
  void load() const override { state_.load(); }
  void require_writable() const override { state_.require_writable(); }
  [[nodiscard]] bool exists() const override { return state_.exists(); }
  [[nodiscard]] bool is_current() const override { return state_.is_current(); }

 private:
  checkpoint state_;
};

struct hdf5_files final : checkpoint_part {
  [[nodiscard]] std::unique_ptr<checkpoint_file> open(const std::filesystem::path& file) const override {
    return std::make_unique<hdf5_file>(file);
  }
};

}  // namespace polylbm::python
