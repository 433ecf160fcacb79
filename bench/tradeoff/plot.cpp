#include "bench/tradeoff/report.hpp"

#include <fmt/format.h>

#include <cmath>

namespace clslice::bench {
namespace {

// The background is transparent, so every colour is of medium brightness. Shapes tell the methods apart without colour.
constexpr const char* ink = "#767d87";

struct Look {
  const char* colour;
  const char* marker;  // A path around the origin.
};

constexpr std::array<Look, method_names.size()> looks{{
    {"#2f81f7", "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0"},
    {ink, "M-4-4h8v8h-8z"},
    {"#d9730d", "M0-4.5l4.5 8h-9z"},
    {"#2da44e", "M0-5l4.5 5l-4.5 5l-4.5-5z"},
    {"#cf4f9e", "M0 4.5l4.5-8h-9z"},
    {"#9a6fe8", "M-1.5-4.5h3v3h3v3h-3v3h-3v-3h-3v-3h3z"},
}};
constexpr const char* cross = "M-3.5-3.5l7 7m0-7l-7 7";

constexpr std::size_t most_columns = 4;
constexpr double cell_width = 240;
constexpr double cell_height = 235;
constexpr double title_height = 48;
constexpr double panel_left = 44;
constexpr double panel_top = 26;
constexpr double panel_width = 180;
constexpr double panel_height = 165;
constexpr double shortest_wait_ms = 0.1;

const Look& look_of(Method method) { return looks.at(static_cast<std::size_t>(method)); }

std::string svg_text(double x, double y, const std::string& text, const std::string& attributes = "") {
  std::string escaped;
  for (const char letter : text)
    escaped += letter == '&' ? "&amp;" : letter == '<' ? "&lt;" : letter == '>' ? "&gt;" : std::string(1, letter);
  return fmt::format("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", x, y, attributes, escaped);
}

std::string svg_line(const std::string& path, const char* colour, double width, double opacity) {
  return fmt::format("<path d='{}' fill='none' stroke='{}' stroke-width='{:g}' stroke-opacity='{:g}'/>\n", path, colour,
                     width, opacity);
}

std::string svg_marker(double x, double y, const Look& look, bool is_correct) {
  return fmt::format(
      "<path transform='translate({0:.1f} {1:.1f})' d='{2}' fill='{3}' stroke='{3}' stroke-width='{4}'/>\n", x, y,
      is_correct ? look.marker : cross, look.colour, is_correct ? 0 : 2);
}

/// One workload: the probe's wait on a logarithmic axis, against throughput. What is out of range sits on the edge.
class Panel {
 public:
  explicit Panel(const Sweep& sweep) : sweep_(sweep) {
    for (const Point& point : sweep.points) {
      decades_ = std::max(decades_, std::ceil(std::log10(point.longest_wait_ms() / shortest_wait_ms)));
      if (!is_shown(point)) continue;
      const double percent = throughput(point.seconds().median);
      // A very slow setting of another method would squeeze all the rest into one line.
      lowest_ = std::min(lowest_, std::max(percent, point.setting.method == Method::clslice ? 0.0 : 70.0));
      if (point.is_correct()) highest_ = std::max(highest_, std::min(percent, 150.0));
    }
    step_ = highest_ - lowest_ > 50 ? 20 : highest_ - lowest_ > 20 ? 10 : 5;
    lowest_ = step_ * std::floor(lowest_ / step_);
    highest_ += step_ / 2.0;
  }

  std::string draw() const {
    std::string svg = svg_text(panel_left, 16, sweep_.name, "font-size='13' font-weight='bold'") + axes();
    // clslice comes first, and is drawn on top.
    for (auto name = method_names.rbegin(); name != method_names.rend(); ++name) svg += curve(name->method);
    return svg;
  }

 private:
  bool is_shown(const Point& point) const { return sweep_.is_finalist(point) || !point.is_correct(); }
  double throughput(double seconds) const { return 100 * sweep_.points.front().seconds().median / seconds; }

  double x(double wait_ms) const {
    return panel_left + panel_width * std::log10(std::max(wait_ms / shortest_wait_ms, 1.0)) / decades_;
  }

  double y(double percent) const {
    return panel_top + panel_height * (highest_ - std::clamp(percent, lowest_, highest_)) / (highest_ - lowest_);
  }

  std::string axes() const {
    std::string grid;
    std::string labels;
    for (int decade = 0; decade <= decades_; ++decade) {
      const double wait = shortest_wait_ms * std::pow(10, decade);
      grid += fmt::format("M{:.1f} {:g}v{:g}", x(wait), panel_top, panel_height);
      labels += svg_text(x(wait), panel_top + panel_height + 16, fmt::format("{:g}", wait), "text-anchor='middle'");
    }
    for (auto percent = static_cast<int>(lowest_); percent <= highest_; percent += step_) {
      grid += fmt::format("M{:g} {:.1f}h{:g}", panel_left, y(percent), panel_width);
      labels += svg_text(panel_left - 6, y(percent) + 4, fmt::format("{}%", percent), "text-anchor='end'");
    }
    labels += svg_text(panel_left + panel_width / 2, panel_top + panel_height + 31, "probe's p99 wait, ms",
                       "text-anchor='middle'");
    return svg_line(grid, ink, 1, 0.25) + labels;
  }

  std::string curve(Method method) const {
    const Look& look = look_of(method);
    std::string joins;
    std::string marks;
    for (const Point& point : sweep_.points) {
      if (point.setting.method != method || !is_shown(point)) continue;
      const Spread seconds = point.seconds();
      const double across = x(point.p99_ms().median);
      const double down = y(throughput(seconds.median));
      if (point.is_correct()) {
        joins += fmt::format("{}{:.1f} {:.1f}", joins.empty() ? 'M' : 'L', across, down);
        marks += svg_line(
            fmt::format("M{0:.1f} {1:.1f}V{2:.1f}M{3:.1f} {4:.1f}H{5:.1f}m0-3v6", across, y(throughput(seconds.least)),
                        y(throughput(seconds.most)), x(point.p99_ms().least), down, x(point.longest_wait_ms())),
            look.colour, 1, 0.6);
      }
      marks += svg_marker(across, down, look, point.is_correct());
    }
    if (joins.empty()) return marks;
    return (method == Method::clslice ? svg_line(joins, look.colour, 2.5, 1) : svg_line(joins, look.colour, 1.2, 0.7)) +
           marks;
  }

  const Sweep& sweep_;
  double decades_ = 3;
  double lowest_ = 90;
  double highest_ = 100;
  int step_ = 0;
};

std::string draw_legend() {
  constexpr double left = 20;
  constexpr double line_height = 19;
  double y = panel_top;
  std::string svg;
  for (const MethodName& name : method_names) {
    svg += svg_marker(left, y, look_of(name.method), true) + svg_text(left + 12, y + 4, name.label);
    y += line_height;
  }
  svg += svg_marker(left, y, look_of(Method::whole), false) + svg_text(left + 12, y + 4, "wrong result");
  y += line_height / 2;
  for (const char* note : {"Each point is a budget or a setting.", "Bars span the repeats, and reach",
                           "right to the longest wait. A point", "off the scale sits on the edge."}) {
    y += line_height - 3;
    svg += svg_text(left - 5, y + 4, note);
  }
  return svg;
}

}  // namespace

std::string as_svg(const Tradeoff& tradeoff) {
  std::vector<std::string> cells;
  for (const Sweep& sweep : tradeoff.sweeps) cells.push_back(Panel(sweep).draw());
  cells.push_back(draw_legend());

  const std::size_t rows = (cells.size() + most_columns - 1) / most_columns;
  std::string svg = fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0:g}' height='{1:g}' viewBox='0 0 {0:g} {1:g}' "
      "font-family='sans-serif' font-size='11' fill='{2}'>\n",
      cell_width * most_columns, title_height + cell_height * static_cast<double>(rows), ink);
  svg += svg_text(8, 18, "Throughput against responsiveness: higher and further left is better",
                  "font-size='15' font-weight='bold'");
  svg += svg_text(8, 36,
                  fmt::format("{} {}. 100% is the speed of the whole launch.",
                              tradeoff.is_simulated ? "SIMULATED:" : "Measured on", tradeoff.device),
                  "font-size='12'");
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const std::size_t row = cell / most_columns;
    svg += fmt::format("<g transform='translate({:g} {:g})'>\n{}</g>\n",
                       cell_width * static_cast<double>(cell % most_columns),
                       title_height + cell_height * static_cast<double>(row), cells[cell]);
  }
  return svg + "</svg>\n";
}

}  // namespace clslice::bench
