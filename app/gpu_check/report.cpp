#include "fibra/gpu_check/report.hpp"

#include <algorithm>
#include <cmath>
#include <iostream>
#include <nlohmann/json.hpp>

#include "fibra/base/format.hpp"

namespace fibra::gpu {
namespace {

/// The share of the time that is kept for the last case to end in.
constexpr double kReserve = 0.25;
/// After a fault on the device every later case fails alike.
constexpr std::size_t kFailuresShown = 20;

Json jsonOf(const Cell& cell) {
  return std::visit(
      []<class T>(const T& value) {
        if constexpr (std::is_same_v<T, std::monostate>) {
          return Json();
        } else {
          return Json(value);
        }
      },
      cell.value);
}

Cell hidden() {
  Cell cell;
  cell.text = "-";
  return cell;
}

}  // namespace

void print(const std::string& line) { std::cout << line << '\n' << std::flush; }

Cell Cell::count(std::uint64_t count) {
  Cell cell(formatCount(count));
  cell.value = count;
  return cell;
}

Report::Report(Options options, Times times) : options_(std::move(options)), times_(times) {
  if (options_.json.empty()) return;
  json_.open(options_.json);
  if (!json_) throw Error(options_.json.string() + " cannot be written");
}

bool Report::wants(const std::string& name) const {
  return std::ranges::all_of(options_.filters,
                             [&](const std::string& text) { return name.find(text) != name.npos; });
}

void Report::prepare(const std::string& name, const std::function<void()>& action) {
  try {
    action();
  } catch (const Skipped& reason) {
    skip(name, reason.what());
  } catch (const std::exception& error) {
    if (++failures_ <= kFailuresShown) print(formatted("FAILED {}: {}", name, error.what()));
    record({{"table", "failures"}, {"case", name}, {"reason", error.what()}});
  }
}

void Report::attempt(const std::string& name, const std::function<void()>& action) {
  if (!wants(name)) return;
  prepare(name, [&] {
    action();
    ++passes_;
  });
}

bool Report::inTime() const { return secondsLeft() > kReserve * options_.seconds; }

void Report::attemptInTime(const std::string& name, const std::function<void()>& action) {
  attempt(name, [&] {
    if (!inTime()) throw Skipped("lack of time");
    action();
  });
}

void Report::skip(const std::string& name, const std::string& reason) {
  print(formatted("Skipped {}: {}", name, reason));
  record({{"table", "skips"}, {"case", name}, {"reason", reason}});
}

void Report::record(const Json& row) {
  if (!json_.is_open()) return;
  json_ << row.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n' << std::flush;
  if (!json_) throw Error(options_.json.string() + " cannot be written");
}

Cell Report::figure(double value, int decimals) const {
  if (!std::isfinite(value) || value < 0) throw Error("a time could not be measured");
  if (times_ == Times::Hidden) return hidden();
  Cell cell(formatted("{:.{}f}", value, decimals));
  cell.value = value;
  return cell;
}

Cell Report::measured(const std::string& text) const {
  return times_ == Times::Shown ? Cell(text) : hidden();
}

Table::Table(Report& report, std::string name, std::vector<Column> columns)
    : report_(report), name_(std::move(name)), columns_(std::move(columns)) {}

void Table::add(const std::vector<Cell>& cells) {
  show(cells);
  Json row{{"table", name_}};
  for (std::size_t k = 0; k < columns_.size(); ++k)
    row[columns_[k].key] = k < cells.size() ? jsonOf(cells[k]) : Json();
  report_.record(row);
}

void Table::show(const std::vector<Cell>& cells) {
  if (!std::exchange(titled_, true)) {
    std::vector<Cell> titles;
    titles.reserve(columns_.size());
    for (const Column& column : columns_) titles.emplace_back(column.title);
    printLine(titles);
  }
  printLine(cells);
}

void Table::printLine(const std::vector<Cell>& cells) const {
  std::string line;
  for (std::size_t k = 0; k < cells.size(); ++k) {
    const int width = columns_.at(k).width;
    line += width < 0 ? formatted("{:<{}} ", cells[k].text, -width)
                      : formatted("{:>{}} ", cells[k].text, width);
  }
  print(line.substr(0, line.find_last_not_of(' ') + 1));
}

}  // namespace fibra::gpu
