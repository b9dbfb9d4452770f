#pragma once

#include <polylbm/core/errors.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>

namespace polylbm::detail {

using path = std::filesystem::path;

template <printable... Cause>
[[noreturn]] void fail_to(std::string_view action, const path& file, const Cause&... cause) {
  fail<std::runtime_error>("cannot ", action, " '", file.native(), "': ", cause...);
}

inline std::string system_reason() { return std::generic_category().message(errno); }

struct close_file {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using open_file = std::unique_ptr<std::FILE, close_file>;

class input_file {
 public:
  explicit input_file(const path& name) : name_(name) {
    std::error_code error;
    size_ = std::filesystem::file_size(name, error);
    if (error) fail_to("read", name, error.message());
    file_.reset(std::fopen(name.c_str(), "rbe"));
    if (!file_) fail_to("read", name, system_reason());
  }

  [[nodiscard]] const path& name() const { return name_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }

  void read_at(std::uint64_t offset, std::span<std::byte> bytes) const {
    for (std::size_t done = 0; done < bytes.size();) {
      const ssize_t count = pread(fileno(file_.get()), &bytes[done], bytes.size() - done, offset + done);
      if (count <= 0) fail_to("read", name_, count == 0 ? "it ends too early" : system_reason());
      done += count;
    }
  }

 private:
  path name_;
  std::uint64_t size_;
  open_file file_;
};

/// Writes a draft beside a file, and puts it in the file's place once it is whole and on the disk. Whatever
/// happens before that, the file stays as it was.
class replacement {
 public:
  explicit replacement(const path& name) : name_(name) {
    if (!name.has_filename() || name.native().find('\0') != std::string::npos)
      fail_to("write", name, "that is no name for a file");
    std::error_code error;
    target_ = std::filesystem::weakly_canonical(std::filesystem::absolute(name), error);  // a link stays one
    if (error) fail_to("write", name, error.message());
    if (std::filesystem::exists(target_)) {
      if (!std::filesystem::is_regular_file(target_)) fail_to("write", name, "it is a directory or a device");
      check(access(target_.c_str(), W_OK) == 0);
    }
    draft_ = target_.native() + ".part";
    std::remove(draft_.c_str());  // from a run that was killed
    file_.reset(std::fopen(draft_.c_str(), "wbxe"));
    check(file_ != nullptr);
  }

  replacement(const replacement&) = delete;
  replacement& operator=(const replacement&) = delete;
  ~replacement() {
    if (file_) std::remove(draft_.c_str());
  }

  [[nodiscard]] const path& name() const { return name_; }
  [[nodiscard]] const path& draft() const { return draft_; }

  void write_at(std::uint64_t offset, std::span<const std::byte> bytes) const {
    for (std::size_t done = 0; done < bytes.size();) {
      const ssize_t count = pwrite(descriptor(), &bytes[done], bytes.size() - done, offset + done);
      check(count > 0);
      done += count;
    }
  }

  void append(std::span<const std::byte> bytes) {
    write_at(end_, bytes);
    end_ += bytes.size();
  }
  void append(std::string_view words) { append(std::as_bytes(std::span(words))); }

  void resize(std::uint64_t bytes) const { check(ftruncate(descriptor(), bytes) == 0); }

  /// The disk then works while the next block is made.
  void start_flushing() const { sync_file_range(descriptor(), 0, 0, SYNC_FILE_RANGE_WRITE); }

  void commit() {
    check(fsync(descriptor()) == 0);
    check(std::rename(draft_.c_str(), target_.c_str()) == 0);
    file_.reset();
  }

 private:
  [[nodiscard]] int descriptor() const { return fileno(file_.get()); }

  void check(bool fine) const {
    if (!fine) fail_to("write", name_, system_reason());
  }

  path name_;
  path target_;
  path draft_;
  open_file file_;
  std::uint64_t end_ = 0;
};

inline void require_writable(const path& name) { static_cast<void>(replacement(name)); }

inline void replace_file(const path& name, std::string_view content) {
  replacement file(name);
  file.append(content);
  file.commit();
}

}  // namespace polylbm::detail
