#include "models/catalogue.hpp"

#include "models/subject.hpp"

namespace cortimap {

const std::vector<Kind<Model>>& model_kinds() {
  static const std::vector kinds{
      som_model(),       competitive_model(), goodhill_model(), network_model(),
      hierarchy_model(), lexicon_model(),     ring_model(),
  };
  return kinds;
}

const std::vector<Kind<Subject>>& subject_kinds() {
  static const std::vector kinds{
      file_subject(),      uniform_subject(), shapes_subject(),      drawings_subject(),
      body_subject(),      dipoles_subject(), letters_subject(),     hand_subject(),
      echoes_subject(),    ramp_subject(),    feature_map_subject(), lgn_subject(),
      symbols_subject(),   text_subject(),    speech_subject(),      image_blocks_subject(),
      documents_subject(),
  };
  return kinds;
}

}  // namespace cortimap
