#include "fibra/table/plan.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "fibra/base/formatted.hpp"
#include "fibra/base/platform/platform.hpp"
#include "fibra/io/read.hpp"
#include "fibra/table/cells/cell_text.hpp"

namespace fibra::table {
namespace {

namespace fs = std::filesystem;

void checkModes(const std::vector<ModeSpec>& modes) {
  if (modes.empty() || modes.size() > kMaxOrder)
    throw Error(formatted("Choose 1 to {} columns as modes, not {}.", kMaxOrder, modes.size()));
  for (const ModeSpec& mode : modes) {
    if (mode.bin == Bin::Width && (mode.width <= 0 || !std::isfinite(mode.width)))
      throw Error(formatted("The bins of {} need a width above 0.", mode.column));
    const ModeSpec& first = *std::ranges::find(modes, mode.shared, &ModeSpec::shared);
    if (mode.shared != 0 &&
        (first.bin != mode.bin || (mode.bin == Bin::Width && first.width != mode.width))) {
      throw Error(formatted("{} and {} can share their labels only if they are binned alike.",
                            textOf(first), textOf(mode)));
    }
  }
}

Conventions conventionsOf(const Dialect& dialect, ColumnType type) {
  Conventions conventions{.utc = type == ColumnType::UtcTime || type == ColumnType::SparkTime};
  const auto give = [&](Matter matter, Ways ways) {
    conventions[matter] = {ways, Convention::Origin::Given};
  };
  if (dialect.decimal)
    give(Matter::Decimal, only(dialect.decimal == ',' ? DecimalMark::Comma : DecimalMark::Point));
  if (type != ColumnType::Text) give(Matter::Decimal, only(DecimalMark::Point));
  if (dialect.dateOrder) give(Matter::DateOrder, only(*dialect.dateOrder));
  if (dialect.timeUnit) give(Matter::TimeUnit, only(*dialect.timeUnit));
  if (dialect.timeUnit == TimeUnit::Digits) {
    constexpr Ways kBoth = only(TimeUnit::Digits) | only(TimeUnit::ShortDigits);
    conventions[Matter::TimeUnit] = {kBoth, Convention::Origin::Open, kBoth};
  }
  conventions.firstYear = dialect.firstYear.value_or(kUsualFirstYear);
  return conventions;
}

Plan::File bind(const fs::path& path, const Spec& spec) {
  const std::unique_ptr<Source> source = openSource(path, spec);
  Plan::File file{source->facts(), stampOf(path)};
  for (const std::string& name : columnsUsed(spec)) {
    const std::size_t column = file.columnOf.emplace_back(source->find(name));
    file.conventions.push_back(conventionsOf(spec.dialect, file.facts.columns[column].type));
  }
  if (file.facts.headerIsGuess) {
    throw NeedsChoice(formatted("{}: its first row, which starts with \"{}\", may be a header or "
                                "data. Say which.",
                                path.string(), file.facts.columns[0].name),
                      "header");
  }
  file.wanted = file.columnOf;
  std::ranges::sort(file.wanted);
  file.wanted.erase(std::ranges::unique(file.wanted).begin(), file.wanted.end());
  return file;
}

}  // namespace

TableFile stampOf(const fs::path& path) {
  return {fs::absolute(path).lexically_normal().string(), fs::file_size(path),
          platform::modifiedAt(path).count()};
}

Plan::Plan(Spec asked)
    : spec(std::move(asked)), clock(TimeZone(spec.timeZone), TimeZone(spec.dialect.abbreviations)) {
  if (spec.files.empty()) throw Error("Name a table to import.");
  checkModes(spec.modes);
  if (spec.value.empty() && spec.aggregate != Aggregate::Count &&
      spec.aggregate != Aggregate::Presence) {
    throw Error("A sum, mean, minimum or maximum needs a value column.");
  }

  for (const fs::path& path : spec.files) {
    File file = bind(path, spec);
    const auto isSame = [&](const File& other) {
      return other.stamp.bytes == file.stamp.bytes && other.stamp.modified == file.stamp.modified &&
             fs::equivalent(other.facts.path, path);
    };
    if (std::ranges::any_of(files, isSame)) {
      notes.push_back(path.filename().string() + " is named more than once, and was read once.");
    } else {
      files.push_back(std::move(file));
    }
  }
  for (std::size_t use = 0; use < uses(); ++use) {
    if (use < spec.filters.size())
      filters.emplace_back(spec.filters[use], spec.dialect, clock, isBinnedAsTime(use));
    noteDoubts(use);
  }
}

bool Plan::isBinnedAsTime(std::size_t use) const {
  const std::vector<std::size_t>& columnOf = files[0].columnOf;
  for (std::size_t n = 0; n < spec.modes.size(); ++n) {
    if (binsTimes(spec.modes[n].bin) && columnOf[useOfMode(n)] == columnOf[use]) return true;
  }
  return false;
}

void Plan::noteDoubts(std::size_t use) {
  const std::string& name = heading(use);
  for (const File& file : files) {
    const Column& column = file.facts.columns[file.columnOf[use]];
    if (folded(column.name) != folded(name)) {
      const auto isMeant = [&](const Column& other) { return folded(other.name) == folded(name); };
      if (!name.starts_with("column ") && std::ranges::any_of(file.facts.columns, isMeant)) {
        throw Error(formatted(
            R"({} has "{}" in another place than {} has. Name that column by its heading.)",
            file.facts.path.string(), name, files[0].facts.path.string()));
      }
      notes.push_back(formatted(R"(By its number, the column "{}" of {} was taken for "{}".)",
                                column.name, file.facts.path.filename().string(), name));
    }
    if (column.type == ColumnType::SparkTime && !clock.zoneName().empty() &&
        clock.zoneName() != "UTC")
      notes.push_back(
          name + " has the old INT96 times. They were taken to be in UTC, as Spark writes them.");
  }
}

const ModeSpec* Plan::modeOf(std::size_t use) const {
  return use >= useOfMode(0) && use < useOfMode(spec.modes.size()) ? &spec.modes[use - useOfMode(0)]
                                                                   : nullptr;
}

std::string Plan::reasonFor(std::size_t use, Fate fate) const {
  const std::string& name = heading(use);
  const ModeSpec* mode = modeOf(use);
  if (fate == Fate::Missing) return name + " is missing";
  if (fate == Fate::Unreadable) {
    const bool time = use < filters.size() ? !filters[use].readsNumbers()
                                           : mode != nullptr && binsTimes(mode->bin);
    return name + (time ? " is not a date" : " is not a number");
  }
  if (mode == nullptr) return formatted("the filter {} is not met", textOf(spec.filters[use]));
  return name + (mode->bin == Bin::Log10 ? " is not above 0" : " is too large for its bins");
}

}  // namespace fibra::table
