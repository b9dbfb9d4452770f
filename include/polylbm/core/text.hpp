#pragma once

#include <polylbm/core/config.hpp>

#include <concepts>
#include <initializer_list>
#include <locale>
#include <ostream>
#include <sstream>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace polylbm::detail {

template <class T>
concept printable = requires(std::ostream& out, const T& value) { out << value; };

/// Refers to a value that can be printed. One function then joins the parts of every message.
class text_part {
 public:
  text_part(const char* words) : value_(words), print_(&print_words) {}

  template <printable T>
    requires std::is_object_v<T> && (!std::is_array_v<T>)
  text_part(const T& value) : value_(&value), print_(&print<T>) {}

  friend std::ostream& operator<<(std::ostream& out, const text_part& part) {
    part.print_(out, part.value_);
    return out;
  }

 private:
  static void print_words(std::ostream& out, const void* words) { out << static_cast<const char*>(words); }

  template <printable T>
  static void print(std::ostream& out, const void* value) {
    out << *static_cast<const T*>(value);
  }

  const void* value_;
  void (*print_)(std::ostream&, const void*);
};

using text_parts = std::initializer_list<text_part>;

inline constexpr int usual_digits = 10;
inline constexpr int all_digits = 17;

POLYLBM_OUT_OF_LINE inline std::string join(int digits, text_parts parts) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out.precision(digits);
  for (const text_part& part : parts) out << part;
  return std::move(out).str();
}

template <printable... Parts>
[[gnu::always_inline]] inline std::string text_to(int digits, const Parts&... parts) {
  return join(digits, {parts...});
}

template <printable... Parts>
[[gnu::always_inline]] inline std::string text(const Parts&... parts) {
  return join(usual_digits, {parts...});
}

inline std::string with_commas(const std::vector<std::string>& parts) {
  std::string all;
  for (const std::string& part : parts) all += (all.empty() ? "" : ", ") + part;
  return all;
}

/// A part of a text that is worked out only if the text is.
template <std::invocable<std::ostream&> Print>
struct printed_by {
  Print print;

  explicit printed_by(Print given) : print(given) {}

  friend std::ostream& operator<<(std::ostream& out, const printed_by& part) {
    part.print(out);
    return out;
  }
};

}  // namespace polylbm::detail
