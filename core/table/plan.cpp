#include "fibra/table/plan.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "fibra/base/formatted.hpp"
#include "fibra/base/platform/platform.hpp"
#include "fibra/io/read.hpp"
#include "fibra/table/cells/cell_text.hpp"
#include "fibra/table/sources/parts.hpp"

namespace fibra::table {
namespace {

namespace fs = std::filesystem;

void checkModes(const std::vector<ModeSpec>& modes) {
  if (modes.empty() || modes.size() > kMaxOrder)
    throw Error(formatted("Choose 1 to {} columns as modes, not {}.", kMaxOrder, modes.size()));
  for (const ModeSpec& mode : modes) {
    if (hasWidth(mode.bin) && (mode.width <= 0 || !std::isfinite(mode.width)))
      throw Error(formatted("The bins of {} need a width above 0.", mode.column));
    const ModeSpec& first = *std::ranges::find(modes, mode.shared, &ModeSpec::shared);
    if (mode.shared != 0 &&
        (std::max(first.bin, Bin::Category) != std::max(mode.bin, Bin::Category) ||
         (hasWidth(mode.bin) && first.width != mode.width))) {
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

Spec withShapingModes(Spec spec) {
  const Shaping& shaping = spec.shaping;
  if (shaping.columnsAs.size() > 2 || (shaping.columnsAs.size() == 2) == shaping.split.empty())
    throw Error(
        "Headings make one mode, or two with a sign to split them at: --columns-as A,B --split _");
  if (shaping.split.empty() && !shaping.splitLabels.empty())
    throw Error("The labels to split headings by need the sign that follows them (--split).");
  if (!shaping.filesAs.empty()) spec.modes.insert(spec.modes.begin(), {shaping.filesAs});
  if (!shaping.isWide()) return spec;
  if (!spec.value.empty())
    throw Error(
        "A wide table has its values in all the columns that are left, so it takes no value "
        "column.");
  spec.modes.insert(spec.modes.end(), shaping.columnsAs.begin(), shaping.columnsAs.end());
  spec.value = "value";
  return spec;
}

}  // namespace

TableFile stampOf(const fs::path& path) {
  return {fs::absolute(path).lexically_normal().string(), fs::file_size(path),
          platform::modifiedAt(path).count()};
}

Plan::Plan(const Spec& given)
    : asked(given),
      spec(withShapingModes(given)),
      givenModes(spec.modes),
      clock(TimeZone(spec.timeZone), TimeZone(spec.dialect.abbreviations)) {
  const std::vector<Part> parts = partsOf(spec, notes);
  checkModes(spec.modes);
  for (ModeSpec& mode : spec.modes) mode.bin = mode.bin == Bin::Category ? Bin::None : mode.bin;
  if (spec.value.empty() && spec.aggregate != Aggregate::Count &&
      spec.aggregate != Aggregate::Presence) {
    throw Error("A sum, mean, minimum or maximum needs a value column.");
  }

  for (const Part& part : parts) add(bind(part));
  for (std::size_t use = 0; use < uses(); ++use) {
    if (use < spec.filters.size())
      filters.emplace_back(spec.filters[use], spec.dialect, clock, isBinnedAsTime(use));
    noteDoubts(use);
  }
}

std::unique_ptr<Source> Plan::open(const Part& part) const {
  std::unique_ptr<Source> source = openSource(part, asked);
  return asked.shaping.isWide() ? melted(std::move(source), asked) : std::move(source);
}

Plan::File Plan::bind(const Part& part) const {
  const std::unique_ptr<Source> source = open(part);
  File file{part, source->facts(), stampOf(part.path)};
  // The made columns are found by their places, as the file may have others of their names.
  const Shaping& shaping = spec.shaping;
  const std::size_t count = file.facts.columns.size();
  const std::size_t last = shaping.isWide() ? shaping.columnsAs.size() + 1 : 0;
  for (const Filter& filter : asked.filters) file.columnOf.push_back(source->find(filter.column));
  if (!shaping.filesAs.empty()) file.columnOf.push_back(count - last - (shaping.isWide() ? 2 : 1));
  for (const ModeSpec& mode : asked.modes) file.columnOf.push_back(source->find(mode.column));
  if (!asked.value.empty()) file.columnOf.push_back(source->find(asked.value));
  for (std::size_t column = count - last; column < count; ++column) file.columnOf.push_back(column);
  for (const std::size_t column : file.columnOf)
    file.conventions.push_back(conventionsOf(spec.dialect, file.facts.columns[column].type));
  if (file.facts.headerIsGuess) {
    throw NeedsChoice(file.facts.headsWideTable
                          ? part.path.string() +
                                " looks like a wide table, with a label above each column of "
                                "values. Make those columns a mode (--columns-as). To use only "
                                "single columns, say what the first row is."
                          : formatted("{}: its first row, which starts with \"{}\", may be a "
                                      "header or data. Say which.",
                                      part.path.string(), file.facts.columns[0].name),
                      "header");
  }
  file.wanted = file.columnOf;
  std::ranges::sort(file.wanted);
  file.wanted.erase(std::ranges::unique(file.wanted).begin(), file.wanted.end());
  return file;
}

void Plan::add(File file) {
  const Part& part = file.part;
  for (const File& other : files) {
    if (other.stamp.bytes == file.stamp.bytes && other.stamp.modified == file.stamp.modified &&
        other.part.sheet == part.sheet && fs::equivalent(other.part.path, part.path)) {
      notes.push_back(part.path.filename().string() +
                      " is named more than once, and was read once.");
      return;
    }
    if (!spec.shaping.filesAs.empty() && other.part.label == part.label) {
      throw Error(formatted("{} and {} would both be the {} \"{}\". Rename one.",
                            other.part.path.string(), part.path.string(), spec.shaping.filesAs,
                            part.label));
    }
  }
  files.push_back(std::move(file));
}

std::optional<std::array<std::size_t, 2>> Plan::undirected() const {
  std::vector<std::size_t> found;
  for (std::size_t n = 0; n < spec.modes.size(); ++n) {
    if (spec.modes[n].undirected) found.push_back(n);
  }
  if (found.empty()) return std::nullopt;
  if (found.size() != 2 || spec.modes[found[0]].shared == 0 ||
      spec.modes[found[0]].shared != spec.modes[found[1]].shared)
    throw Error("A row can count both ways in one pair of modes, which share their labels.");
  return std::array{found[0], found[1]};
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
