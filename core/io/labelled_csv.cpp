#include <algorithm>

#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/io/number_text.hpp"
#include "fibra/io/text_output.hpp"
#include "fibra/io/write.hpp"

namespace fibra {
namespace {

/// Excel reads UTF-8 only after a byte-order mark, which some other programs take for text. So
/// only a file that needs the mark gets it.
std::string_view markFor(const Modes& modes) {
  const auto isAscii = [](const std::string& text) {
    return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
  };
  const bool plain = std::ranges::all_of(modes, [&](const Mode& mode) {
    return isAscii(mode.name) && (!mode.labels || std::ranges::all_of(*mode.labels, isAscii));
  });
  return plain ? "" : "\xEF\xBB\xBF";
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
  };
  io::writeTexts(std::array{io::TextFile{path, write}}, job);
}

void writeLabelledCsv(const CpModel& model, const std::filesystem::path& path, const Job& job) {
  const auto write = [&](io::TextOutput& output) {
    output.write(markFor(model.modes));
    output.write(R"("mode","label")");
    for (std::size_t r = 0; r < model.rank(); ++r)
      output.write(formatted(R"(,"component {}")", r + 1));
    output.write(formatted("\n\"weight\",,{}\n", io::joined(model.weights, ',')));
    for (std::size_t n = 0; n < model.order(); ++n) {
      const std::string name = csvText(model.modes[n].title(n)) + ',';
      output.writeLines(model.modes[n].length, [&](std::size_t i, std::string& text) {
        text += name;
        appendLabel(text, model.modes[n], static_cast<Index>(i));
        text += io::joined(model.factors[n].row(i), ',');
      });
    }
  };
  io::writeTexts(std::array{io::TextFile{path, write}}, job);
}

}  // namespace fibra
