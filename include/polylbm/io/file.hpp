#pragma once

#include <polylbm/core/errors.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <iterator>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <tuple>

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

/// A text that changes whenever the file is written or replaced. It is empty if there is no file.
inline std::string stamp_of(const path& name) {
  struct stat found {};
  if (stat(name.c_str(), &found) != 0) return {};
  return text(found.st_dev, ' ', found.st_ino, ' ', found.st_size, ' ', found.st_mtim.tv_sec, ' ',
              found.st_mtim.tv_nsec);
}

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
/// happens before that, the file stays as it was. Several processes may do so at once, and the last one wins.
class replacement {
 public:
  explicit replacement(const path& name) : name_(name) {
    if (!name.has_filename() || name.native().find('\0') != std::string::npos)
      fail_to("write", name, "that is no name for a file");
    std::error_code error;
    target_ = std::filesystem::weakly_canonical(std::filesystem::absolute(name), error);  // a link stays one
    if (error) fail_to("write", name, error.message());
    struct stat old {};
    const bool replaces = stat(target_.c_str(), &old) == 0;
    if (replaces && !S_ISREG(old.st_mode)) fail_to("write", name, "it is a directory or a device");
    if (replaces) check(access(target_.c_str(), W_OK) == 0);
    for (int number = 0; !file_; ++number) {
      draft_ = text(target_.native(), ".part", number == 0 ? "" : text(number));
      file_ = claimed_draft();
    }
    if (!replaces) return;
    // Not every user and file system may set these.
    std::ignore = fchown(descriptor(), static_cast<uid_t>(-1), old.st_gid);
    std::ignore = fchmod(descriptor(), old.st_mode & ACCESSPERMS);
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
    // The new name lasts only once the folder is on the disk. Not every folder can be read or synced.
    if (const open_file folder{std::fopen(target_.parent_path().c_str(), "re")})
      check(fsync(fileno(folder.get())) == 0 || errno == EINVAL);
  }

 private:
  [[nodiscard]] int descriptor() const { return fileno(file_.get()); }

  /// A writer locks its draft, so one without a lock is from a run that was killed. Returns null if another has
  /// it.
  [[nodiscard]] open_file claimed_draft() const {
    if (const open_file stale = locked(open(draft_.c_str(), O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)))
      std::remove(draft_.c_str());
    const int fresh = open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    check(fresh >= 0 || errno == EEXIST);
    return locked(fresh);
  }

  /// Null unless the descriptor is open, nobody else has locked it, and it is still the draft.
  [[nodiscard]] open_file locked(int opened) const {
    open_file file(opened < 0 ? nullptr : fdopen(opened, "w"));
    if (!file || (flock(opened, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)) return nullptr;
    struct stat own {};
    struct stat named {};
    if (fstat(opened, &own) != 0 || lstat(draft_.c_str(), &named) != 0 || own.st_ino != named.st_ino)
      return nullptr;
    return file;
  }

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

/// Puts a longer end in the place of a file's last bytes, with one write. If that fails, the file is as it was.
inline void replace_end(const path& name, std::string_view old_end, std::string_view new_end) {
  const open_file file(std::fopen(name.c_str(), "r+be"));
  if (!file) fail_to("write", name, system_reason());
  const int descriptor = fileno(file.get());
  const off_t size = lseek(descriptor, 0, SEEK_END);
  const auto write = [&](std::string_view end) {
    return pwrite(descriptor, end.data(), end.size(), size - std::ssize(old_end)) == std::ssize(end);
  };
  errno = ENOSPC;  // a write that is cut short sets none
  if (write(new_end) && fdatasync(descriptor) == 0) return;
  const std::string reason = system_reason();
  std::ignore = write(old_end) && ftruncate(descriptor, size) == 0;
  fail_to("write", name, reason);
}

}  // namespace polylbm::detail
