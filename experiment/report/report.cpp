#include "experiment/report/report.hpp"

#include <algorithm>
#include <fstream>

#include <fmt/ranges.h>

#include "analysis/figures/chart.hpp"
#include "experiment/report/page.hpp"
#include "experiment/report/plot.hpp"
#include "experiment/report/report_figures.hpp"
#include "sim/core/error.hpp"
#include "sim/core/parallel.hpp"
#include "sim/core/spelling.hpp"
#include "sim/core/text.hpp"

namespace cortimap {
namespace {

using page::escaped;

constexpr std::string_view script =
#include "experiment/report/report.js.inc"
    ;

/// A part of the page, and what the script needs to play it. The JSON holds numbers and images but
/// no text of the log's, so it needs no escaping.
struct Playable {
  std::string html;
  std::string json;
};

/// The start of the line under a report's title, by which a page is known as that log's.
std::string byline_of(const Path& log) {
  if (is_directory(log)) return "</h1>\n<p class=\"faint\">A sweep of ";
  return fmt::format("</h1>\n<p class=\"faint\">{} · model ", escaped(log.filename().string()));
}

/// A map of `analyze` has no development to play.
bool is_measured(const RunLog& log) { return log.header().model == "analyze"; }

std::string heading(const RunLog& log, const std::string& title) {
  const RunHeader& header = log.header();
  const std::string course = is_measured(log) ? ""
                                              : fmt::format(" · seed {} · {} steps", header.seed,
                                                            with_commas(header.steps));
  std::string html =
      fmt::format("<h1>{}{}{}{} · cortimap {}</p>\n", escaped(title), byline_of(log.path()),
                  escaped(header.model), course, escaped(header.program_version));
  if (!header.parent.empty()) {
    html += fmt::format("<p>This run branched from <code>{}</code> at step {}.</p>\n",
                        escaped(header.parent), with_commas(header.parent_step));
  }
  if (!log.is_complete()) {
    html += fmt::format(
        "<p class=\"notice\">This run is incomplete: its log ends at step {} of {}. If it has "
        "stopped, <code>cortimap resume</code> finishes it.</p>\n",
        with_commas(log.steps().back()), with_commas(header.steps));
  }
  return html;
}

/// Bars under the slider, whose positions are snapshots.
std::string phase_bars(const RunLog& log) {
  const std::vector<Step>& steps = log.steps();
  const auto percent = [&](Step step) {
    const Index last = std::ssize(steps) - 1;
    return 100 * share(std::min(std::ranges::lower_bound(steps, step) - steps.begin(), last),
                       std::max<Index>(last, 1));
  };
  std::string html;
  Index shown = 0;
  for (const auto& [name, range] : log.header().phases) {
    if (range.begin >= std::min(range.end, steps.back())) continue;
    const double left = percent(range.begin);
    html += fmt::format(
        R"(<div class="{}" style="margin-left:{:.2f}%;width:{:.2f}%;color:#{:06x}"><span>{}</span></div>)",
        left > 50 ? "late" : "early", left, percent(range.end) - left,
        drawing::span_colour(shown++), escaped(name));
  }
  return html;
}

std::string controls(const RunLog& log) {
  return fmt::format(R"html(<div class="controls">
<button id="play" title="Play or pause (space)">Play</button>
<div class="track"><input id="slider" type="range" min="0" max="{0}" value="{0}" aria-label="Snapshot" title="Snapshot (arrow keys)">
<div class="phases">{1}</div></div>
<output id="step">step {2}</output>
</div>
)html",
                     log.steps().size() - 1, phase_bars(log), with_commas(log.steps().back()));
}

Playable animations(const RunLog& log) {
  std::vector<Figure> figures = figures_of(log);
  // Every measure gets a curve of its own further down.
  std::erase_if(figures, [](const Figure& figure) { return figure.kind == Figure::Kind::curves; });
  constexpr Index most_bytes = 7'000'000;
  constexpr Index most_bytes_of_one = 4'000'000;
  Index bytes_left = most_bytes;
  std::string html;
  std::vector<std::string> lists;
  for (const Figure& figure : figures) {
    // Light figures need little of their share, so each may take two shares of what is left.
    const Index waiting = std::ssize(figures) - std::ssize(lists);
    const report::Animation animation =
        report::animate(log, figure, std::min(2 * bytes_left / (waiting + 1), most_bytes_of_one));
    html += animation.html;
    std::vector<std::string> frames;
    frames.reserve(animation.frames.size());
    for (const auto& [step, windows] : animation.frames) {
      frames.push_back(
          fmt::format(R"({{"step":{},"windows":["{}"]}})", step, join(windows, R"(",")")));
    }
    lists.push_back(fmt::format("[{}]", join(frames, ",\n")));
    bytes_left -= std::ssize(lists.back());
  }
  return {fmt::format("<div class=\"grid\">\n{}</div>\n", html),
          fmt::format(R"("figures":[{}])", join(lists, ",\n"))};
}

Playable curves(const RunLog& log, const std::vector<Measure>& measures) {
  if (measures.empty()) return {"", R"("measures":[])"};
  std::vector<report::Curve> drawn(measures.size());
  parallel_for(std::ssize(measures),
               [&](Index i) { drawn[i] = report::draw_curve(log, measures[i]); });
  std::string html;
  std::vector<std::string> lists;
  for (std::size_t i = 0; i < measures.size(); ++i) {
    html += drawn[i].html;
    std::vector<std::string> values;
    for (const double value : log.series(measures[i].name).numbers())
      values.push_back(rounded(value));
    lists.push_back(fmt::format(R"(["{}"])", join(values, R"(",")")));
  }
  return {fmt::format("<h2>Measures</h2>\n<div class=\"grid small\">\n{}</div>\n", html),
          fmt::format(R"("measures":[{}],"cursor":[{:.2f}])", join(lists, ","),
                      fmt::join(drawn.front().cursor, ","))};
}

std::string last_measures(const RunLog& log, const std::vector<Measure>& measures) {
  if (measures.empty()) return "";
  const char* const heading = log.is_complete() ? "Final measures" : "Latest measures";
  std::string html = fmt::format("<h2>{}</h2>\n<table class=\"listing\">\n",
                                 is_measured(log) ? "Measures" : heading);
  for (const Measure& measure : measures) {
    html +=
        fmt::format("<tr><td><code>{}</code></td><td class=\"number\">{}</td><td>{}</td></tr>\n",
                    escaped(measure.name), rounded(measure.value),
                    escaped(drawing::with_units(measure.long_name, measure.units) +
                            (measure.note.empty() ? "" : "; " + measure.note)));
  }
  return html + "</table>\n";
}

std::string input_files(const RunHeader& header) {
  std::string html;
  for (const auto& [name, checksum] : header.input_files) {
    html += fmt::format("<p class=\"faint\">Input: <code>{}</code>, {}</p>\n", escaped(name),
                        escaped(checksum));
  }
  return html;
}

/// The first paragraph introduces the figures; the rest would push them off the screen. A sentence
/// that leads into equations stays with them.
std::string_view lead_of(std::string_view description) {
  const std::string_view first = description.substr(0, description.find("\n\n"));
  if (!first.ends_with(':')) return first;
  const std::size_t stop = first.rfind(". ");
  return first.substr(0, stop == std::string_view::npos ? 0 : stop + 2);
}

}  // namespace

bool may_hold_report(const Path& page, const Path& log) {
  if (std::error_code unreadable; !exists(page, unreadable)) return true;
  if (!is_regular_file(page)) return false;
  std::string start(1U << 16U, ' ');
  std::ifstream(page, std::ios::binary).read(start.data(), std::ssize(start));
  return start.find(byline_of(log)) != std::string::npos;
}

void require_free_for_report(const Path& page, const Path& log, bool replace) {
  if (replace || !is_regular_file(page)) {
    require_free(page, replace);
  } else if (!may_hold_report(page, log)) {
    throw Error(
        "{}: exists, and is not the report of {}; choose another name, or replace it with {}",
        page.string(), log.string(), spelt_flag("force"));
  }
}

void write_report(const RunLog& log, const Path& output) {
  page::require_page_name(output);
  const RunHeader& header = log.header();
  const std::string& title = header.title.empty() ? header.model : header.title;
  const std::vector<Measure> measures = log.measures(log.steps().back());
  const Playable figures = animations(log);

  const std::string_view description = trim(header.description);
  const std::string_view lead = lead_of(description);
  const std::string rest = page::paragraphs(description.substr(lead.size()));

  std::string body = heading(log, title) + page::paragraphs(trim(lead));
  if (is_measured(log)) {
    body += fmt::format("<section>\n{}</section>\n{}{}", figures.html, last_measures(log, measures),
                        rest.empty() ? "" : "<h2>Method</h2>\n" + rest);
    write_file(output, page::document(title, body + input_files(header)));
    return;
  }
  const Playable measured = curves(log, measures);
  body += fmt::format("<section>\n{}{}{}</section>\n", controls(log), figures.html, measured.html);
  body += last_measures(log, measures);
  if (!rest.empty()) body += "<h2>The model</h2>\n" + rest;
  body += fmt::format("<h2>Config</h2>\n<pre class=\"config\">{}</pre>\n{}", escaped(header.config),
                      input_files(header));
  body += fmt::format(
      "<script id=\"run\" type=\"application/json\">{{\"steps\":[{}],\n{},\n{}}}</script>\n"
      "<script>\n{}</script>\n",
      fmt::join(log.steps(), ","), measured.json, figures.json, script);
  write_file(output, page::document(title, body));
}

}  // namespace cortimap
