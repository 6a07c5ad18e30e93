#include "fibra/io/hdf5/timeline.hpp"

#include <algorithm>

#include "fibra/base/formatted.hpp"
#include "fibra/base/trace.hpp"

namespace fibra::io {
namespace {

constexpr std::size_t kSpanColumns = 6;
constexpr std::size_t kSampleColumns = 2;

template <class Named>
void writeNames(Hdf5File& file, const std::string& name, const std::vector<Named>& all) {
  std::vector<std::string> names(all.size());
  std::ranges::transform(all, names.begin(), &Named::name);
  file.writeStrings(name, names);
}

std::size_t rowsOf(const Hdf5File& file, const std::string& name) {
  const std::size_t rows = file.rows(name);
  if (rows > Trace::kMostEvents) throw Hdf5Error(name + " is too long");
  return rows;
}

std::vector<std::string> readNames(const Hdf5File& file, const std::string& name) {
  return file.readStrings(name, rowsOf(file, name));
}

/// Times and counts, which all convert to a whole number.
std::vector<double> readTable(const Hdf5File& file, const std::string& name, std::size_t columns) {
  std::vector<double> table(rowsOf(file, name) * columns);
  file.readReals(name, table, {table.size() / columns, columns});
  if (!std::ranges::all_of(table, [](double value) { return value >= 0 && value < 0x1p64; })) {
    throw Hdf5Error(name + " holds a number that is out of range");
  }
  return table;
}

std::uint64_t whole(double value) { return static_cast<std::uint64_t>(value); }

}  // namespace

void writeTimelineGroup(Hdf5File& file, const std::string& group, const Timeline& timeline,
                        const Job& job) {
  file.writeStrings(group + "/names", timeline.names);
  file.writeAttribute(group, "dropped_events", static_cast<std::int64_t>(timeline.droppedEvents));
  writeNames(file, group + "/lanes", timeline.lanes);
  for (std::size_t k = 0; k < timeline.lanes.size(); ++k) {
    std::vector<double> table;
    for (const Span& span : timeline.lanes[k].spans) {
      table.insert(table.end(), {span.start, std::max(span.seconds, 0.0),
                                 static_cast<double>(span.bytes), static_cast<double>(span.flops),
                                 static_cast<double>(span.name), static_cast<double>(span.kind)});
    }
    file.writeReals(formatted("{}/spans_{}", group, k), table,
                    {table.size() / kSpanColumns, kSpanColumns}, job);
  }
  writeNames(file, group + "/memory", timeline.memory);
  for (std::size_t k = 0; k < timeline.memory.size(); ++k) {
    std::vector<double> table;
    for (const auto& [time, bytes] : timeline.memory[k].samples) {
      table.insert(table.end(), {time, static_cast<double>(bytes)});
    }
    file.writeReals(formatted("{}/samples_{}", group, k), table,
                    {table.size() / kSampleColumns, kSampleColumns}, job);
  }
}

TimelinePtr readTimelineGroup(const Hdf5File& file, const std::string& group) {
  Timeline timeline;
  timeline.names = readNames(file, group + "/names");
  timeline.droppedEvents = file.numberAttribute(group, "dropped_events").value_or(0);
  for (const std::string& lane : readNames(file, group + "/lanes")) {
    const std::string name = formatted("{}/spans_{}", group, timeline.lanes.size());
    const std::vector<double> table = readTable(file, name, kSpanColumns);
    auto& spans = timeline.lanes.emplace_back(lane).spans;
    for (std::size_t k = 0; k < table.size(); k += kSpanColumns) {
      const double* row = &table[k];
      if (whole(row[4]) >= timeline.names.size() ||
          row[5] > static_cast<double>(EventKind::Allocation)) {
        throw Hdf5Error(name + " holds an event of an unknown name or kind");
      }
      spans.push_back({row[0], row[1], whole(row[2]), whole(row[3]),
                       static_cast<std::uint32_t>(row[4]), static_cast<EventKind>(row[5])});
    }
  }
  for (const std::string& track : readNames(file, group + "/memory")) {
    const std::vector<double> table =
        readTable(file, formatted("{}/samples_{}", group, timeline.memory.size()), kSampleColumns);
    auto& samples = timeline.memory.emplace_back(track).samples;
    for (std::size_t k = 0; k < table.size(); k += kSampleColumns) {
      samples.push_back({table[k], whole(table[k + 1])});
    }
  }
  return std::make_shared<const Timeline>(std::move(timeline));
}

void copyTimelineGroup(Hdf5File& file, const std::string& group, const Hdf5File& source,
                       const std::string& from) {
  file.copy(source, from, group);
  file.writeAttribute(group, "dropped_events",
                      source.numberAttribute(from, "dropped_events").value_or(0));
}

}  // namespace fibra::io
