#include "sim/config/range.hpp"

#include <fmt/format.h>

namespace cortimap {

Range Range::at_most(double high) const {
  Range range = *this;
  range.high_ = high;
  return range;
}

bool Range::contains(double number) const {
  return (excludes_low_ ? number > low_ : number >= low_) && number <= high_;
}

std::string Range::text() const {
  if (low_ == -largest) return high_ == largest ? "" : fmt::format(" of at most {}", high_);
  if (high_ == largest) return fmt::format(" {} {}", excludes_low_ ? "above" : "of at least", low_);
  if (excludes_low_) return fmt::format(" above {} and at most {}", low_, high_);
  return fmt::format(" from {} to {}", low_, high_);
}

}  // namespace cortimap
