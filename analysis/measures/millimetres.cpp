#include "analysis/measures/millimetres.hpp"

namespace cortimap {

void add_measures_in_mm(double pixel_mm, const Pinwheels& pinwheels,
                        std::vector<Measure>& measures) {
  for (const Measure& measure : std::vector(measures)) {
    const auto add = [&](std::string name, double value, std::string long_name, std::string units) {
      measures.push_back(
          {std::move(name), value, std::move(long_name), std::move(units), measure.note});
    };
    if (measure.units == "units")
      add(measure.name + "_mm", measure.value * pixel_mm, measure.long_name, "mm");
    if (measure.units == "square units")
      add(measure.name + "_mm2", measure.value * square(pixel_mm), measure.long_name, "mm^2");
    if (measure.long_name.starts_with("period of the eyes"))
      add("stripe_width_mm", measure.value * pixel_mm / 2,
          "width of one eye's stripe: half the period", "mm");
    if (measure.name == "pinwheel_count" && pinwheels.cells_searched > 0) {
      add("pinwheels_per_mm2",
          measure.value / square(pixel_mm) / static_cast<double>(pinwheels.cells_searched),
          "pinwheels per area", "1/mm^2");
    }
  }
}

}  // namespace cortimap
