#pragma once

#include "analysis/measures/labelling.hpp"

/// How labels divide a lattice, or a set.
namespace cortimap {

/// The share of a label's units that lie in its largest connected patch; 0 if it has none.
double largest_patch_share(const Lattice& lattice, const Labels& labels, std::int64_t label,
                           Lattice::Contact contact);

/// How many connected patches the labels make in all. Unlabelled units make none.
Index patch_count(const Lattice& lattice, const Labels& labels, Lattice::Contact contact);

/// How many pairs of neighbours have different labels.
Index border_length(const Lattice& lattice, const Labels& labels);

/// Whether both put the same items together, whatever they call the groups.
bool same_grouping(const Labels& a, const Labels& b);

}  // namespace cortimap
