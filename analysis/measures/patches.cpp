#include "analysis/measures/patches.hpp"

#include <algorithm>

#include "sim/core/groups.hpp"

namespace cortimap {
namespace {

/// For one unit of each labelled patch, the patch's size; 0 for all others.
std::vector<Index> patch_sizes(const Lattice& lattice, const Labels& labels,
                               Lattice::Contact contact) {
  Groups patches(lattice.units());
  for (const auto& [a, b] : lattice.neighbour_pairs(contact)) {
    if (labels[a] == labels[b]) patches.join(a, b);
  }
  std::vector<Index> sizes(labels.size());
  for (Index unit = 0; unit < lattice.units(); ++unit) {
    if (labels[unit] != unlabelled) ++sizes[patches.root(unit)];
  }
  return sizes;
}

}  // namespace

double largest_patch_share(const Lattice& lattice, const Labels& labels, std::int64_t label,
                           Lattice::Contact contact) {
  const std::vector<Index> sizes = patch_sizes(lattice, labels, contact);
  Index largest = 0;
  for (Index unit = 0; unit < lattice.units(); ++unit) {
    if (labels[unit] == label) largest = std::max(largest, sizes[unit]);
  }
  return share(largest, std::max<Index>(1, std::ranges::count(labels, label)));
}

Index patch_count(const Lattice& lattice, const Labels& labels, Lattice::Contact contact) {
  return lattice.units() - std::ranges::count(patch_sizes(lattice, labels, contact), 0);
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
