#pragma once

#include "experiment/imaging/responses.hpp"

namespace cortimap {

/// The maps that the responses give: z of the best fit a + Re(z exp(-2i angle)), the right eye less
/// the left, or altitude + i azimuth.
struct Contrasts {
  Contrasts(const Responses& responses, const MapFiles& files, const std::vector<bool>& mask,
            std::vector<std::string>& assumptions);

  PixelMap of_all;
  std::vector<Field> halves;
  Field direction;
};

}  // namespace cortimap
