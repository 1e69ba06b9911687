#include "models/stimulus_choice.hpp"

#include <algorithm>

#include "models/catalogue.hpp"
#include "models/subject.hpp"
#include "sim/stimuli/patterns/pattern.hpp"

namespace cortimap {
namespace {

class PatternSubject : public Subject {
 public:
  PatternSubject(std::unique_ptr<Pattern> pattern, Seed seed) {
    set_stimulus(std::make_unique<PatternStimulus>(std::move(pattern), seed));
  }
};

InputSpace declare_retina(const Schema& schema) {
  std::vector<Index> shape{24, 24};
  Index eyes = 1;
  double density = InputSpace().density;
  schema.add("retina", shape, Range::at_least(2).at_most(4096),
             "[rows, columns] of the retina that the pattern is drawn on.");
  if (shape.size() != 2) schema.reject("retina", "[rows, columns]");
  schema.add("eyes", eyes, Range::at_least(1).at_most(2), "How many retinae there are.");
  schema.add("density", density, Range::above(0), "Receptors per unit of length.");
  InputSpace surface = InputSpace::of_eyes(eyes, shape[0], shape[1]);
  surface.density = density;
  return surface;
}

Builder<Subject> declare_stimulus(const Schema& schema, std::string_view fallback,
                                  bool has_surface) {
  std::vector<std::string> names = names_of(subject_kinds());
  std::ranges::copy(names_of(pattern_kinds()), std::back_inserter(names));
  constexpr const char* meaning =
      "What the model learns from: a subject or a pattern. Each has keys of its own.";
  if (UserCode::is_named_by(schema.given("kind"))) {
    return std::any_cast<Kind<Subject>>(
               declare_user_kind(schema, "kind", UserCode::Role::stimulus, names, meaning))
        .declare(schema);
  }
  Index chosen =
      std::ranges::find(names, schema.given("path") != nullptr ? "file" : fallback) - names.begin();
  schema.choose("kind", chosen, names, meaning);
  if (chosen < std::ssize(subject_kinds())) return subject_kinds()[chosen].declare(schema);

  const Kind<Pattern>& kind = pattern_kinds()[chosen - std::ssize(subject_kinds())];
  const std::optional<InputSpace> own =
      has_surface ? std::nullopt : std::optional(declare_retina(schema));
  const Builder<Pattern> pattern =
      kind.declare(own ? schema.with_defaults(Scene::defaults_for(*own)) : schema);
  if (own) Scene::limit_to_eyes(schema, own->eyes(), "", "eyes");
  return {[own, pattern](Context& context) {
    if (own) context.surface = own;
    return std::make_unique<PatternSubject>(pattern(context), context.seed);
  }};
}

/// Whether the right eye's sheets follow the left eye's, and are like them.
bool has_twin_halves(const std::vector<InputSheet>& sheets) {
  const std::span left = std::span(sheets).first(sheets.size() / 2);
  return std::ranges::equal(
      left, std::span(sheets).subspan(left.size()), [](const InputSheet& a, const InputSheet& b) {
        return a.eye == InputSheet::Eye::left && b.eye == InputSheet::Eye::right && see_alike(a, b);
      });
}

InputSpace fitted_space(const InputSpace& source, InputSpace surface) {
  const Index count = source.features.size;
  const bool is_picture = surface.is_picture_surface();
  const bool has_count =
      count == surface.features.size ||
      (is_picture && count == surface.rows() * surface.columns()) ||
      (count * surface.eyes() == surface.features.size && has_twin_halves(surface.sheets));
  const std::vector<Index> shape = source.shape();
  const bool has_pictures =
      shape.size() < 2 ||
      (is_picture && shape.rbegin()[1] == surface.rows() && shape.back() == surface.columns());
  if (!has_count || !has_pictures) {
    throw ParameterError(
        "stimulus", "gives stimuli of the shape {}, but this model's receptors have the shape {}",
        source.shape_text(), surface.shape_text());
  }
  if (source.features.size == surface.features.size) surface.scaling = source.scaling;
  return surface;
}

}  // namespace

Builder<Subject> declare_subject(const Schema& schema, std::string_view fallback) {
  return declare_stimulus(schema, fallback, false);
}

Builder<Subject> declare_subject_for_surface(const Schema& schema, std::string_view fallback) {
  return declare_stimulus(schema, fallback, true);
}

FittedStimulus::FittedStimulus(const Stimulus& source, const InputSpace& surface)
    : Stimulus(fitted_space(source.space(), surface)), source_(&source) {
  const Table* table = source.table();
  if (table != nullptr &&
      !std::ranges::all_of(table->values.values, [](float x) { return x >= 0; })) {
    throw ParameterError(
        "stimulus",
        "has negative or missing values, but this model's receptors have an activity of 0 or more");
  }
}

void FittedStimulus::fill(Step first, Matrix& stimuli) const {
  if (source_->features() == features()) {
    source_->fill(first, stimuli);
    return;
  }
  own_.resize(stimuli.rows, source_->features());
  source_->fill(first, own_);
  stimuli = for_each_eye(own_, features());
}

Table FittedStimulus::sample(Index count, Purpose purpose) const {
  Table table = source_->sample(count, purpose);
  table.values = for_each_eye(table.values, features());
  return table;
}

Matrix for_each_eye(const Matrix& pictures, Index columns) {
  Matrix stimuli(pictures.rows, columns);
  for (Index i = 0; i < stimuli.rows; ++i) {
    for (Index first = 0; first < columns; first += pictures.columns)
      std::ranges::copy(pictures.row(i), stimuli.row(i).begin() + first);
  }
  return stimuli;
}

}  // namespace cortimap
