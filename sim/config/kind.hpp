#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "sim/config/schema.hpp"
#include "sim/config/user_code.hpp"
#include "sim/core/text.hpp"

namespace cortimap {

struct Context;

/// The keys whose values a phase changes.
struct ChangedKeys {
  std::vector<Key> keys;

  /// Whether each is one of these dotted keys, or lies in one of these tables.
  bool are_within(const std::vector<std::string>& names) const;
  bool include(const std::string& name) const;
};

/// Builds a model, a stimulus or a probe from parameters that have been read. Reading and building
/// are apart so that a misspelt key is reported before any file is opened or any memory taken.
template <class Product>
struct Builder {
  std::function<std::unique_ptr<Product>(Context&)> build;
  /// If it is there and says yes, it has given these parameters to a product of the same kind.
  std::function<bool(Product&, const ChangedKeys&, Context&)> update{};

  std::unique_ptr<Product> operator()(Context& context) const { return build(context); }
};

/// An entry of the catalogue.
template <class Product>
struct Kind {
  std::string name;
  std::string summary;  ///< one line
  std::string about;    ///< the science; blank lines part paragraphs, and equations are indented
  std::function<Builder<Product>(const Schema&)> declare;

  /// For a class with a struct `Parameters` that has `declare(schema)`, and a constructor that
  /// takes those parameters and a Context. It may have `bool update(parameters, changed, context)`.
  template <class Implementation>
  static Kind of(std::string name, std::string summary, std::string about = "") {
    return {std::move(name), std::move(summary), std::move(about), [](const Schema& schema) {
              typename Implementation::Parameters parameters;
              parameters.declare(schema);
              return builder_of<Implementation>(std::move(parameters));
            }};
  }

  template <class Implementation, class Parameters>
  static Builder<Product> builder_of(Parameters parameters) {
    const auto shared = std::make_shared<const Parameters>(std::move(parameters));
    Builder<Product> builder{
        [shared](Context& context) { return std::make_unique<Implementation>(*shared, context); }};
    if constexpr (requires { &Implementation::update; }) {
      builder.update = [shared](Product& product, const ChangedKeys& changed, Context& context) {
        return static_cast<Implementation&>(product).update(*shared, changed, context);
      };
    }
    return builder;
  }
};

/// Throws if its name is taken.
template <class Product>
void add_kind(std::vector<Kind<Product>>& kinds, Kind<Product> kind) {
  if (std::ranges::count(kinds, kind.name, &Kind<Product>::name) > 0)
    throw Error("the catalogue has a '{}' already", kind.name);
  kinds.push_back(std::move(kind));
}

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

/// Declares that key where it names the user's own code. `others` are the catalogue's names.
std::any declare_user_kind(const Schema& schema, std::string_view key, UserCode::Role role,
                           std::vector<std::string> others, std::string_view meaning);

/// For a key that may name either.
template <class Product>
Kind<Product> choose_kind(const Schema& schema, std::string_view key, UserCode::Role role,
                          const std::vector<Kind<Product>>& kinds, std::string_view fallback,
                          std::string_view meaning) {
  if (!UserCode::is_named_by(schema.given(key)))
    return choose_kind(schema, key, kinds, fallback, meaning);
  return std::any_cast<Kind<Product>>(
      declare_user_kind(schema, key, role, names_of(kinds), meaning));
}

}  // namespace cortimap
