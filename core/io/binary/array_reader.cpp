#include "fibra/io/binary/array_reader.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/system.hpp"
#include "fibra/io/assembly.hpp"
#include "fibra/io/text/factor_rows.hpp"
#include "fibra/io/text/fields.hpp"

namespace fibra::io {
namespace {

/// A file may expand to this size, or by this factor.
constexpr std::uint64_t kAlwaysPlausible = std::uint64_t{1} << 30;
constexpr std::uint64_t kLargestExpansion = 500;
/// Deflate shrinks zeros by a little less.
constexpr std::uint64_t kBestDeflation = 1100;
constexpr std::uint64_t kFewNumbers = 1 << 20;

template <class Whole>
void convertWholes(const StoredArray& array, std::span<const double> run, unsigned base,
                   Whole* wholes) {
  constexpr double kLimit = sizeof(Whole) == 4 ? static_cast<double>(kLongestMode) : 0x1p53;
  for (std::size_t k = 0; k < run.size(); ++k) {
    const double number = run[k] - base;
    const bool inRange = number >= 0 && number < kLimit;
    wholes[k] = inRange ? static_cast<Whole>(number) : 0;
    if (static_cast<double>(wholes[k]) != number) {
      failArray(array, formatted("holds {}, where it needs a whole number from {} to {}.", run[k],
                                 base, formatNumber(kLimit - 1 + base)));
    }
  }
}

bool isNan(double value) { return std::isnan(value); }

}  // namespace

ArrayReader::ArrayReader(const std::filesystem::path& path, const ReadOptions& options,
                         const Job& job)
    : path_(path),
      options_(options),
      job_(job),
      fileBytes_(std::filesystem::file_size(path)),
      memory_(availableMemory()) {
  result_.report.indexBase = 0;
}

void ArrayReader::warn(const std::string& text) {
  if (std::ranges::count(result_.warnings, text) == 0) result_.warnings.push_back(text);
}

void ArrayReader::advance(std::uint64_t numbers) {
  constexpr std::uint64_t kBetweenReports = 1 << 16;
  const std::uint64_t before = std::exchange(done_, done_ + numbers);
  if (before > 0 && before / kBetweenReports == done_ / kBetweenReports) return;
  Progress progress{.activity = "Reading"};
  if (expected_ > 0)
    progress.fraction = std::min(static_cast<double>(done_) / static_cast<double>(expected_), 1.0);
  job_.report(progress);
  job_.throwIfStopped();
}

void ArrayReader::check(std::uint64_t count, std::uint64_t bytesEach, std::string_view what) const {
  const std::uint64_t bytes = saturatedProduct(count, bytesEach);
  if (bytes > memory_ - claimed_) throw BadLine(formatted("{} does not fit in memory.", what));
  if (claimed_ + bytes > std::max(kAlwaysPlausible, fileBytes_ * kLargestExpansion)) {
    throw BadLine(formatted(
        "{} would take {}, over {} times the file's {}, which is the limit. The file is damaged, "
        "or holds little but zeros: save it as sparse data, or without compression.",
        what, formatBytes(claimed_ + bytes), kLargestExpansion, formatBytes(fileBytes_)));
  }
}

void ArrayReader::claim(std::uint64_t count, std::uint64_t bytesEach, std::string_view what) {
  check(count, bytesEach, what);
  claimed_ += count * bytesEach;
}

void ArrayReader::claimListed(std::uint64_t count, std::uint64_t bytesEach, std::string_view what) {
  claim(count, bytesEach, what);
  if (count > std::max(kFewNumbers, fileBytes_ * kBestDeflation)) {
    throw BadLine(formatted("{} cannot lie in a file of {}. It is cut short, or was never written.",
                            what, formatBytes(fileBytes_)));
  }
}

std::uint64_t ArrayReader::admit(const StoredArray& array, std::optional<std::uint64_t> count,
                                 std::uint64_t bytesEach) {
  if (array.kind != StoredArray::Kind::Numbers)
    failArray(array, array.problem.empty() ? "is not an array of numbers." : array.problem);
  if (count > array.count()) {
    failArray(array,
              formatted("has {}, but {} are needed.",
                        formatCount(array.count(), "number", "numbers"), formatCount(*count)));
  }
  claimListed(
      array.count(), bytesEach,
      formatted("{} of {}", array.name.empty() ? "an array" : "the array " + array.name + ",",
                formatSizes(array.sizes) + (array.name.empty() ? "" : ",")));
  return count.value_or(array.count());
}

void ArrayReader::stream(const StoredArray& array, bool imaginary, std::uint64_t count,
                         const NumberSink& sink) {
  if (count == 0) return;
  array.numbers(imaginary, [&](std::uint64_t first, std::span<const double> run) {
    advance(run.size());
    if (first < count) sink(first, run.first(std::min<std::uint64_t>(run.size(), count - first)));
  });
}

Buffer<double> ArrayReader::values(const StoredArray& array, std::optional<std::uint64_t> count) {
  if (array.complex) warn(takeComplexPart(path_.string() + ": ", options_));
  Buffer<double> values(admit(array, count, sizeof(double)));
  stream(array, false, values.size(), [&](std::uint64_t first, std::span<const double> run) {
    std::ranges::copy(run, values.data() + first);
  });
  if (array.complex && options_.complexPart == ComplexPart::Magnitude) {
    stream(array, true, values.size(), [&](std::uint64_t first, std::span<const double> run) {
      for (const double part : run) {
        values[first] = std::hypot(values[first], part);
        ++first;
      }
    });
  }
  if (array.type.ends_with("int64") &&
      std::ranges::any_of(values, [](double value) { return std::abs(value) >= 0x1p53; })) {
    warn("Whole numbers beyond 9e15 were rounded to 16 digits.");
  }
  return values;
}

Buffer<Index> ArrayReader::indices(const StoredArray& array, unsigned base,
                                   std::optional<std::uint64_t> count) {
  Buffer<Index> indices(admit(array, count, sizeof(Index)));
  stream(array, false, indices.size(), [&](std::uint64_t first, std::span<const double> run) {
    convertWholes(array, run, base, indices.data() + first);
  });
  return indices;
}

Buffer<std::uint64_t> ArrayReader::wholes(const StoredArray& array) {
  Buffer<std::uint64_t> wholes(admit(array, {}, sizeof(std::uint64_t)));
  stream(array, false, wholes.size(), [&](std::uint64_t first, std::span<const double> run) {
    convertWholes(array, run, 0, wholes.data() + first);
  });
  return wholes;
}

std::vector<Buffer<Index>> ArrayReader::indexColumns(const StoredArray& array, std::size_t modeAxis,
                                                     std::size_t order, unsigned base) {
  const std::uint64_t numbers = admit(array, {}, sizeof(Index));
  std::vector<Buffer<Index>> columns(order);
  if (numbers == 0) return columns;
  if (array.sizes.size() != 2 || array.sizes[modeAxis] != order) {
    failArray(array, formatted("is {}, which does not suit {}.", formatSizes(array.sizes),
                               formatCount(order, "mode", "modes")));
  }
  const std::uint64_t entries = numbers / order;
  for (Buffer<Index>& column : columns) column.resize(entries);
  const bool modeFastest = array.firstModeFastest == (modeAxis == 0);
  stream(array, false, numbers, [&](std::uint64_t place, std::span<const double> run) {
    while (!run.empty()) {
      const std::uint64_t entry = modeFastest ? place / order : place % entries;
      const std::size_t length =
          modeFastest ? 1 : std::min<std::uint64_t>(run.size(), entries - entry);
      convertWholes(array, run.first(length), base,
                    &columns[modeFastest ? place % order : place / entries][entry]);
      place += length;
      run = run.subspan(length);
    }
  });
  return columns;
}

Shape ArrayReader::shapeIn(const StoredArray& array) {
  if (array.count() > 2 * kMaxOrder) failArray(array, "lists too many modes.");
  return checkedShape(values(array));
}

double ArrayReader::number(const StoredArray& array) {
  if (array.count() != 1) failArray(array, "must be a single number.");
  return values(array).front();
}

std::vector<std::string> ArrayReader::texts(const StoredArray& array) {
  if (array.kind != StoredArray::Kind::Texts) failArray(array, "is not text.");
  const std::string what = "the text of " + array.name;
  claim(array.count(), sizeof(std::string), what);
  std::vector<std::string> texts;
  array.texts([&](std::string text) {
    job_.throwIfStopped();
    claim(text.size(), 1, what);
    texts.push_back(std::move(text));
  });
  return texts;
}

void ArrayReader::finishSparse(Modes modes, Coordinates entries, double fill) {
  if (report().entriesRead == 0) report().entriesRead = entries.values.size();
  if (isNan(fill) && !options_.keepNonFinite) removeNans(entries);
  if (fill != 0 && !isNan(fill)) {
    const Shape shape = shapeOf(modes);
    claim(cellsOf(shape), sizeof(double),
          formatted("filling each empty cell of {} with {}", formatShape(shape), fill));
  }
  storeEntries(modes, std::move(entries), job_, result_);
  if (isNan(fill)) {
    markAbsentUnknown(result_);
  } else if (fill != 0) {
    result_.content = std::make_shared<const SparseTensor>(SparseTensor::full(
        std::move(modes), denseValues(*std::get<TensorPtr>(result_.content), fill, false)));
    warn(formatted("The fill value is {}, so every cell is now stored.", fill));
  }
}

void ArrayReader::finishDense(Modes modes, Buffer<double> values, bool firstModeFastest) {
  const Shape shape = shapeOf(modes);
  report().entriesRead = values.size();
  if (values.size() != cellsOf(shape)) {
    throw BadLine(formatted("it has {} for an array of {}.",
                            formatCount(values.size(), "value", "values"), formatShape(shape)));
  }
  const bool unknown = !options_.keepNonFinite && std::ranges::any_of(values, isNan);
  const std::uint64_t workBytes = unknown            ? shape.size() * sizeof(Index)
                                  : firstModeFastest ? sizeof(double)
                                                     : 0;
  if (values.size() * workBytes > memory_ - claimed_)
    throw BadLine(formatted("an array of {} does not fit in memory.", formatShape(shape)));
  if (firstModeFastest) values = reversedModes(shape, values);
  job_.throwIfStopped();
  if (unknown) {
    finishSparse(std::move(modes), denseCoordinates(shape, std::move(values), false), NAN);
  } else {
    result_.content = std::make_shared<const SparseTensor>(
        SparseTensor::full(std::move(modes), std::move(values)));
  }
}

void ArrayReader::finishModel(Modes modes, const StoredArray& weights,
                              std::span<const StoredArray* const> factors) {
  const auto finiteValues = [&](const StoredArray& array) {
    Buffer<double> numbers = values(array);
    if (!std::ranges::all_of(numbers, [](double value) { return std::isfinite(value); }))
      failArray(array, "holds NaN or an infinity, which a model cannot.");
    return numbers;
  };
  const std::uint64_t rank = weights.count();
  if (rank == 0 || rank > kLargestRank)
    failArray(weights, formatted("must hold 1 to {} weights.", formatCount(kLargestRank)));
  const Buffer<double> listed = finiteValues(weights);
  CpModel model{std::move(modes), {listed.begin(), listed.end()}, {}};
  for (const StoredArray* factor : factors) {
    const Shape shape = shapeOf(*factor);
    if (shape.size() != 2 || shape[0] == 0 || shape[1] != rank) {
      failArray(*factor, formatted("is {}, but needs rows of {}, one for each weight.",
                                   formatShape(shape), formatCount(rank, "value", "values")));
    }
    Buffer<double> numbers = finiteValues(*factor);
    if (factor->firstModeFastest) numbers = reversedModes(shape, numbers);
    model.factors.push_back(Matrix::uninitialized(shape[0], rank));
    std::ranges::copy(numbers, model.factors.back().values().begin());
    report().entriesRead += numbers.size();
  }
  result_.content = std::make_shared<const CpModel>(std::move(model));
}

ReadResult readArrays(const std::filesystem::path& path, const ReadOptions& options, const Job& job,
                      const std::function<void(ArrayReader&)>& read) {
  ArrayReader reader(path, options, job);
  try {
    read(reader);
  } catch (const NeedsChoice&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw Error(formatted("{}: {}", path.string(), error.what()));
  }
  return std::move(reader.result());
}

Shape checkedShape(std::span<const double> lengths) {
  if (lengths.empty() || lengths.size() > kMaxOrder) {
    throw BadLine(
        formatted("it has {} modes, and Fibra reads 1 to {}.", lengths.size(), kMaxOrder));
  }
  Shape shape;
  for (const double length : lengths) {
    shape.push_back(
        static_cast<Index>(parseWhole(formatted("{}", length), kLongestMode, "a mode's length")));
  }
  return shape;
}

Shape shapeOf(const StoredArray& array) {
  return array.sizes.empty()
             ? Shape{1}
             : checkedShape(std::vector<double>(array.sizes.begin(), array.sizes.end()));
}

std::string formatSizes(const Sizes& sizes) {
  std::string text;
  for (const std::uint64_t size : sizes) text += (text.empty() ? "" : " × ") + formatCount(size);
  return text.empty() ? "1" : text;
}

void failArray(const StoredArray& array, std::string_view problem) {
  throw BadLine(formatted("{} {}", array.name.empty() ? "it" : array.name, problem));
}

}  // namespace fibra::io
