#pragma once

#include <polylbm/core/errors.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <sstream>
#include <string>
#include <vector>

namespace bench {

struct point {
  double mlups;
  double error;
};

/// One problem, with a point for each precision with populations, and then for each with moments.
struct curve {
  std::string name;
  std::vector<point> points;
};

/// Error against speed as SVG, with a panel for each curve and the same axes in all.
class chart {
 public:
  chart(const std::vector<curve>& curves, const std::vector<std::string>& precisions) {
    for (const curve& each : curves) {
      for (const point& at : each.points) fastest_ = std::max(fastest_, at.mlups);
    }
    tick_ = std::pow(10, std::floor(std::log10(fastest_ / 2)));
    while (fastest_ / tick_ > 4) tick_ *= 2;
    fastest_ = tick_ * std::ceil(1.05 * fastest_ / tick_);

    out_ << R"(<svg xmlns="http://www.w3.org/2000/svg" font-family="sans-serif" font-size="11" width=")"
         << left_of(curves.size()) << R"(" height=")" << top + height + 75 << R"(">)"
         << R"(<rect width="100%" height="100%" fill="white"/>)";
    for (int decade = 0; decade <= decades; decade += 2)
      label(margin - 8, y_of(std::pow(10, -decade)) + 4, "end",
            decade == 0 ? "1" : "1e-" + std::to_string(decade));
    label(margin - 8, top - 12, "end", "error");
    for (std::size_t k = 0; k < curves.size(); ++k) panel(left_of(k), curves[k]);
    for (std::size_t k = 0; k < precisions.size(); ++k) {
      dot(left_of(k) + 6, top + height + 56, k);
      label(left_of(k) + 18, top + height + 60, "start", precisions[k]);
    }
    label(left_of(precisions.size()), top + height + 60, "start", "dots: populations; rings: moments");
    out_ << "</svg>\n";
  }

  [[nodiscard]] std::string svg() const { return out_.str(); }

 private:
  static constexpr double margin = 50;
  static constexpr double top = 30;
  static constexpr double width = 160;
  static constexpr double height = 280;
  static constexpr int decades = 14;
  static constexpr std::array colours{"#0072b2", "#000000", "#d55e00", "#009e73"};

  static double left_of(std::size_t panel) { return margin + static_cast<double>(panel) * (width + 24); }
  static double y_of(double error) { return top + height * std::clamp(-std::log10(error) / decades, 0.0, 1.0); }

  void panel(double left, const curve& problem) {
    label(left + width / 2, top - 12, "middle", problem.name);
    label(left + width / 2, top + height + 34, "middle", "MLUPS");
    for (int decade = 0; decade <= decades; decade += 2) rule(left, y_of(std::pow(10, -decade)), 'h', width);
    for (int k = 0; k * tick_ <= fastest_; ++k) {
      rule(left + width * k * tick_ / fastest_, top, 'v', height);
      if (k * tick_ < fastest_)
        label(left + width * k * tick_ / fastest_, top + height + 16, "middle",
              polylbm::detail::text(k * tick_));
    }
    for (std::size_t k = 0; k < problem.points.size(); ++k)
      dot(left + width * problem.points[k].mlups / fastest_, y_of(problem.points[k].error), k);
  }

  void rule(double x, double y, char direction, double length) {
    out_ << R"(<path stroke="#ddd" d="M)" << x << ' ' << y << direction << length << "\"/>\n";
  }

  void dot(double x, double y, std::size_t format) {
    const char* const colour = colours.at(format % colours.size());
    out_ << R"(<circle r="4" opacity="0.8" stroke-width="2" cx=")" << x << R"(" cy=")" << y << R"(" stroke=")"
         << colour << R"(" fill=")" << (format < colours.size() ? colour : "none") << "\"/>\n";
  }

  void label(double x, double y, const char* anchor, const std::string& words) {
    out_ << R"(<text x=")" << x << R"(" y=")" << y << R"(" text-anchor=")" << anchor << "\">" << words
         << "</text>\n";
  }

  std::ostringstream out_;
  double fastest_ = 0;
  double tick_ = 1;
};

}  // namespace bench
