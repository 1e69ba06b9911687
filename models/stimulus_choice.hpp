#pragma once

#include "sim/config/kind.hpp"
#include "sim/stimuli/stimulus.hpp"

/// How a model gets whichever stimulus the config chooses.
namespace cortimap {

class Subject;

/// Declares `kind`, which names a subject or a pattern, and then the keys of that kind. For a model
/// that takes stimuli of any shape, a pattern also declares the retina that it is drawn on.
Builder<Subject> declare_subject(const Schema& schema, std::string_view fallback);

/// The same for a model that has receptors of its own. It builds with them as the context's
/// surface.
Builder<Subject> declare_subject_for_surface(const Schema& schema, std::string_view fallback);

/// The stimuli of a source, as a model with receptors of its own sees them: as they are, or with
/// one picture shown to every sheet, or with one eye's pictures shown to both.
class FittedStimulus : public Stimulus {
 public:
  /// Throws, with both shapes, if they do not fit. The source must outlive it.
  FittedStimulus(const Stimulus& source, const InputSpace& surface);

  void fill(Step first, Matrix& stimuli) const override;
  Table sample(Index count, Purpose purpose) const override;

 private:
  const Stimulus* source_;
  mutable Matrix own_;
};

/// Repeats each row until it has this many columns.
Matrix for_each_eye(const Matrix& pictures, Index columns);

}  // namespace cortimap
