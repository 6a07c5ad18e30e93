#include <cmath>

#include "fibra/base/parallel.hpp"
#include "fibra/python/bindings.hpp"
#include "fibra/table/output/table_writer.hpp"

namespace fibra::python {
namespace {

/// Its name, and either numbers, or a place among `texts` for each row. −1 and NaN are empty.
using FrameColumn =
    std::tuple<std::string, Array<double>, Array<std::int64_t>, std::vector<std::string>>;

void writeFrame(const std::vector<FrameColumn>& columns, const std::filesystem::path& path,
                Watched& watched) {
  Table table;
  for (const auto& [name, numbers, codes, texts] : columns) {
    table.rows = std::max(numbers.size(), codes.size());
    const auto number = [values = numbers.data()](std::size_t row) {
      return std::isnan(values[row]) ? Datum() : Datum(values[row]);
    };
    const auto text = [places = codes.data(), &texts](std::size_t row) {
      return places[row] < 0 ? Datum() : Datum(texts.at(places[row]));
    };
    table.add(numbers.size() > 0 ? Column{name, name, Column::Type::Exact, number}
                                 : Column{name, name, Column::Type::Label, text});
  }
  withoutGil([&] { writeTable(table, path, watched.job()); });
}

/// Numbers as an array, with NaN where a row has none, and texts as a list.
nb::object valuesOf(const Column& column, std::size_t rows) {
  if (!column.holdsNumbers()) {
    nb::list texts;
    for (std::size_t row = 0; row < rows; ++row) texts.append(column.at(row));
    return texts;
  }
  const auto numbers = std::make_shared<std::vector<double>>(rows);
  withoutGil([&] {
    parallelBlocks(rows, 1 << 14, [&](std::size_t begin, std::size_t end) {
      for (std::size_t row = begin; row < end; ++row) {
        const Datum datum = column.at(row);
        (*numbers)[row] = std::holds_alternative<double>(datum) ? std::get<double>(datum) : NAN;
      }
    });
  });
  return viewOf(numbers->data(), {rows}, numbers);
}

nb::list columnsOf(const Table& whole, std::size_t most) {
  const Table table = withoutGil([&] { return inReadingOrder(whole, most); });
  nb::list all;
  for (const Column& column : table.columns) {
    using enum Column::Type;
    const char* type = column.type == Truth                              ? "bool"
                       : column.type == Count || column.type == Position ? "int"
                                                                         : "";
    all.append(nb::make_tuple(column.key, valuesOf(column, table.rows), type));
  }
  return all;
}

}  // namespace

void bindTables(nb::module_& module) {
  module.def("write_frame", writeFrame);
  nb::class_<Table>(module, "Table")
      .def_ro("rows", &Table::rows)
      .def_ro("caption", &Table::caption)
      .def("columns", columnsOf)
      .def(
          "save",
          [](const Table& table, const std::filesystem::path& path, Watched& watched) {
            writeTable(table, path, watched.job());
          },
          nb::call_guard<nb::gil_scoped_release>());
}

}  // namespace fibra::python
