#include "sim/network/response_function.hpp"

#include <cmath>

#include "sim/learning/schedule.hpp"

namespace cortimap {
namespace {

constexpr ResponseFunction::Traits rectifies{true, true};

struct Rectify {
  static constexpr auto traits = rectifies;
  static void declare(const Schema& /*schema*/) {}
  static auto at(Step /*step*/) {
    return [](float u) { return std::max(u, 0.0F); };
  }
};

struct Linear {
  static constexpr ResponseFunction::Traits traits{};
  static void declare(const Schema& /*schema*/) {}
  static auto at(Step /*step*/) {
    return [](float u) { return u; };
  }
};

struct Clip {
  static constexpr auto traits = rectifies;
  Schedule width = Schedule::constant(1);

  void declare(const Schema& schema) {
    width.declare(schema, "response_width", Range::above(0),
                  "For the clipped response: how far above the threshold activity reaches 1.");
  }
  auto at(Step step) const {
    return [span = static_cast<float>(width.at(step))](float u) {
      return std::clamp(u / span, 0.0F, 1.0F);
    };
  }
};

struct Sigmoid {
  static constexpr ResponseFunction::Traits traits{.is_never_negative = true};
  Schedule width = Schedule::constant(0.1);

  void declare(const Schema& schema) {
    width.declare(schema, "response_width", Range::above(0),
                  "For the sigmoid response: how far above the threshold activity reaches 0.73. At "
                  "the threshold it is 0.5.");
  }
  auto at(Step step) const {
    return [span = static_cast<float>(width.at(step))](float u) {
      return 1 / (1 + std::exp(-u / span));
    };
  }
};

struct Power {
  static constexpr auto traits = rectifies;
  double exponent = 2;

  void declare(const Schema& schema) {
    schema.add(
        "exponent", exponent, Range::above(0),
        "For the power response: the power to which the input above the threshold is raised.");
  }
  auto at(Step /*step*/) const {
    return
        [power = static_cast<float>(exponent)](float u) { return u <= 0 ? 0 : std::pow(u, power); };
  }
};

}  // namespace

std::vector<Kind<ResponseFunction>>& response_kinds() {
  static std::vector kinds{response_kind<Rectify>("rectify", "max(0, u)"),
                           response_kind<Linear>("linear", "u, which may be negative"),
                           response_kind<Clip>("clip", "u / response_width, kept from 0 to 1"),
                           response_kind<Sigmoid>("sigmoid", "1 / (1 + exp(-u / response_width))"),
                           response_kind<Power>("power", "max(0, u)^exponent")};
  return kinds;
}

}  // namespace cortimap
