#include "fibra/io/write.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/io/assembly.hpp"
#include "fibra/io/binary/npy.hpp"
#include "fibra/io/labels/label_files.hpp"
#include "fibra/io/text/number_text.hpp"
#include "fibra/io/text/text_output.hpp"

namespace fibra {
namespace {

using io::append;
using io::joined;

std::string header(const SparseTensor& tensor, TensorFormat format) {
  if (format == TensorFormat::Sptensor) {
    // GenTen counts from 0 unless told; MATLAB and pyttb read only the first word.
    return formatted("sptensor indices-start-at-one\n{}\n{}\n{}\n", tensor.order(),
                     joined(tensor.shape()), tensor.entryCount());
  }
  if (format == TensorFormat::MatrixMarket) {
    if (tensor.order() > 2) {
      throw Error(
          formatted("Matrix Market holds matrices and vectors, and this tensor has {} modes. "
                    "Write .tns, .sptensor or .fibra.",
                    tensor.order()));
    }
    return formatted("%%MatrixMarket {} coordinate real general\n{} {}\n",
                     tensor.order() == 2 ? "matrix" : "vector", joined(tensor.shape()),
                     tensor.entryCount());
  }
  if (tensor.entryCount() == 0)
    throw Error("A .tns file cannot hold a tensor without entries. Write .sptensor or .fibra.");
  return {};
}

std::vector<std::string> losses(const SparseTensor& tensor, TensorFormat format) {
  std::vector<std::string> warnings;
  for (std::size_t n = 0; n < tensor.order(); ++n) {
    const Mode& mode = tensor.modes()[n];
    if ((format == TensorFormat::MatrixMarket || format == TensorFormat::NumPy) && mode.labels) {
      warnings.push_back(formatted("{} holds no labels: those of {} were left out.",
                                   format == TensorFormat::NumPy ? "A .npy file" : "Matrix Market",
                                   mode.title(n)));
    }
    if (format == TensorFormat::Frostt && !mode.labels) {
      const Index last = std::ranges::max(tensor.indices(n)) + 1;
      if (last == mode.length) continue;
      warnings.push_back(
          formatted("A .tns file holds no shape: {} will be read back with {} indices, not {}.",
                    mode.title(n), formatCount(last), formatCount(mode.length)));
    }
  }
  return warnings;
}

/// Matrix Market's array form, with NaN in the absent cells.
void writeArrayForm(const SparseTensor& tensor, const std::filesystem::path& path, const Job& job) {
  const Buffer<double> values = io::denseValues(tensor, NAN, true);
  const auto write = [&](io::TextOutput& output) {
    output.write(formatted("%%MatrixMarket {} array real general\n{}\n",
                           tensor.order() == 2 ? "matrix" : "vector", joined(tensor.shape())));
    output.writeLines(values.size(),
                      [&](std::size_t k, std::string& text) { append(text, values[k]); });
  };
  io::writeTexts(std::array{io::TextFile{path, write}}, job);
}

}  // namespace

std::vector<std::string> writeTensor(const SparseTensor& tensor, TensorFormat format,
                                     const std::filesystem::path& path, const Job& job) {
  const bool absentUnknown = tensor.hasUnknownCells();
  if (format == TensorFormat::NumPy) {
    io::writeNpy(tensor, path, job, absentUnknown ? NAN : 0);
    return losses(tensor, format);
  }
  if (format == TensorFormat::MatrixMarket && absentUnknown && tensor.order() <= 2 &&
      io::suitsDenseForm(tensor)) {
    writeArrayForm(tensor, path, job);
    return losses(tensor, format);
  }
  if (absentUnknown) {
    throw UnknownCellsLost(formatted(
        "{} was not written: this data has unknown cells, which its format would turn into zeros. "
        ".csv, .npy, .npz, .mat, .h5 and .fibra keep them. To write them as zeros, use fibra-cli "
        "convert --absent zero.",
        path.string()));
  }
  const std::string top = header(tensor, format);
  const auto write = [&](io::TextOutput& output) {
    output.write(top);
    output.writeLines(tensor.entryCount(), [&](std::size_t e, std::string& text) {
      for (std::size_t n = 0; n < tensor.order(); ++n) {
        append(text, tensor.indices(n)[e] + 1);
        text += ' ';
      }
      append(text, tensor.values()[e]);
    });
  };
  std::vector<std::string> warnings = losses(tensor, format);
  if (format == TensorFormat::MatrixMarket) {
    io::writeTexts(std::array{io::TextFile{path, write}}, job);
  } else {
    std::ranges::move(io::writeWithLabels({path, write}, tensor.modes(), job),
                      std::back_inserter(warnings));
  }
  return warnings;
}

std::vector<std::string> writeModel(const CpModel& model, const std::filesystem::path& path,
                                    const Job& job) {
  const auto write = [&](io::TextOutput& output) {
    output.write(formatted("ktensor\n{}\n{}\n{}\n{}\n", model.order(), joined(shapeOf(model.modes)),
                           model.rank(), joined(model.weights)));
    for (const Matrix& factor : model.factors) {
      output.write(formatted("matrix\n2\n{} {}\n", factor.rows(), factor.columns()));
      output.writeLines(factor.rows(),
                        [&](std::size_t i, std::string& text) { text += joined(factor.row(i)); });
    }
  };
  return io::writeWithLabels({path, write}, model.modes, job);
}

void writeTextFile(const std::filesystem::path& path, std::string_view text) {
  io::writeTexts(
      std::array{io::TextFile{path, [&](io::TextOutput& output) { output.write(text); }}}, {});
}

}  // namespace fibra
