#pragma once

// Pictures of slices. Link `polylbm::png`.

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"  // the caller may have global names like ours

#include <polylbm/io/file.hpp>
#include <polylbm/io/output_field.hpp>
#include <polylbm/io/picture.hpp>

#include <png.h>

#include <filesystem>
#include <string>

namespace polylbm {

/// Draws a slice of a field, such as `{fluid, velocity}`, with its name and a colour bar. Walls are grey, or
/// hatched where the quantity has values in them, and a value that is not finite is red. Returns the bar's
/// range.
inline value_range write_png(const std::filesystem::path& file, const output_field& field,
                             const picture_options& options = {}) {
  return detail::draw_picture(detail::seen_in(field), options, [&](const detail::canvas& sheet) {
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    image.width = sheet.width();
    image.height = sheet.height();
    image.format = PNG_FORMAT_RGB;
    png_alloc_size_t length = PNG_IMAGE_PNG_SIZE_MAX(image);
    std::string bytes(length, '\0');
    if (png_image_write_to_memory(&image, bytes.data(), &length, 0, sheet.pixels(), 0, nullptr) == 0)
      detail::fail_to("write", file, image.message);
    detail::replace_file(file, {bytes.data(), length});
  });
}

}  // namespace polylbm

#pragma GCC diagnostic pop
