#include "fibra/view/timeline_index.hpp"

#include <algorithm>

namespace fibra {

bool SpanRow::tryAdd(const Span& span) {
  const double end = span.start + span.seconds;
  if (!ends_.empty() && span.start < ends_.back() && end <= ends_.back()) return false;
  spans_.push_back(&span);
  ends_.push_back(end);
  busyThrough_.push_back((busyThrough_.empty() ? 0 : busyThrough_.back()) + span.seconds);
  return true;
}

Pieces SpanRow::between(double from, double to, double pixels) const {
  Pieces pieces;
  // The first of `values` in [begin, end) that reaches `least`, or `end`.
  const auto search = [&](const std::vector<double>& values, std::size_t begin, std::size_t end,
                          double least) -> std::size_t {
    const auto below = [&](double value) {
      ++pieces.looks;
      return value < least;
    };
    return std::partition_point(values.data() + begin, values.data() + end, below) - values.data();
  };

  const double pixel = (to - from) / pixels;
  const std::size_t count = spans_.size();
  for (std::size_t first = search(ends_, 0, count, from), next = 0;
       first < count && spans_[first]->start <= to; first = next) {
    ++pieces.looks;
    const Span& span = *spans_[first];
    const bool narrow = span.seconds < pixel;
    next = narrow ? search(ends_, first + 1, count, span.start + pixel) : first + 1;
    const double before = first > 0 ? busyThrough_[first - 1] : 0;
    const double busy = next == first + 1 ? span.seconds : busyThrough_[next - 1] - before;
    const std::size_t typical = search(busyThrough_, first, next - 1, before + busy / 2);
    const double room = next < count ? std::min(pixel, spans_[next]->start - span.start) : pixel;
    pieces.all.push_back(
        {span.start, ends_[next - 1], next - first, busy, spans_[typical], busy < room / 2});
  }
  return pieces;
}

MemoryLevels::MemoryLevels(const MemoryTrack& track)
    : track_(&track), peaks_(2 * track.samples.size()) {
  const std::size_t count = track.samples.size();
  for (std::size_t k = 0; k < count; ++k) peaks_[count + k] = track.samples[k].bytes;
  for (std::size_t k = count; k-- > 1;) peaks_[k] = std::max(peaks_[2 * k], peaks_[2 * k + 1]);
}

std::uint64_t MemoryLevels::peakBetween(double from, double to) const {
  const auto& samples = track_->samples;
  const auto takenBy = [&](double time) -> std::size_t {
    return std::ranges::upper_bound(samples, time, {}, &MemorySample::time) - samples.begin();
  };
  // The last sample before `from` still holds then.
  std::size_t low = samples.size() + std::max<std::size_t>(takenBy(from), 1) - 1;
  std::size_t high = samples.size() + takenBy(to);
  std::uint64_t peak = 0;
  for (; low < high; low /= 2, high /= 2) {
    if (low % 2 == 1) peak = std::max(peak, peaks_[low++]);
    if (high % 2 == 1) peak = std::max(peak, peaks_[--high]);
  }
  return peak;
}

TimelineIndex TimelineIndex::of(TimelinePtr timeline, const Job& job) {
  TimelineIndex index;
  index.timeline = std::move(timeline);
  if (!index.timeline) return index;
  for (const Lane& lane : index.timeline->lanes) {
    job.throwIfStopped();
    std::vector<SpanRow> rows(1);
    for (const Span& span : lane.spans) {
      index.seconds = std::max(index.seconds, span.start + span.seconds);
      index.kinds.insert(span.kind);
      for (std::size_t row = 0; row < kMostRows; ++row) {
        if (row == rows.size()) rows.emplace_back();
        if (rows[row].tryAdd(span)) break;
      }
    }
    index.lanes.push_back({lane.name, std::move(rows)});
  }
  for (const MemoryTrack& track : index.timeline->memory) {
    if (track.samples.empty()) continue;
    index.memory.emplace_back(track);
    index.seconds = std::max(index.seconds, track.samples.back().time);
  }
  return index;
}

}  // namespace fibra
