#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace test {

using std::filesystem::path;

/// A new folder, removed with all that is in it.
class scratch_folder {
 public:
  scratch_folder() : name_(std::filesystem::temp_directory_path() / "polylbm-XXXXXX") {
    if (mkdtemp(name_.data()) == nullptr) throw std::runtime_error("cannot make " + name_);
  }
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder() { std::filesystem::remove_all(name_); }

  path operator/(const path& file) const { return name_ / file; }

  [[nodiscard]] std::set<std::string> files() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(name_)) names.insert(entry.path().filename());
    return names;
  }

 private:
  std::string name_;
};

inline std::string content_of(const path& file) {
  std::ostringstream content;
  content << std::ifstream(file, std::ios::binary).rdbuf();
  return content.str();
}

inline void overwrite(const path& file, std::string_view content) {
  std::ofstream(file, std::ios::binary) << content;
}

}  // namespace test
