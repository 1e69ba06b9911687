#pragma once

#include <string>
#include <vector>

#include "analysis/figures/csv_table.hpp"
#include "analysis/figures/views.hpp"

namespace cortimap::drawing {

/// Throws an Error that names the log and the figure, and goes on with `problem`.
[[noreturn]] void reject(const FigureView& view, const std::string& problem);

/// An array of a log as items (units, samples) that each have some values, checked against what
/// the figure expects of it.
struct FigureArray {
  /// The first `outer_rank` dimensions span the items, and `least` to `most` may follow.
  FigureArray(const FigureView& view, const std::string& path, Index outer_rank, Index least,
              Index most);
  /// The figure's own array, whose items are the units of its lattice.
  FigureArray(const FigureView& view, Index least, Index most);

  double operator()(Index item, Index value = 0) const { return values[item * per_item + value]; }
  Interval extent(Index value = 0) const;

  // A lattice of fewer than three axes has one layer, or also one row.
  Index layers() const { return outer.size() > 2 ? outer[0].size : 1; }
  Index rows() const { return outer.size() > 1 ? outer[outer.size() - 2].size : 1; }
  Index columns() const { return outer.back().size; }
  Index unit(Index layer, Index row, Index column) const {
    return (layer * rows() + row) * columns() + column;
  }
  /// Empty unless there are layers.
  std::string layer_title(Index layer) const;

  /// The figure's components, checked; all if it names none, and {0} for one value an item.
  std::vector<Index> components(const FigureView& view) const;
  /// Empty for one value an item.
  std::string component_name(Index component) const;
  /// What the values are, with their units.
  std::string label() const;

  /// A table whose first columns are the outer dimensions, and the cells of an item in those.
  CsvTable table_with(const std::vector<std::string>& columns) const;
  std::vector<std::string> cells_of(Index item) const;
  std::string cell(Index item, Index value = 0) const;
  /// One row for each of the chosen values of each item.
  CsvTable long_table(const std::vector<Index>& chosen) const;

  std::string name;
  std::string long_name;
  std::string units;
  Dimensions outer;
  Dimensions inner;
  Index items = 0;
  Index per_item = 0;
  std::vector<double> values;
  bool is_single_precision = false;
};

/// The label of an index, or else the dimension's name and the index.
std::string index_name(const Dimension& dimension, Index index);
/// 0, stride, 2 stride... below `count`.
std::vector<Index> strided(Index count, Index stride = 1);

/// The figure's colours over its range, or else over `extent`.
ColourScale colour_scale(const Figure& figure, Interval extent, const FigureArray& array);
/// Gives the panel the figure's `axis_names`, if it has them.
void name_axes(const Figure& figure, Panel& panel);

std::vector<std::string> read_texts(const FigureView& view, const std::string& path);
/// The names of the figure's codes: those it gives, or else numbers up to the highest.
std::vector<std::string> code_names(const FigureView& view, const Interval& codes);
/// The code of an item, checked against the number of names; -1 for none.
Index code_of(const FigureView& view, const FigureArray& codes, Index item, Index name_count);
/// Empty where there are more names than colours.
std::vector<LegendEntry> legend_of(const std::vector<std::string>& names,
                                   LegendEntry::Symbol symbol);

}  // namespace cortimap::drawing
