#include "sim/stimuli/sound.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <mutex>
#include <numbers>
#include <numeric>

#include <Eigen/Core>
#include <sndfile.h>

#include "sim/core/error.hpp"
#include "sim/core/matrix.hpp"
#include "sim/core/memory.hpp"
#include "sim/core/text.hpp"

namespace cortimap {
namespace {

using SoundFile = std::unique_ptr<SNDFILE, int (*)(SNDFILE*)>;

SoundFile open_sound(const Path& path, SF_INFO& info) {
  require_readable(path);
  static std::mutex mutex;  // libsndfile keeps the cause of a failure to open in a global
  const std::lock_guard lock(mutex);
  SoundFile file(sf_open(path.c_str(), SFM_READ, &info), sf_close);
  if (!file) {
    throw Error("{}: cannot be read as sound; save it as WAV or FLAC. {}", path.string(),
                sf_strerror(nullptr));
  }
  return file;
}

/// A row of taps for each of the places that a new sample can have between two old ones.
Matrix sinc_filters(Index places, double bandwidth) {
  using std::numbers::pi;
  constexpr double zero_crossings = 24;
  const double reach = std::ceil(zero_crossings / bandwidth);
  Matrix filters(places, 2 * std::lround(reach) + 1);
  for (Index place = 0; place < places; ++place) {
    for (Index tap = 0; tap < filters.columns; ++tap) {
      const double gap = static_cast<double>(tap) - reach - share(place, places);
      const double sinc = gap == 0 ? bandwidth : std::sin(pi * bandwidth * gap) / (pi * gap);
      const double angle = pi * gap / (reach + 1);
      const double blackman = 0.42 + 0.5 * std::cos(angle) + 0.08 * std::cos(2 * angle);
      filters(place, tap) = static_cast<float>(sinc * blackman);
    }
  }
  return filters;
}

}  // namespace

bool is_named_as_sound(const Path& path) {
  // The last three cannot be read, but must not be passed over in silence.
  constexpr std::array<std::string_view, 16> extensions{
      ".wav", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".aif", ".aiff",
      ".au",  ".sph",  ".caf", ".w64", ".nist", ".m4a", ".aac", ".wma"};
  return std::ranges::count(extensions, lower_case(path.extension().string())) > 0;
}

Sound read_sound(const Path& path) {
  constexpr Index piece = 4096;
  constexpr Index highest_rate_hz = 1'000'000;
  SF_INFO info{};
  const SoundFile file = open_sound(path, info);
  if (info.samplerate < 1 || info.samplerate > highest_rate_hz)
    throw Error("{}: has a sample rate of {} Hz", path.string(), info.samplerate);
  Sound sound{info.samplerate};
  if (info.frames < SF_COUNT_MAX) {
    require_memory(2.0 * sizeof(float) * static_cast<double>(info.frames), path.string());
    sound.samples.reserve(info.frames);
  }
  Matrix channels(piece, info.channels);
  while (const Index count = sf_readf_float(file.get(), channels.values.data(), piece)) {
    for (Index i = 0; i < count; ++i) {
      const float sum = std::accumulate(channels.row(i).begin(), channels.row(i).end(), 0.0F);
      if (!std::isfinite(sum))
        throw Error("{}: sample {} is not a finite number", path.string(),
                    sound.samples.size() + 1);
      sound.samples.push_back(sum / static_cast<float>(info.channels));
    }
    if (sf_error(file.get()) != SF_ERR_NO_ERROR)
      throw Error("{}: is damaged: {}", path.string(), sf_strerror(file.get()));
  }
  return sound;
}

Sound resampled(Sound sound, Index rate_hz) {
  if (sound.rate_hz == rate_hz) return sound;
  const Index common = std::gcd(sound.rate_hz, rate_hz);
  const Index up = rate_hz / common;
  const Index down = sound.rate_hz / common;
  const Matrix filters = sinc_filters(up, std::min(1.0, share(up, down)));
  const Index length = std::ssize(sound.samples);
  require_memory(sizeof(float) * share(length * up, down), "the resampled sound");
  Sound result{rate_hz, std::vector<float>(length * up / down)};
  using Taps = Eigen::Map<const Eigen::VectorXf>;
  for (Index i = 0; i < std::ssize(result.samples); ++i) {
    const Index first = i * down / up - filters.columns / 2;
    const Index begin = std::max<Index>(first, 0);
    const Index count = std::min(first + filters.columns, length) - begin;
    result.samples[i] = Taps(&filters.row(i * down % up)[begin - first], count)
                            .dot(Taps(&sound.samples[begin], count));
  }
  return result;
}

}  // namespace cortimap
