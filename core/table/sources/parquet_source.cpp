#include <algorithm>
#include <cmath>
#include <map>

#include "fibra/base/error.hpp"
#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/table/cells/bins.hpp"
#include "fibra/table/cells/readings.hpp"
#include "fibra/table/sources/source.hpp"
#include "fibra/table/time/time_zone.hpp"

namespace fibra::table {
namespace {

namespace fs = std::filesystem;

/// By column, for those whose times belong to another zone than UTC.
using Zones = std::map<std::size_t, TimeZone>;

/// "2024-03-01 00:30:00+09:00" for "2024-02-29 15:30:00".
std::string onClockOf(TimeZone& zone, std::string_view utc) {
  constexpr std::size_t kUpToMinutes = 16;
  const TimeReadings time = timeReadings(utc);
  if (time.possible == 0 || utc.size() < kUpToMinutes) return std::string(utc);
  const auto ahead = static_cast<int>((zone.local(time.values[0]) - time.values[0]) / 60);
  const double local = time.values[0] + 60 * ahead;
  const auto minute = static_cast<int>((local - 3600 * std::floor(local / 3600)) / 60);
  return formatted(
      "{:.14}{:02}{}{}{:02}:{:02}", labelOf({"", Bin::Hour}, binOfTime(Bin::Hour, local)), minute,
      utc.substr(kUpToMinutes), ahead < 0 ? '-' : '+', std::abs(ahead) / 60, std::abs(ahead) % 60);
}

/// Gives Arrow's failures the file's name.
template <class Call>
auto inParquet(const fs::path& path, Call call) {
  try {
    return call();
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    throw Error(formatted("{}: this Parquet file is damaged, or past Fibra's limits. ({})",
                          path.string(), error.what()));
  }
}

class ParquetBatch final : public Batch {
 public:
  ParquetBatch(const fs::path& path, std::unique_ptr<Grid> grid, std::uint64_t rowsBefore,
               Zones zones)
      : path_(path), grid_(std::move(grid)), rowsBefore_(rowsBefore), zones_(std::move(zones)) {}

  std::size_t rows() const override { return grid_->rows(); }
  void read(std::size_t column, Cells& cells) override {
    inParquet(path_, [&] { grid_->read(column, cells); });
    const auto zone = zones_.find(column);
    if (zone == zones_.end()) return;
    std::vector<std::string>& texts = localTimes_[column];
    while (texts.size() < cells.size())
      texts.push_back(onClockOf(zone->second, cells[texts.size()]));
    cells.assign(texts.begin(), texts.end());
  }
  std::string place(std::size_t row) const override {
    return formatted("row {}", rowsBefore_ + row + 1);
  }

 private:
  const fs::path& path_;
  std::unique_ptr<Grid> grid_;
  std::uint64_t rowsBefore_;
  Zones zones_;
  std::map<std::size_t, std::vector<std::string>> localTimes_;
};

class ParquetSource final : public Source {
 public:
  ParquetSource(const fs::path& path, const ArrowModule& arrow)
      : file_(inParquet(path, [&] { return arrow.openParquet(path); })) {
    facts_ = {path, "Parquet", uniquelyNamed(file_->columns())};
    if (facts_.columns.empty())
      throw Error(formatted("{} has no column of single values.", path.string()));
  }

  std::unique_ptr<Batch> next(std::span<const std::size_t> wanted) override {
    std::unique_ptr<Grid> grid = inParquet(facts_.path, [&] {
      std::unique_ptr<Grid> rows = file_->next(wanted);
      if (rows || rowsRead_ == file_->rows()) return rows;
      throw Error(formatted("It declares {} rows, and holds {}.", formatCount(file_->rows()),
                            formatCount(rowsRead_)));
    });
    if (!grid) return nullptr;
    for (const std::size_t column : wanted) {
      const std::string& zone = facts_.columns[column].zone;
      if (!zone.empty() && zone != "UTC") zones_.try_emplace(column, zone);
    }
    const std::uint64_t before = rowsRead_;
    rowsRead_ += grid->rows();
    return std::make_unique<ParquetBatch>(facts_.path, std::move(grid), before, zones_);
  }

  double fractionRead() const override {
    return static_cast<double>(rowsRead_) / static_cast<double>(std::max(file_->rows(), rowsRead_));
  }

 private:
  std::unique_ptr<ParquetFile> file_;
  std::uint64_t rowsRead_ = 0;
  Zones zones_;
};

}  // namespace

std::unique_ptr<Source> openParquet(const fs::path& path) {
  return std::make_unique<ParquetSource>(path, arrowModule());
}

}  // namespace fibra::table
