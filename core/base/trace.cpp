#include "fibra/base/trace.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "fibra/base/parallel.hpp"
#include "fibra/base/platform/platform.hpp"
#include "fibra/base/system.hpp"

namespace fibra {
namespace {

/// The pause between samples of memory grows with the job, so an hour takes a few thousand.
constexpr double kShortestPause = 0.01;
constexpr double kPauseShare = 0.005;

template <class Named>
Named& findOrAdd(std::vector<Named>& all, const std::string& name) {
  const auto found = std::ranges::find(all, name, &Named::name);
  return found != all.end() ? *found : all.emplace_back(name);
}

bool isGpuLane(const std::string& name) { return name.starts_with("GPU"); }

}  // namespace

void Trace::keep(std::vector<Span>& lane, const TraceEvent& event, Span span) {
  if (span.start + span.seconds >= nextSample_) takeSample();
  if (kept_ == kMostEvents) {
    ++timeline_.droppedEvents;
    return;
  }
  ++kept_;
  auto& names = timeline_.names;
  span.name = static_cast<std::uint32_t>(std::ranges::find(names, event.name) - names.begin());
  if (span.name == names.size()) names.push_back(event.name);
  span.kind = event.kind;
  lane.push_back(span);
}

void Trace::add(TraceEvent event) {
  {
    const std::scoped_lock lock(mutex_);
    if (event.kind != EventKind::Allocation) {
      const bool onGpu = isGpuLane(event.lane);
      auto total = std::ranges::find_if(totals_, [&](const KernelTotal& kernel) {
        return kernel.onGpu == onGpu && kernel.mode == event.mode && kernel.name == event.name;
      });
      if (total == totals_.end()) {
        total = totals_.insert(
            total, {.name = event.name, .kind = event.kind, .onGpu = onGpu, .mode = event.mode});
      }
      total->calls += 1;
      total->seconds += event.seconds;
      total->bytes += event.bytes;
      total->flops += event.flops;
      total->rereadBytes += std::min(event.rereadBytes, event.bytes);
      total->tableBytes = std::max(total->tableBytes, event.tableBytes);
      total->systemSeconds += event.systemSeconds;
      total->busiestSeconds += event.busiestSeconds;
      total->meanBusySeconds += event.meanBusySeconds;
    }
    keep(findOrAdd(timeline_.lanes, event.lane).spans, event,
         {event.start, event.seconds, event.bytes, event.flops});
  }
  event.start += outerStart_;
  if (outer_ != nullptr) outer_->add(std::move(event));
}

void Trace::addThreadParts(const TraceEvent& event, std::span<const ThreadPart> parts) {
  double shift = 0;
  for (Trace* trace = this; trace != nullptr; shift += trace->outerStart_, trace = trace->outer_) {
    const std::scoped_lock lock(trace->mutex_);
    trace->threadLanes_.resize(std::max(trace->threadLanes_.size(), parts.size()));
    for (std::size_t thread = 0; thread < parts.size(); ++thread) {
      const auto& [start, end] = parts[thread];
      if (start >= 0) trace->keep(trace->threadLanes_[thread], event, {start + shift, end - start});
    }
  }
}

void Trace::changeMemory(const std::string& track, std::int64_t bytes) {
  for (Trace* trace = this; trace != nullptr; trace = trace->outer_) {
    const std::scoped_lock lock(trace->mutex_);
    auto& samples = findOrAdd(trace->timeline_.memory, track).samples;
    const auto level = static_cast<std::int64_t>(samples.empty() ? 0 : samples.back().bytes);
    if (samples.size() == kMostEvents) samples.pop_back();
    samples.push_back(
        {trace->now(), static_cast<std::uint64_t>(std::max<std::int64_t>(level + bytes, 0))});
  }
}

void Trace::takeSample() {
  const std::uint64_t resident = residentMemory();
  const std::uint64_t base = residentAtStart_.emplace(residentAtStart_.value_or(resident));
  const double time = now();
  findOrAdd(timeline_.memory, kMainMemory)
      .samples.push_back({time, std::max(resident, base) - base});
  nextSample_ = time + std::max(kShortestPause, kPauseShare * time);
}

void Trace::sampleMainMemory() {
  const std::scoped_lock lock(mutex_);
  takeSample();
}

void Trace::sampleMainMemoryIfDue() {
  const std::scoped_lock lock(mutex_);
  if (now() >= nextSample_) takeSample();
}

std::vector<TraceEvent> Trace::events() const {
  const std::scoped_lock lock(mutex_);
  std::vector<TraceEvent> events;
  for (const Lane& lane : timeline_.lanes) {
    for (const Span& span : lane.spans) {
      events.push_back({timeline_.names[span.name], span.kind, lane.name, span.start, span.seconds,
                        span.bytes, span.flops});
    }
  }
  std::ranges::stable_sort(events, {}, &TraceEvent::start);
  return events;
}

std::vector<KernelTotal> Trace::totals() const {
  const std::scoped_lock lock(mutex_);
  std::vector<KernelTotal> totals = totals_;
  std::ranges::sort(totals, std::greater(), &KernelTotal::seconds);
  return totals;
}

Timeline Trace::timeline() const {
  const std::scoped_lock lock(mutex_);
  Timeline timeline = timeline_;
  for (std::size_t thread = 0; thread < threadLanes_.size(); ++thread) {
    if (threadLanes_[thread].empty()) continue;
    timeline.lanes.push_back({"CPU thread " + std::to_string(thread + 1), threadLanes_[thread]});
  }
  // The shorter name comes first, so that thread 2 comes before thread 10.
  std::ranges::sort(timeline.lanes, {}, [](const Lane& lane) {
    return std::tuple(isGpuLane(lane.name), lane.name.size(), lane.name);
  });
  for (Lane& lane : timeline.lanes) {
    if (!std::ranges::is_sorted(lane.spans, {}, &Span::start)) {
      std::ranges::stable_sort(lane.spans, {}, &Span::start);
    }
  }
  return timeline;
}

TraceScope::TraceScope(Trace* trace, TraceEvent event) : trace_(trace), event_(std::move(event)) {
  if (trace_ == nullptr) return;
  enclosing_ = exchangeInnermost(this);
  // The system counts in ticks of some milliseconds, and asking it takes time too.
  constexpr std::uint64_t kLargeStep = 32 << 20;
  if (event_.bytes - event_.rereadBytes > kLargeStep) systemAtStart_ = platform::systemSeconds();
  event_.start = trace_->now();
}

TraceScope::~TraceScope() {
  if (trace_ == nullptr) return;
  event_.seconds = trace_->now() - event_.start;
  if (systemAtStart_)
    event_.systemSeconds = std::min(
        (platform::systemSeconds() - *systemAtStart_) / availableThreads(), event_.seconds);
  exchangeInnermost(enclosing_);
  trace_->add(std::move(event_));
}

TraceScope* TraceScope::exchangeInnermost(TraceScope* scope) {
  thread_local TraceScope* innermost = nullptr;
  return std::exchange(innermost, scope);
}

}  // namespace fibra
