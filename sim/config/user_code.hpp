#pragma once

#include <any>
#include <exception>
#include <optional>
#include <string>

#include "sim/config/value.hpp"
#include "sim/core/types.hpp"

namespace cortimap {

/// Where a config chooses a kind, it may name the user's own code instead, as "module:name". A
/// front end that can run such code puts one of these in use.
class UserCode {
 public:
  enum class Role { model, stimulus, probe, rule, response };

  /// For this thread, for as long as it lives.
  class InUse {
   public:
    explicit InUse(UserCode* code);
    ~InUse();
    InUse(const InUse&) = delete;
    InUse& operator=(const InUse&) = delete;

   private:
    UserCode* before_;
  };

  virtual ~UserCode() = default;

  static bool is_named_by(const Value* value);
  /// Null if none is in use.
  static UserCode* current();
  /// The one in use. If there is none, it throws an error about this name.
  static UserCode& needed_for(const Value& name);

  /// A Kind of the role's product. A name that a file has stored must never be imported: it is
  /// found only among what the user has given.
  virtual std::any kind(Role role, const Value& name) = 0;
  /// Of code that `kind` has found. It changes when that code does.
  virtual std::string checksum(const std::string& name) = 0;
  /// The user lets stored names refer to this module, or Python file.
  virtual void allow(const std::string& module) = 0;
};

/// The user's own code has failed.
struct UserCodeError : RunError {
  UserCodeError(const std::string& message, std::exception_ptr original,
                std::optional<Step> failed_step)
      : RunError("{}", message), cause(std::move(original)), step(failed_step) {}

  std::exception_ptr cause;
  std::optional<Step> step;  ///< if the model was advancing, the first that it has not learnt
};

}  // namespace cortimap
