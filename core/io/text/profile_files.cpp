#include "fibra/io/text/profile_files.hpp"

#include <nlohmann/json.hpp>

#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/io/table_files.hpp"
#include "fibra/records/kernel_table.hpp"

namespace fibra {
namespace {

constexpr double kMicroseconds = 1e6;

std::string jsonText(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::vector<std::string> each(const std::vector<std::string>& names,
                              std::string (*quote)(std::string_view)) {
  std::vector<std::string> quoted(names.size());
  std::ranges::transform(names, quoted.begin(), quote);
  return quoted;
}

}  // namespace

std::string profileCsv(const Profile& profile) { return tableText(kernelTable({&profile, 1})); }

std::string timelineCsv(const Timeline& timeline) {
  const std::vector<std::string> names = each(timeline.names, csvText);
  std::string text = "lane,name,kind,start,seconds,bytes,flops\n";
  for (const Lane& lane : timeline.lanes) {
    const std::string laneName = csvText(lane.name);
    for (const Span& span : lane.spans) {
      text += formatted("{},{},{},{:.9f},{:.9f},{},{}\n", laneName, names[span.name],
                        keyOf(span.kind), span.start, span.seconds, span.bytes, span.flops);
    }
  }
  return text;
}

// Written as text: a tree of a million JSON objects would take a gigabyte.
std::string chromeTrace(const Timeline& timeline) {
  const std::vector<std::string> names = each(timeline.names, jsonText);
  std::string text = R"({"traceEvents":[)";
  const auto add = [&](const std::string& event) {
    text += (text.back() == '[' ? "\n" : ",\n") + event;
  };
  for (std::size_t track = 1; track <= timeline.lanes.size(); ++track) {
    const Lane& lane = timeline.lanes[track - 1];
    add(formatted(R"({{"name":"thread_name","ph":"M","pid":1,"tid":{},"args":{{"name":{}}}}})",
                  track, jsonText(lane.name)));
    // A thread's part has a category of its own, so that a sum over kernels counts each once.
    const bool parts = lane.name.starts_with("CPU thread");
    for (const Span& span : lane.spans) {
      add(formatted(R"({{"name":{},"cat":"{}","ph":"X","pid":1,"tid":{},"ts":{},"dur":{},)"
                    R"("args":{{"bytes":{},"flops":{}}}}})",
                    names[span.name], parts ? "thread" : keyOf(span.kind), track,
                    span.start * kMicroseconds, span.seconds * kMicroseconds, span.bytes,
                    span.flops));
    }
  }
  for (const MemoryTrack& memory : timeline.memory) {
    const std::string name = jsonText(memory.name);
    for (const MemorySample& sample : memory.samples) {
      add(formatted(
          R"({{"name":{},"cat":"memory","ph":"C","pid":1,"tid":0,"ts":{},"args":{{"bytes":{}}}}})",
          name, sample.time * kMicroseconds, sample.bytes));
    }
  }
  return text + "\n]}\n";
}

}  // namespace fibra
