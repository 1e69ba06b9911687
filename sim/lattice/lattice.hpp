#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "sim/core/array.hpp"

namespace cortimap {

class Schema;

enum class Grid { square, hex };

/// One value for each of layer, row and column. A lattice of fewer axes uses the last ones.
template <class Type>
using PerAxis = std::array<Type, 3>;
inline constexpr int layer_axis = 0;
inline constexpr int row_axis = 1;
inline constexpr int column_axis = 2;

/// Where the units sit. They are numbered row by row, and the nearest are a distance of 1 apart.
/// On a hex grid odd rows shift right by 1/2 and rows are sqrt(3)/2 apart; layers lie straight
/// above each other.
class Lattice {
 public:
  struct Parameters {
    std::vector<Index> shape{20, 20};
    Grid grid = Grid::square;
    std::vector<bool> periodic{false};

    void declare(const Schema& schema);
  };

  /// Neighbours share a side; on a square grid, those that share only a corner may count too.
  enum class Contact { side, side_or_corner };

  explicit Lattice(const Parameters& parameters);

  Index axes() const { return axes_; }
  Index units() const { return extent_[0] * extent_[1] * extent_[2]; }
  bool is_hex() const { return grid_ == Grid::hex; }
  const PerAxis<Index>& extent() const { return extent_; }
  /// The extent along the axes that it has.
  std::vector<Index> shape() const { return {extent_.end() - axes_, extent_.end()}; }
  const PerAxis<bool>& periodic() const { return periodic_; }
  /// The first, where several are as long.
  Index long_axis() const { return std::ranges::max_element(extent_) - extent_.begin(); }
  /// The distance from one index to the next along an axis.
  double spacing(int axis) const;
  /// unit; or row and column; or layer, row and column.
  Dimensions dimensions() const;

  PerAxis<Index> indices(Index unit) const {
    return {unit / (extent_[1] * extent_[2]), unit / extent_[2] % extent_[1], unit % extent_[2]};
  }
  Index unit_at(const PerAxis<Index>& at) const {
    return (at[0] * extent_[1] + at[1]) * extent_[2] + at[2];
  }
  PerAxis<double> position(const PerAxis<Index>& indices) const;
  /// From one unit to another, the short way round a periodic axis.
  PerAxis<double> offset(Index from, Index to) const;
  double distance(Index a, Index b) const;

  bool are_neighbours(Index a, Index b, Contact contact) const;
  /// Every pair of neighbours once, the lower unit first.
  std::vector<std::pair<Index, Index>> neighbour_pairs(Contact contact = Contact::side) const;

 private:
  Index axes_;
  Grid grid_;
  PerAxis<Index> extent_{1, 1, 1};
  PerAxis<bool> periodic_{};
};

}  // namespace cortimap
