#include "python/bindings/model_access.hpp"
#include "sim/core/parallel.hpp"
#include "sim/kernels/codebook.hpp"
#include "sim/learning/rules.hpp"
#include "sim/learning/schedule.hpp"
#include "sim/stimuli/patterns/pattern.hpp"

/// Parts of the engine, for models that are written in Python. Each takes a config's own keys.
namespace cortimap::python {
namespace {

template <class Declare>
auto from_keys(nb::handle keys, const Declare& declare) {
  const Schema schema(to_value(keys, "the arguments"));
  auto result = declare(schema);
  schema.reject_unknown_keys();
  return result;
}

OnlineRule rule_from(nb::handle keys) {
  return from_keys(keys, [](const Schema& schema) {
    OnlineRule rule;
    declare_rule(schema, rule);
    return rule;
  });
}

Index checked_unit(const Lattice& lattice, Index unit) {
  if (unit < 0 || unit >= lattice.units())
    throw Error("the lattice has the units 0 to {}, and no unit {}", lattice.units() - 1, unit);
  return unit;
}

Matrix rows_of(const Numbers<float>& numbers) {
  return {static_cast<Index>(numbers.shape(1)), copy_of(numbers)};
}

void bind_lattice(nb::module_& module) {
  nb::class_<Lattice>(module, "Lattice")
      .def("__init__",
           [](Lattice* lattice, nb::handle keys) {
             new (lattice) Lattice(from_keys(keys, [](const Schema& schema) {
               Lattice::Parameters parameters;
               parameters.declare(schema);
               return parameters;
             }));
           })
      .def("shape", &Lattice::shape)
      .def("positions",
           [](const Lattice& lattice) {
             std::vector<double> all;
             for (Index unit = 0; unit < lattice.units(); ++unit) {
               const PerAxis<double> position = lattice.position(lattice.indices(unit));
               all.insert(all.end(), position.end() - lattice.axes(), position.end());
             }
             return to_numpy(std::move(all));
           })
      .def("distances", [](const Lattice& lattice, Index from) {
        std::vector<double> all(lattice.units());
        for (Index unit = 0; unit < lattice.units(); ++unit)
          all[unit] = lattice.distance(checked_unit(lattice, from), unit);
        return to_numpy(std::move(all));
      });
  nb::class_<Codebook>(module, "Neighbourhood")
      .def("__init__",
           [](Codebook* codebook, const Lattice& lattice, nb::handle keys) {
             new (codebook) Codebook(lattice, rule_from(keys), Matrix(lattice.units(), 1));
           })
      .def("around", [](const Codebook& codebook, Index winner, float sigma) {
        const std::array winners{checked_unit(codebook.lattice(), winner)};
        return to_numpy(codebook.step_sizes(winners, {sigma, sigma, sigma}));
      });
}

void bind_pattern(nb::module_& module) {
  module.def(
      "pattern",
      [](const std::vector<Index>& shape, double density, nb::handle keys) {
        Context context{.surface = InputSpace::of_eyes(shape[0], shape[1], shape[2])};
        context.surface->density = density;
        const Value::Entries defaults = Scene::defaults_for(*context.surface);
        return from_keys(keys,
                         [&](const Schema& schema) {
                           return choose_kind(schema, "kind", pattern_kinds(), "blobs", "")
                               .declare(schema.with_defaults(defaults));
                         })(context)
            .release();
      },
      nb::rv_policy::take_ownership);
  nb::class_<Pattern>(module, "Pattern")
      .def("draw", [](const Pattern& pattern, Seed key, double time) {
        std::vector<float> image(pattern.surface().features.size);
        RandomStream random(key, Purpose::stimulus);
        pattern.draw(pattern.scene(), random, image, time);
        return to_numpy(std::move(image));
      });
}

}  // namespace

void bind_parts(nb::module_& module) {
  bind_lattice(module);
  bind_pattern(module);
  module.def("best_units",
             [](const Numbers<float>& weights, const Numbers<float>& stimuli, nb::handle keys) {
               const Matrix rows = rows_of(weights);
               const Codebook codebook(Lattice({.shape = {rows.rows}}), rule_from(keys), rows);
               const ThreadLimit alone(1);
               const Winners winners = codebook.match(rows_of(stimuli));
               std::vector<std::int64_t> units(stimuli.shape(0));
               for (Index i = 0; i < std::ssize(units); ++i) units[i] = winners.of(i);
               return to_numpy(std::move(units));
             });
  module.def("schedule_at", [](nb::handle keys, Step step, Step steps) {
    Schedule schedule = from_keys(keys, [](const Schema& schema) {
      Schedule read;
      read.declare(schema, "schedule", Range::any(), "");
      return read;
    });
    schedule.span = {0, steps};
    return schedule.at(step);
  });
}

}  // namespace cortimap::python
