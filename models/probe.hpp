#pragma once

#include "models/model.hpp"

namespace cortimap {

/// An experiment on a frozen model, which it knows only by its sheets and their responses. It is
/// built with the model's input as the context's surface.
class Probe {
 public:
  virtual ~Probe() = default;

  /// The same measures and maps every time.
  virtual Snapshot observe(const Model& model, const ObservationTime& when) const = 0;
  virtual Arrays inputs() const { return {}; }
  virtual std::vector<Figure> figures(const Model& model) const = 0;
  /// Of its maps, as models/coordinates.hpp makes them.
  virtual Arrays coordinates(const Model& /*model*/) const { return {}; }
};

/// Declares `kind`, which is `name` where that is a kind of probe, and then the keys of that kind.
Builder<Probe> declare_probe(const Schema& schema, const std::string& name);

}  // namespace cortimap
