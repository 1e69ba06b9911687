#include "analysis/figures/diagram.hpp"

#include <algorithm>

namespace cortimap::drawing {
namespace {

constexpr double box_padding = 0.35;
constexpr double box_spacing = 0.6;
constexpr double port_spacing = 0.3;
constexpr double word_spacing = 1.4;
constexpr double head_room = 1.1;  // the straight end of a link
constexpr double loop_reach = 1.8;
constexpr double loop_pitch = 1.8;

Size room_for(const Label& label) {
  constexpr double measured_pt = 10;
  const auto [width, height] = Text{label.words, measured_pt}.size();
  const Size upright{width / measured_pt, height / measured_pt};
  return label.is_turned ? Size{upright.height, upright.width} : upright;
}

/// Builds the rows from the bottom. A link's path grows upward, whichever way it points, and its
/// label lies on the stem by which it leaves the lower of its boxes.
class Arrangement {
 public:
  Arrangement(Diagram& diagram, double room) : diagram_(&diagram) {
    fill_rows();
    for (const Row& row : rows_) {
      if (width_of(row) > room) turn(row);
      diagram.size.width = std::max(diagram.size.width, width_of(row));
    }
    for (Row& row : rows_) {
      spread(row);
      join_to_row_below(row);
      raise_stems(row);
    }
    for (Link& link : diagram.links) {
      if (link.source > link.target) std::ranges::reverse(link.path);
    }
  }

 private:
  using Link = Diagram::Link;
  /// A node's place in a row, or that of a link which only passes through.
  struct Slot {
    Diagram::Node* node = nullptr;
    std::vector<Link*> below{};
    std::vector<Link*> above{};
    std::vector<Link*> loops{};
    double middle = 0;
  };
  using Row = std::vector<Slot>;

  void fill_rows() {
    const Index count = std::ssize(diagram_->nodes);
    std::vector<Index> row_of(count);
    for (Index i = 0; i < count; ++i) {
      Slot slot{&diagram_->nodes[i]};
      for (Link& link : diagram_->links) {
        const auto [lower, upper] = std::minmax(link.source, link.target);
        if (lower == i) (upper == i ? slot.loops : slot.above).push_back(&link);
        if (upper != i || lower == i) continue;
        slot.below.push_back(&link);
        row_of[i] = std::max(row_of[i], row_of[lower] + 1);
      }
      rows_.resize(std::max(std::ssize(rows_), row_of[i] + 1));
      rows_[row_of[i]].push_back(std::move(slot));
    }
    for (Link& link : diagram_->links) {
      const auto [lower, upper] = std::minmax(row_of[link.source], row_of[link.target]);
      for (Index level = lower + 1; level < upper; ++level)
        rows_[level].push_back({.below = {&link}});
    }
  }

  static void turn(const Row& row) {
    for (const Slot& slot : row) {
      if (slot.node != nullptr) slot.node->label.is_turned = true;
      for (Link* link : slot.above) link->label.is_turned = true;
    }
  }

  /// Upright labels in a line must not read as one.
  static double stem_width(const Link& link) {
    return room_for(link.label).width + (link.label.is_turned ? port_spacing : word_spacing);
  }
  static double stems_width(const Slot& slot) {
    double width = 0;
    for (const Link* link : slot.above) width += stem_width(*link);
    return width;
  }
  static Size box_size(const Slot& slot) {
    if (slot.node == nullptr) return {};
    const Size words = room_for(slot.node->label);
    return {std::max({words.width + 2 * box_padding, stems_width(slot),
                      head_room * std::ssize(slot.below)}),
            std::max(words.height + 2 * box_padding, loop_pitch * std::ssize(slot.loops))};
  }
  /// Loops lie on the right, but room on both sides keeps the box in the middle.
  static double width_of(const Slot& slot) {
    double beside = 0;
    for (const Link* loop : slot.loops)
      beside = std::max(beside, loop_reach + port_spacing + room_for(loop->label).width);
    return box_size(slot).width + 2 * beside + box_spacing;
  }
  static double width_of(const Row& row) {
    double width = 0;
    for (const Slot& slot : row) width += width_of(slot);
    return width;
  }

  /// Over the whole width, in the order of the links from below, so that few of those cross.
  void spread(Row& row) const {
    const auto end_of = [](const Link* link) { return link->path.back().x; };
    for (Slot& slot : row) {
      std::ranges::stable_sort(slot.below, {}, end_of);
      for (const Link* link : slot.below) slot.middle += end_of(link) / std::ssize(slot.below);
    }
    std::ranges::stable_sort(row, {}, &Slot::middle);
    const double spare = (diagram_->size.width - width_of(row)) / std::ssize(row);
    double left = 0;
    for (Slot& slot : row) {
      slot.middle = left + (width_of(slot) + spare) / 2;
      left += width_of(slot) + spare;
    }
  }

  static double port_of(const Slot& slot, Index link) {
    return slot.middle + box_size(slot).width * ((link + 0.5) / std::ssize(slot.below) - 0.5);
  }

  void join_to_row_below(const Row& row) {
    double& top = diagram_->size.height;
    double rise = 0;
    for (const Slot& slot : row) {
      for (Index i = 0; i < std::ssize(slot.below); ++i) {
        const double across = std::abs(port_of(slot, i) - slot.below[i]->path.back().x);
        rise = std::max(rise, head_room + 0.5 + 0.3 * across);
      }
    }
    top += rise;
    for (const Slot& slot : row) {
      for (Index i = 0; i < std::ssize(slot.below); ++i) {
        std::vector<Point>& path = slot.below[i]->path;
        path.insert(path.end(), {{port_of(slot, i), top - head_room}, {port_of(slot, i), top}});
      }
      if (slot.node != nullptr) place_box(slot, top);
    }
  }

  static void place_box(const Slot& slot, double bottom) {
    const auto [width, height] = box_size(slot);
    const Box box{slot.middle - width / 2, bottom, width, height};
    slot.node->box = box;
    slot.node->label.centre = box.centre();
    for (Index i = 0; i < std::ssize(slot.loops); ++i) {
      Link& loop = *slot.loops[i];
      const double y = box.bottom() - height * (i + 0.5) / std::ssize(slot.loops);
      const double far = box.right() + loop_reach;
      const double half = loop_pitch / 4;
      loop.path = {
          {box.right(), y - half}, {far, y - half}, {far, y + half}, {box.right(), y + half}};
      loop.label.centre = {far + port_spacing + room_for(loop.label).width / 2, y};
    }
  }

  void raise_stems(const Row& row) {
    double tallest = 0;
    double stem = 0;
    for (const Slot& slot : row) {
      tallest = std::max(tallest, box_size(slot).height);
      for (const Link* link : slot.above)
        stem = std::max(stem, head_room + room_for(link->label).height + port_spacing);
    }
    const double base = diagram_->size.height + tallest;
    diagram_->size.height = base + stem;
    for (const Slot& slot : row) {
      if (slot.node == nullptr) {
        slot.below.front()->path.push_back({slot.middle, base + stem});
        continue;
      }
      double left = slot.middle - stems_width(slot) / 2;
      for (Link* link : slot.above) {
        const double width = stem_width(*link);
        const double x = left + width / 2;
        link->path = {{x, slot.node->box.bottom()}, {x, base + stem}};
        link->label.centre = {x, base + (head_room + stem - port_spacing) / 2};
        left += width;
      }
    }
  }

  Diagram* diagram_;
  std::vector<Row> rows_;
};

}  // namespace

void Diagram::arrange(double room) { const Arrangement arranged(*this, room); }

}  // namespace cortimap::drawing
