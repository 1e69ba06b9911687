#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "sim/config/schema.hpp"
#include "sim/core/text.hpp"
#include "sim/stimuli/input_files.hpp"

namespace cortimap {

/// Builds a model or a subject from parameters that have been read. Reading and building are apart
/// so that a misspelt key is reported before any file is opened or any memory taken.
template <class Product>
using Builder = std::function<std::unique_ptr<Product>(Context&)>;

/// An entry of the catalogue.
template <class Product>
struct Kind {
  std::string name;
  std::string summary;  ///< one line
  std::string about;    ///< the science; blank lines part paragraphs, and equations are indented
  std::function<Builder<Product>(const Schema&)> declare;

  /// For a class with a struct `Parameters` that has `declare(schema)`, and a constructor that
  /// takes those parameters and a Context.
  template <class Implementation>
  static Kind of(std::string name, std::string summary, std::string about = "") {
    return {std::move(name), std::move(summary), std::move(about), [](const Schema& schema) {
              typename Implementation::Parameters parameters;
              parameters.declare(schema);
              return Builder<Product>([parameters](Context& context) {
                return std::make_unique<Implementation>(parameters, context);
              });
            }};
  }
};

/// Declares the key that names one of the kinds.
template <class Product>
const Kind<Product>& choose_kind(const Schema& schema, std::string_view key,
                                 const std::vector<Kind<Product>>& kinds, std::string_view fallback,
                                 std::string_view meaning) {
  Index chosen = 0;
  while (kinds.at(chosen).name != fallback) ++chosen;
  schema.choose(key, chosen, names_of(kinds), meaning);
  return kinds[chosen];
}

}  // namespace cortimap
