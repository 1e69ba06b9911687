#include "experiment/sweep/grid.hpp"

#include <algorithm>
#include <set>

#include <fmt/ranges.h>

#include "experiment/config/config.hpp"
#include "sim/config/schema.hpp"
#include "sim/config/toml.hpp"
#include "sim/core/spelling.hpp"
#include "sim/core/text.hpp"

namespace cortimap {
namespace {

constexpr double most_runs = 1e6;

std::vector<std::string> split_values(std::string_view text) {
  std::vector<std::string> values(1);
  int depth = 0;
  char quote = 0;
  for (const char letter : text) {
    if (quote != 0) {
      if (letter == quote) quote = 0;
    } else if (letter == '"' || (letter == '\'' && (depth > 0 || values.back().empty()))) {
      quote = letter;
    } else if (letter == ',' && depth == 0) {
      values.emplace_back();
      continue;
    } else {
      depth += static_cast<int>(letter == '[' || letter == '{') -
               static_cast<int>(letter == ']' || letter == '}');
    }
    values.back() += letter;
  }
  return values;
}

/// Safe on any file system. Where characters are lost, a checksum keeps different values apart.
std::string file_word(const Value& value) {
  constexpr std::size_t longest = 24;
  const std::string text = plain_text(value);
  std::string word;
  for (const char c : text) {
    const bool is_safe =
        (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '.' || c == '-' || c == '_';
    if (is_safe) word += c;
    if (!is_safe && !word.empty() && word.back() != '_') word += '_';
  }
  if (word == text && word.size() <= longest) return word;
  return fmt::format("{}{:08x}", word.substr(word.size() - std::min(word.size(), longest)),
                     checksum(text));
}

}  // namespace

std::int64_t config_checksum(const std::string& config, const Path& file) {
  Value parsed = parse_toml(config, {"the config in " + file.string()});
  parsed.erase("seed");
  return checksum(to_toml(parsed));
}

std::string plain_text(const Value& value) {
  return value.as<std::string>() != nullptr ? *value.as<std::string>() : to_toml(value);
}

void SweepGrid::add_axis(const std::string& variation) {
  const std::size_t equals = variation.find('=');
  const std::string option = spelt_source("vary");
  if (equals == std::string::npos) throw Error("{} {}: expected KEY=V1,V2,...", option, variation);
  Axis axis;
  std::set<std::string> seen;
  for (const std::string& text : split_values(variation.substr(equals + 1))) {
    if (trim(text).empty()) throw Error("{} {}: a value is empty", option, variation);
    auto [key, value] = parse_assignment(variation.substr(0, equals + 1) + text, option);
    if (!seen.insert(plain_text(value)).second)
      throw Error("{} {}: {} is given twice", option, variation, text);
    axis.key = std::move(key);
    axis.values.push_back(std::move(value));
  }
  if (axis.key == Key{"seed"})
    throw Error("{} {}: seeds are chosen with {} and {}", option, variation, spelt_option("seed"),
                spelt_option("seeds"));
  if (std::ranges::any_of(axes, [&](const Axis& other) { return overlap(other.key, axis.key); })) {
    throw Error("{} {}: that key is varied already", option, variation);
  }
  axes.push_back(std::move(axis));
  if (static_cast<double>(conditions()) * static_cast<double>(seeds) > most_runs) {
    throw Error("the sweep has more than {:.0f} runs", most_runs);
  }
}

Index SweepGrid::conditions() const {
  Index count = 1;
  for (const Axis& axis : axes) count *= std::ssize(axis.values);
  return count;
}

std::vector<Index> SweepGrid::choices(Index condition) const {
  std::vector<Index> chosen(axes.size());
  for (Index axis = std::ssize(axes) - 1; axis >= 0; condition /= std::ssize(axes[axis--].values)) {
    chosen[axis] = condition % std::ssize(axes[axis].values);
  }
  return chosen;
}

Value SweepGrid::configured(Value config, Index condition) const {
  const std::vector<Index> chosen = choices(condition);
  for (std::size_t i = 0; i < axes.size(); ++i) config.set(axes[i].key, axes[i].values[chosen[i]]);
  return config;
}

std::string SweepGrid::label(Index condition, Index first_axis) const {
  const std::vector<Index> chosen = choices(condition);
  std::vector<std::string> parts;
  for (Index i = first_axis; i < std::ssize(axes); ++i) {
    const auto ends_alike = [&](const Axis& axis) { return axis.key.back() == axes[i].key.back(); };
    const std::string name =
        std::ranges::count_if(axes, ends_alike) > 1 ? join(axes[i].key, ".") : axes[i].key.back();
    parts.push_back(fmt::format("{} = {}", name, plain_text(axes[i].values[chosen[i]])));
  }
  return join(parts, ", ");
}

Path SweepGrid::log_name(Index run) const {
  const std::vector<Index> chosen = choices(run / seeds);
  std::string name;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    name += fmt::format("{}={}_", file_word({axes[i].key.back()}),
                        file_word(axes[i].values[chosen[i]]));
  }
  return fmt::format("{}seed={}.h5", name, first_seed + run % seeds);
}

std::string SweepGrid::to_toml() const {
  std::string text =
      fmt::format("title = {}\nfirst_seed = {}\nseeds = {}\nconfig_checksums = {}\n\n[vary]\n",
                  cortimap::to_toml(Value{title}), first_seed, seeds, config_checksums);
  for (const Axis& axis : axes) {
    text += fmt::format("{} = {}\n", cortimap::to_toml(Key{cortimap::to_toml(axis.key)}),
                        cortimap::to_toml(Value{axis.values}));
  }
  return text;
}

SweepGrid SweepGrid::read(const Path& folder) {
  const Path path = path_in(folder);
  if (!exists(path))
    throw Error("{}: is not the folder of a sweep: it has no {}", folder.string(),
                path.filename().string());
  const Schema schema(parse_toml(read_file(path), {.name = path.string(), .is_stored = true}));
  if (!schema.given("first_seed"))
    throw Error("{}: is not a sweep's own record, which needs that name", path.string());
  SweepGrid grid;
  Value vary;
  schema.add("title", grid.title, "");
  schema.add("first_seed", grid.first_seed, Range::at_least(0), "");
  schema.add("seeds", grid.seeds, Range::at_least(1).at_most(most_runs), "");
  schema.add("config_checksums", grid.config_checksums, Range::at_least(0), "");
  schema.add("vary", vary, "");
  for (const auto& [key, values] : vary.entries()) {
    const auto* list = values.as<Value::List>();
    if (list == nullptr || list->empty())
      throw ConfigError(values.where, "expected a list of values");
    grid.axes.push_back({parse_key(key, values.where), *list});
  }
  if (!grid.config_checksums.empty() && std::ssize(grid.config_checksums) != grid.conditions())
    throw Error("{}: its config_checksums do not fit its values", path.string());
  return grid;
}

}  // namespace cortimap
