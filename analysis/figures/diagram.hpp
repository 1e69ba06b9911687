#pragma once

#include <string>
#include <vector>

#include "analysis/figures/scene.hpp"

namespace cortimap::drawing {

/// Boxes in rows from the bottom up, with labelled links that pass behind no box. Lengths are in
/// sizes of the text, and y runs upward, so that a box's `top` is its lower edge.
struct Diagram {
  struct Node {
    Label label;
    Box box{};
  };
  struct Link {
    Index source = 0;
    Index target = 0;
    Label label;
    std::vector<Point> path{};  ///< from the source to the target
  };

  std::vector<Node> nodes;
  std::vector<Link> links;
  Size size{};

  /// Places everything, given the words and the ends of the links. A node lies above the earlier
  /// ones that it is linked with. In a row that would be wider than `room`, the words are turned.
  void arrange(double room);
};

}  // namespace cortimap::drawing
