#include "analysis/measures/patches.hpp"

#include <algorithm>
#include <numeric>

namespace cortimap {

double largest_patch_share(const Lattice& lattice, const Labels& labels, std::int64_t label,
                           Lattice::Contact contact) {
  std::vector<Index> parents(labels.size());
  std::iota(parents.begin(), parents.end(), 0);
  const auto root_of = [&](Index unit) {
    while (parents[unit] != unit) unit = parents[unit] = parents[parents[unit]];
    return unit;
  };
  for (const auto& [a, b] : lattice.neighbour_pairs(contact)) {
    if (labels[a] == label && labels[b] == label) parents[root_of(b)] = root_of(a);
  }
  std::vector<Index> sizes(labels.size());
  for (Index unit = 0; unit < lattice.units(); ++unit) {
    if (labels[unit] == label) ++sizes[root_of(unit)];
  }
  return share(std::ranges::max(sizes), std::max<Index>(1, std::ranges::count(labels, label)));
}

Index border_length(const Lattice& lattice, const Labels& labels) {
  return std::ranges::count_if(lattice.neighbour_pairs(), [&](const auto& pair) {
    return labels[pair.first] != labels[pair.second];
  });
}

bool same_grouping(const Labels& a, const Labels& b) {
  const auto first_of_group = [](const Labels& labels, std::size_t item) {
    return std::ranges::find(labels, labels[item]) - labels.begin();
  };
  for (std::size_t item = 0; item < a.size(); ++item) {
    if (first_of_group(a, item) != first_of_group(b, item)) return false;
  }
  return true;
}

}  // namespace cortimap
