#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "fibra/base/job.hpp"
#include "fibra/base/profile.hpp"

/// A timeline arranged so that a picture of it takes time by its pixels, not by its events.
namespace fibra {

/// One event, or a run of events that lie within one pixel.
struct Piece {
  double start = 0;
  double end = 0;
  std::size_t events = 1;
  double busySeconds = 0;
  const Span* span = nullptr;  ///< Of several, the one that holds the middle of their busy time.
  bool sparse = false;         ///< Its pixel is idle for most of the time.
};

struct Pieces {
  std::vector<Piece> all;   ///< By start; about two for each pixel at most.
  std::uint64_t looks = 0;  ///< How often an event was looked at to find them.
};

/// Events of which none lies within another, so that their starts and their ends both rise.
class SpanRow {
 public:
  /// For a span that starts no earlier than the last. The row refers to it from then on.
  bool tryAdd(const Span& span);
  Pieces between(double from, double to, double pixels) const;

 private:
  std::vector<const Span*> spans_;
  std::vector<double> ends_;
  std::vector<double> busyThrough_;  ///< The sum of the durations up to and with each span.
};

struct LaneRows {
  std::string name;
  std::vector<SpanRow> rows;  ///< An event within another is in the row below.
};

/// Finds a track's highest level in any stretch of time.
class MemoryLevels {
 public:
  /// Refers to the track from then on.
  explicit MemoryLevels(const MemoryTrack& track);

  const std::string& name() const { return track_->name; }
  std::uint64_t peak() const { return peaks_.size() > 1 ? peaks_[1] : 0; }
  std::uint64_t peakBetween(double from, double to) const;

 private:
  const MemoryTrack* track_;
  std::vector<std::uint64_t> peaks_;  ///< A binary tree of maxima, whose leaves are the samples.
};

struct TimelineIndex {
  /// Events that lie more deeply within others are left out.
  static constexpr std::size_t kMostRows = 8;

  TimelinePtr timeline;
  std::vector<LaneRows> lanes;
  std::vector<MemoryLevels> memory;
  std::set<EventKind> kinds;  ///< Those that occur.
  double seconds = 0;         ///< Until the last event or sample.

  /// A null timeline gives an empty index.
  static TimelineIndex of(TimelinePtr timeline, const Job& job = {});
};

}  // namespace fibra
