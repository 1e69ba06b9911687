#pragma once

#include "models/model.hpp"
#include "python/bindings/conversions.hpp"

namespace cortimap::python {

/// What Python can ask of a model without changing it.
class ModelAccess {
 public:
  using Reading = std::function<void(const Model&, Step)>;

  virtual ~ModelAccess() = default;
  /// It is called with the GIL, and reads without.
  virtual void read(const Reading& reading) = 0;
};

/// The model of a run, while one of the user's measures looks at it.
class LentModel : public ModelAccess {
 public:
  /// When it ends, whatever Python has kept of the model stops working.
  class Loan {
   public:
    explicit Loan(LentModel& lent) : lent_(&lent) {}
    ~Loan() { lent_->model_ = nullptr; }
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;

   private:
    LentModel* lent_;
  };

  LentModel(const Model& model, ObservationTime when) : model_(&model), when_(std::move(when)) {}

  void read(const Reading& reading) override;
  const ObservationTime& when() const { return when_; }

 private:
  const Model* model_;
  ObservationTime when_;
};

using Shape = std::vector<std::size_t>;

Shape sizes_of(std::span<const Dimension> dimensions);

/// A stimulus has the shape of the receptors, or is flat.
Matrix to_stimuli(const Numbers<float>& given, const InputSpace& space);

}  // namespace cortimap::python
