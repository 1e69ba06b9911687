#include "sim/storage/log_writer.hpp"

#include <algorithm>

#include "sim/core/text.hpp"
#include "sim/storage/hdf5_writer.hpp"

namespace cortimap {
namespace {

using Integers = std::vector<std::int64_t>;
constexpr Index most_values_waiting = 1 << 22;

void write_header(hdf5::Writer& file, const RunHeader& header) {
  file.set_attribute("format", run_format);
  file.set_attribute("format_version", run_format_version);
  file.set_attribute("model", header.model);
  file.set_attribute("seed", header.seed);
  file.set_attribute("steps", header.steps);
  file.set_attribute("program_version", header.program_version);
  file.set_attribute("config", header.config);
  file.set_attribute("title", header.title);
  file.set_attribute("description", header.description);
  file.set_attribute("figures", header.figures);
  if (!header.parent.empty()) {
    file.set_attribute("parent", header.parent);
    file.set_attribute("parent_step", header.parent_step);
  }

  std::vector<std::string> checksums;
  checksums.reserve(header.input_files.size());
  for (const InputFile& input : header.input_files) checksums.push_back(input.checksum);
  file.set_list_attribute("input_names", names_of(header.input_files));
  file.set_list_attribute("input_checksums", checksums);

  Integers begins;
  Integers ends;
  for (const PhaseMark& phase : header.phases) {
    begins.push_back(phase.steps.begin);
    ends.push_back(phase.steps.end);
  }
  file.set_list_attribute("phase_names", names_of(header.phases));
  file.set_list_attribute("phase_begins", begins);
  file.set_list_attribute("phase_ends", ends);
}

void declare_time(hdf5::Writer& file, const Dimension& time, const std::string& steps) {
  file.add_series(time.name, time, {.values = Integers{}, .long_name = time.name});
  file.add_series(steps, time, {.values = Integers{}, .long_name = "steps of learning done"});
}

}  // namespace

LogWriter::LogWriter(Path path, RunHeader header, Arrays inputs)
    : path_(std::move(path)), header_(std::move(header)), inputs_(std::move(inputs)) {}

LogWriter::~LogWriter() = default;

void LogWriter::declare(hdf5::Writer& file) const {
  write_header(file, header_);
  const Dimension snapshot{"snapshot", std::ssize(waiting_)};
  const Dimension kept{
      "kept", std::ranges::count_if(waiting_, [](const Snapshot& s) { return !s.state.empty(); })};
  declare_time(file, snapshot, "step");
  for (const char* group : {"measures", "maps", "state", "inputs"}) file.add_group(group);
  declare_time(file, kept, "state/step");

  const Snapshot& first = waiting_.front();
  for (const Measure& measure : first.measures) {
    file.add_series("measures/" + measure.name, snapshot,
                    {measure.name, {}, std::vector<double>{}, measure.long_name, measure.units});
  }
  for (const Array& map : first.maps) file.add_series("maps/" + map.name, snapshot, map);
  for (const Array& array : first.state) file.add_series("state/" + array.name, kept, array);
  for (const Array& input : inputs_) file.add("inputs/" + input.name, input);
}

void LogWriter::write_waiting(hdf5::Writer& file) {
  Integers steps;
  Integers snapshot_numbers;
  Integers state_steps;
  Integers state_numbers;
  std::vector<std::vector<double>> series(waiting_.front().measures.size());
  for (const Snapshot& snapshot : waiting_) {
    steps.push_back(snapshot.step);
    snapshot_numbers.push_back(snapshots_written_++);
    for (std::size_t i = 0; i < series.size(); ++i) {
      series[i].push_back(snapshot.measures.at(i).value);
    }
    for (const Array& map : snapshot.maps) file.append("maps/" + map.name, map.values);
    if (snapshot.state.empty()) continue;
    state_steps.push_back(snapshot.step);
    state_numbers.push_back(states_written_++);
    for (const Array& array : snapshot.state) file.append("state/" + array.name, array.values);
  }
  for (std::size_t i = 0; i < series.size(); ++i) {
    file.append("measures/" + waiting_.front().measures[i].name, series[i]);
  }
  file.append("snapshot", snapshot_numbers);

  // The steps commit the rows, so each reaches the file after all that it vouches for.
  if (!state_steps.empty()) {
    file.append("kept", state_numbers);
    if (is_live_) file.flush();
    file.append("state/step", state_steps);
  }
  if (is_live_) file.flush();
  file.append("step", steps);
  if (is_live_) file.flush();
  waiting_.clear();
}

void LogWriter::start_growing() {
  auto file = std::make_unique<hdf5::Writer>(path_, hdf5::Writer::Mode::live);
  declare(*file);
  write_waiting(*file);
  growing_ = std::move(file);
}

void LogWriter::append(Snapshot snapshot) {
  for (const Arrays* arrays : {&snapshot.maps, &snapshot.state}) {
    for (const Array& array : *arrays) values_waiting_ += element_count(array.dimensions);
  }
  waiting_.push_back(std::move(snapshot));
  if (growing_) {
    write_waiting(*growing_);
  } else if (values_waiting_ > most_values_waiting) {
    start_growing();
  }
}

void LogWriter::go_live() {
  if (is_live_) return;
  if (!growing_) start_growing();
  growing_->publish_live();
  is_live_ = true;
}

void LogWriter::sync() {
  go_live();
  sync_file(path_);
}

void LogWriter::close() {
  if (is_live_) {
    growing_->close();
    sync_file(path_);
  } else if (growing_) {
    growing_->publish();
  } else {
    hdf5::Writer file(path_, hdf5::Writer::Mode::whole);
    declare(file);
    write_waiting(file);
    file.publish();
  }
}

}  // namespace cortimap
