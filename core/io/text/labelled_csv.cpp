#include <algorithm>

#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/io/text/number_text.hpp"
#include "fibra/io/text/text_output.hpp"
#include "fibra/io/write.hpp"
#include "fibra/models/tables.hpp"

namespace fibra {
namespace {

std::string_view markFor(const Modes& modes, std::span<const std::string> moreTexts = {}) {
  const bool needed = std::ranges::any_of(modes, [&](const Mode& mode) {
    return needsByteOrderMark(mode.name) ||
           (mode.labels && std::ranges::any_of(*mode.labels, needsByteOrderMark));
  });
  return needed || std::ranges::any_of(moreTexts, needsByteOrderMark) ? kByteOrderMark : "";
}

void appendLabel(std::string& text, const Mode& mode, Index index) {
  if (mode.labels) {
    text += csvText((*mode.labels)[index]);
  } else {
    io::append(text, std::uint64_t{index} + 1);
  }
  text += ',';
}

/// A name that is taken gets a number, so that each column can be asked for.
std::string heading(const Modes& modes) {
  std::vector<std::string> taken{"value"};
  std::string text;
  for (std::size_t n = 0; n < modes.size(); ++n) {
    std::string name = modes[n].title(n);
    while (std::ranges::count(taken, name) > 0) name += formatted(" {}", n + 1);
    text += csvText(name) + ',';
    taken.push_back(std::move(name));
  }
  return text + csvText(taken.front()) + '\n';
}

void writeUnknownCells(io::TextOutput& output, const SparseTensor& tensor) {
  const std::vector<std::uint64_t> cells = listedUnknownCells(tensor);
  output.writeLines(cells.size(), [&](std::size_t k, std::string& text) {
    std::array<Index, kMaxOrder> position{};
    for (std::uint64_t n = tensor.order(), rest = cells[k]; n-- > 0; rest /= tensor.length(n))
      position[n] = static_cast<Index>(rest % tensor.length(n));
    for (std::size_t n = 0; n < tensor.order(); ++n)
      appendLabel(text, tensor.modes()[n], position[n]);
    text += "NA";
  });
}

std::string factorHeading(std::size_t columns, std::span<const std::string> names) {
  std::string text = R"("mode","label")";
  for (std::size_t r = 0; r < columns; ++r)
    text += ',' + csvText(r < names.size() && !names[r].empty() ? names[r]
                                                                : formatted("component {}", r + 1));
  return text + '\n';
}

void appendRow(std::string& text, std::span<const double> row, std::size_t columns) {
  text += io::joined(row, ',');
  text.append(columns - row.size(), ',');
}

void writeFactors(io::TextOutput& output, const Modes& modes, const std::vector<Matrix>& factors,
                  std::size_t columns) {
  for (std::size_t n = 0; n < modes.size(); ++n) {
    const std::string name = csvText(modes[n].title(n)) + ',';
    output.writeLines(modes[n].length, [&](std::size_t i, std::string& text) {
      text += name;
      appendLabel(text, modes[n], static_cast<Index>(i));
      appendRow(text, factors[n].row(i), columns);
    });
  }
}

void writeFibres(io::TextOutput& output, const ModelPart& part, std::span<const double> values,
                 std::size_t columns) {
  const Shape& shape = part.shape;
  output.writeLines(values.size() / shape.back(), [&](std::size_t fibre, std::string& text) {
    std::string place = ":";
    for (std::size_t n = shape.size() - 1, rest = fibre; n-- > 0; rest /= shape[n])
      place.insert(0, formatted("{},", rest % shape[n] + 1));
    text += formatted("\"{}\",\"({})\",", part.name, place);
    appendRow(text, values.subspan(fibre * shape.back(), shape.back()), columns);
  });
}

}  // namespace

void writeLabelledCsv(const SparseTensor& tensor, const std::filesystem::path& path,
                      const Job& job) {
  const auto write = [&](io::TextOutput& output) {
    output.write(markFor(tensor.modes()));
    output.write(heading(tensor.modes()));
    output.writeLines(tensor.entryCount(), [&](std::size_t e, std::string& text) {
      for (std::size_t n = 0; n < tensor.order(); ++n)
        appendLabel(text, tensor.modes()[n], tensor.indices(n)[e]);
      io::append(text, tensor.values()[e]);
    });
    writeUnknownCells(output, tensor);
  };
  io::writeTexts(std::array{io::TextFile{path, write}}, job);
}

void writeLabelledCsv(const Model& model, std::span<const std::string> componentNames,
                      const std::filesystem::path& path, const Job& job) {
  const std::size_t columns = std::ranges::max(model.ranks());
  const std::vector<ModelPart> parts = model.parts();
  const auto values = model.partValues();
  const bool weighted = model.kind().sharesComponents;
  const auto write = [&](io::TextOutput& output) {
    output.write(markFor(model.modes, componentNames));
    output.write(factorHeading(columns, componentNames));
    if (weighted) output.write(formatted("\"weight\",,{}\n", io::joined(values[0], ',')));
    writeFactors(output, model.modes, model.factors, columns);
    for (std::size_t k = weighted ? 1 : 0; k < parts.size(); ++k)
      writeFibres(output, parts[k], values[k], columns);
  };
  io::writeTexts(std::array{io::TextFile{path, write}}, job);
}

}  // namespace fibra
