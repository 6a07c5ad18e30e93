#include "fibra/io/text/entry_reader.hpp"

#include <algorithm>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/pipeline.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/io/text/fields.hpp"

namespace fibra::io {
namespace {

/// Where an index was first seen.
struct Sighting {
  std::uint64_t line = 0;
  std::size_t mode = 0;
  Index index = 0;
};

/// Takes the parsed chunks in file order, so the error that it raises is the file's first.
class Collector {
 public:
  Collector(const TextInput& input, const Body& body)
      : input_(input),
        body_(body),
        order_(body.format.order),
        coordinates_(order_),
        highest_(order_),
        linesBefore_(input.linesRead()) {}

  void add(const Chunk& chunk, std::optional<double> fractionRead) {
    checkIndices(chunk);
    const std::size_t count = coordinates_.values.size();
    if (body_.count && count + chunk.entries > *body_.count) {
      input_.fail(lineOf(chunk, *body_.count - count),
                  formatted("the header declares {}, and this line holds one more.", declared()));
    }
    linesBefore_ += chunk.lines;
    if (chunk.nonFinite)
      throw NeedsChoice(input_.located(linesBefore_, chunk.problem), "non-finite");
    if (!chunk.problem.empty()) input_.fail(linesBefore_, chunk.problem);

    reserve(count + chunk.entries, fractionRead);
    for (std::size_t n = 0; n < order_; ++n) {
      // Most files count from 1. For the others, `finish` adds the 1 again.
      coordinates_.indices[n].resize(count + chunk.entries);
      std::ranges::transform(std::span(chunk.parsed.indices[n]).first(chunk.entries),
                             coordinates_.indices[n].data() + count,
                             [](Index index) { return index - 1; });
      highest_[n] = std::max(highest_[n], chunk.highest[n]);
    }
    coordinates_.values.resize(count + chunk.entries);
    std::copy_n(chunk.parsed.values.data(), chunk.entries, coordinates_.values.data() + count);
  }

  Entries finish(ReadResult& result) {
    const std::size_t count = coordinates_.values.size();
    if (body_.count && count < *body_.count) {
      input_.fail(linesBefore_,
                  formatted("the header declares {}, but the file ends after {}. Is it cut short?",
                            declared(), formatCount(count)));
    }
    const unsigned base = body_.indexBase.value_or(zero_ ? 0 : 1);
    if (base == 0) {
      if (atLength_)
        failOutside(*atLength_,
                    zero_ ? formatted(" Indices count from 0, as line {} has a 0.", zero_->line)
                          : " Indices count from 0.");
      parallelFor(order_, [&](std::size_t n) {
        for (Index& index : coordinates_.indices[n]) ++index;
      });
      if (!body_.indexBase) {
        result.warnings.push_back(formatted(
            "Line {} has an index 0, so all indices were read as counting from 0.", zero_->line));
      }
    }
    result.report.entriesRead = count;
    result.report.indexBase = base;
    for (Index& length : highest_) length += 1 - base;
    return {body_.shape.value_or(highest_), std::move(coordinates_)};
  }

 private:
  std::string declared() const {
    return order_ == 0 ? formatCount(*body_.count, "value", "values")
                       : formatCount(*body_.count, "entry", "entries");
  }
  std::uint64_t limit(std::size_t mode) const {
    return body_.shape ? (*body_.shape)[mode] : kLongestMode;
  }
  std::uint64_t lineOf(const Chunk& chunk, std::size_t entry) const {
    return linesBefore_ + chunk.lineOf(entry, body_.format);
  }

  template <class Matches>
  std::optional<Sighting> find(const Chunk& chunk, Matches matches) const {
    bool present = false;
    for (std::size_t n = 0; n < order_; ++n)
      present |= matches(n, chunk.lowest[n]) || matches(n, chunk.highest[n]);
    for (std::size_t e = 0; present && e < chunk.entries; ++e) {
      for (std::size_t n = 0; n < order_; ++n) {
        const Index index = chunk.parsed.indices[n][e];
        if (matches(n, index)) return Sighting{lineOf(chunk, e), n, index};
      }
    }
    return std::nullopt;
  }

  /// An index 0 rules out counting from 1, and an index equal to the length rules out 0.
  void checkIndices(const Chunk& chunk) {
    if (const auto beyond =
            find(chunk, [&](std::size_t n, Index index) { return index > limit(n); }))
      failOutside(*beyond, "");
    if (!atLength_)
      atLength_ = find(chunk, [&](std::size_t n, Index index) { return index == limit(n); });
    if (!zero_) zero_ = find(chunk, [](std::size_t, Index index) { return index == 0; });
    if (zero_ && body_.indexBase == 1U) {
      throw NeedsChoice(input_.located(zero_->line,
                                       "an index is 0, but indices count from 1 here. If they "
                                       "count from 0, set the index base to 0."),
                        "index-base");
    }
  }

  [[noreturn]] void failOutside(const Sighting& at, std::string_view note) const {
    input_.fail(at.line,
                formatted("index {} lies outside mode {}, whose length is {}{}.{}", at.index,
                          at.mode + 1, body_.shape ? "" : "at most ", limit(at.mode), note));
  }

  /// Room for the whole file, as judged from the part read. A header's count is not trusted.
  void reserve(std::size_t needed, std::optional<double> fractionRead) {
    if (needed <= coordinates_.values.capacity()) return;
    const double growth = std::max(1.25 / fractionRead.value_or(1), 1.5);
    const std::size_t capacity =
        std::min(static_cast<std::uint64_t>(growth * static_cast<double>(needed)),
                 body_.count.value_or(kLargestCount));
    for (Buffer<Index>& column : coordinates_.indices) column.reserve(capacity);
    coordinates_.values.reserve(capacity);
  }

  const TextInput& input_;
  const Body& body_;
  std::size_t order_;
  Coordinates coordinates_;
  Shape highest_;
  std::uint64_t linesBefore_;
  std::optional<Sighting> zero_;
  std::optional<Sighting> atLength_;
};

}  // namespace

Entries readEntries(TextInput& input, const Body& body, const Job& job, ReadResult& result) {
  struct Slot {
    Chunk chunk;
    std::optional<double> fractionRead;
  };
  Collector collector(input, body);
  const Stopwatch watch;

  const auto read = [&](Slot& slot) {
    job.throwIfStopped();
    const bool more = input.nextChunk(slot.chunk.text);
    slot.fractionRead = input.fractionRead();
    return more;
  };
  const auto parse = [&](Slot& slot) { slot.chunk.parse(body.format); };
  const auto collect = [&](Slot& slot) {
    collector.add(slot.chunk, slot.fractionRead);
    Progress progress{.activity = "Reading", .fraction = slot.fractionRead};
    if (progress.fraction > 0)
      progress.secondsLeft = watch.seconds() * (1 / *progress.fraction - 1);
    job.report(progress);
  };
  runPipeline<Slot>(read, parse, collect);
  return collector.finish(result);
}

std::uint64_t cellCount(const TextInput& input, const Shape& shape) {
  double cells = 1;
  for (const Index length : shape) cells *= length;
  if (cells > static_cast<double>(kLargestCount)) {
    input.fail(
        input.linesRead(),
        formatted("a dense array of {} is too large to be listed in a file.", formatShape(shape)));
  }
  return static_cast<std::uint64_t>(cells);
}

void finishTensor(const TextInput& input, Modes modes, Coordinates coordinates, const Job& job,
                  ReadResult& result) {
  try {
    storeEntries(std::move(modes), std::move(coordinates), job, result);
  } catch (const Error& error) {
    input.fail(0, error.what());
  }
}

}  // namespace fibra::io
