#include "cli/command.hpp"

#include <boost/program_options.hpp>

#include "sim/config/toml.hpp"
#include "sim/core/text.hpp"

namespace cortimap::cli {
namespace {

namespace po = boost::program_options;

std::string long_name(const Option& option) { return split(option.name, ',').front(); }

po::parsed_options read_words(const std::vector<std::string>& words,
                              const std::vector<Option>& options, po::options_description& known) {
  std::vector<std::string> names;
  for (const Option& option : options) {
    names.push_back("--" + long_name(option));
    if (option.value.empty()) {
      known.add_options()(option.name.c_str(), "");
    } else {
      known.add_options()(option.name.c_str(), po::value<std::string>(), "");
    }
  }
  try {
    const int style = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
    return po::command_line_parser(words).options(known).style(style).run();
  } catch (const po::unknown_option& unknown) {
    const std::string name = split(unknown.get_option_name(), '=').front();
    throw Error("unknown option '{}'{}", name, suggestion(name, names));
  } catch (const po::error& failure) {
    throw Error("{}", failure.what());
  }
}

}  // namespace

std::vector<std::string> Arguments::all(const std::string& name) const {
  return has(name) ? options.at(name) : std::vector<std::string>{};
}

std::optional<std::string> Arguments::text(const std::string& name) const {
  return has(name) ? std::optional(options.at(name).back()) : std::nullopt;
}

std::optional<Value> Arguments::numbers(const std::string& name) const {
  const std::optional<std::string> typed = text(name);
  if (!typed) return {};
  Value::List list;
  for (const std::string& item : split(*typed, ','))
    list.push_back(parse_assignment((item.starts_with('.') ? "n=0" : "n=") + item, name).second);
  return list.size() == 1 ? list.front() : Value{list};
}

void Arguments::reject(const std::string& name, const std::string& allowed) const {
  throw Error("--{} must be {}, but is '{}'", name, allowed, text(name).value_or(""));
}

Arguments Command::parse(const std::vector<std::string>& words) const {
  Arguments arguments;
  po::options_description known;
  for (const po::option& word : read_words(words, options, known).options) {
    if (word.string_key.empty()) {
      arguments.operands.push_back(word.value.front());
    } else {
      arguments.options[word.string_key].push_back(word.value.empty() ? "" : word.value.front());
    }
  }
  for (const Option& option : options) {
    if (!option.repeats && !option.value.empty() && arguments.all(long_name(option)).size() > 1) {
      throw Error("--{} is given more than once", long_name(option));
    }
  }
  if (arguments.operands.size() < fewest_operands || arguments.operands.size() > most_operands) {
    throw Error("usage: cortimap {0} {1}; see `cortimap {0} --help`", name, operands);
  }
  return arguments;
}

std::string Command::help() const {
  std::vector<std::vector<std::string>> rows;
  for (const Option& option : options) {
    const std::vector<std::string> names = split(option.name, ',');
    const std::string brief = names.size() > 1 ? fmt::format("-{}, ", names[1]) : "";
    rows.push_back({"", fmt::format("{}--{} {}", brief, names[0], option.value), option.meaning});
  }
  return fmt::format("Usage: cortimap {} {}\n\n{}.\n\n{}{}Examples\n  {}\n", name, operands,
                     summary, aligned(rows), rows.empty() ? "" : "\n", join(examples, "\n  "));
}

}  // namespace cortimap::cli
