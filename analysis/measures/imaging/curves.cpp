#include "analysis/measures/imaging/curves.hpp"

#include <algorithm>

namespace cortimap {

void Curves::add(std::string label, const std::vector<double>& line) {
  labels.push_back(std::move(label));
  values.insert(values.end(), line.begin(), line.end());
}

void Curves::add_histogram(std::string label, const std::vector<double>& samples, Index bins,
                           double most) {
  x.resize(bins);
  for (Index bin = 0; bin < bins; ++bin) x[bin] = most * share(2 * bin + 1, 2 * bins);
  std::vector<double> shares(bins);
  for (const double sample : samples) {
    if (sample <= most)
      shares[std::min(bins - 1, static_cast<Index>(sample / most * bins))] += 1.0 / samples.size();
  }
  add(std::move(label), shares);
}

void Curves::append_to(Arrays& maps) const {
  const auto is_undefined = [](double value) { return std::isnan(value); };
  if (std::ranges::all_of(values, is_undefined)) return;
  const Dimension axis{name + "_point", std::ssize(x)};
  maps.push_back({name,
                  {Dimension::labelled(name + "_curve", labels), axis},
                  std::vector<float>(values.begin(), values.end()),
                  long_name,
                  units});
  maps.push_back({name + "_at", {axis}, std::vector<float>(x.begin(), x.end()), x_name, x_units});
}

}  // namespace cortimap
