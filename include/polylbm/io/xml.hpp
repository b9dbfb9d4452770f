#pragma once

#include <polylbm/core/errors.hpp>

#include <bit>
#include <cstddef>
#include <string>
#include <string_view>

namespace polylbm::detail {

/// Removes the first character of a UTF-8 text and returns it, or 0 if it is malformed.
inline char32_t take_character(std::string_view& rest) {
  constexpr char32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  const auto first = static_cast<unsigned char>(rest[0]);
  const std::size_t length = std::countl_one(first);
  rest.remove_prefix(1);
  if (length == 0) return first;
  if (length == 1 || length > 4 || length - 1 > rest.size()) return 0;
  char32_t code = first & (0x7FU >> length);
  for (std::size_t k = 1; k < length; ++k, rest.remove_prefix(1)) {
    if ((rest[0] & 0xC0) != 0x80) return 0;
    code = code << 6U | (rest[0] & 0x3F);
  }
  return code >= least[length] ? code : 0;
}

/// A text in quotes, as the value of an attribute.
POLYLBM_OUT_OF_LINE inline std::string xml_quoted(std::string_view words) {
  std::string quoted = "\"";
  for (std::string_view rest = words; !rest.empty();) {
    const std::string_view before = rest;
    const char32_t code = take_character(rest);
    if (std::u32string_view(U"\"'<>&\t\n\r").find(code) != std::u32string_view::npos) {
      quoted += text("&#", static_cast<int>(code), ';');
    } else if (code < 0x20 || (code >= 0xD800 && code < 0xE000) || code == 0xFFFE || code == 0xFFFF ||
               code > 0x10FFFF) {
      fail("XML cannot hold the name that starts '", words.substr(0, words.size() - before.size()),
           "'; it must be UTF-8, without control characters");
    } else {
      quoted += before.substr(0, before.size() - rest.size());
    }
  }
  return quoted + '"';
}

/// With all digits.
template <printable... Parts>
[[gnu::always_inline]] inline std::string xml(const Parts&... parts) {
  return text_to(17, parts...);
}

inline std::string vtk_opening(std::string_view type) {
  return xml("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<VTKFile type=\"", type,
             "\" version=\"1.0\" byte_order=\"LittleEndian\" header_type=\"UInt64\">\n");
}

}  // namespace polylbm::detail
