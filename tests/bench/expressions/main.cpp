// Times one expression beside its best kernels, called directly. expressions.py starts it, as
//   fibra-bench-expressions THREADS EXPRESSION NAME=FILE...
// The result's name says which kernels those are.
#include <algorithm>
#include <iostream>
#include <map>
#include <numeric>

#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/cpu/cpu_backend.hpp"
#include "fibra/expression/evaluate.hpp"
#include "fibra/expression/running/block_kernels.hpp"
#include "fibra/io/read.hpp"
#include "fibra/multiply/multiply.hpp"
#include "fibra/tensor/statistics.hpp"

namespace {

using namespace fibra;
using namespace fibra::expression;

using Operands = std::map<std::string, TensorPtr>;

constexpr std::size_t kBlock = 1 << 14;

DenseView viewOf(const SparseTensor& tensor) {
  return {tensor.length(0), tensor.entryCount() / tensor.length(0), tensor.values().data()};
}

SparseTensor vectorOf(Buffer<double> values) {
  const Shape shape{static_cast<Index>(values.size())};
  return SparseTensor::full(unlabelledModes(shape), std::move(values));
}

/// The sum of `a`, or with `b` of their products.
double total(std::span<const double> a, const double* b = nullptr) {
  std::vector<double> parts(a.size() / kBlock + 1);
  parallelBlocks(a.size(), kBlock, [&](std::size_t begin, std::size_t end) {
    const std::uint64_t start = begin;
    double& part = parts[begin / kBlock];
    if (b == nullptr) {
      part = blockKernels().sum(&a[begin], end - begin);
    } else {
      blockKernels().dots(std::array{Rows{a.data(), &start}, Rows{b, &start}}, end - begin, 1,
                          &part);
    }
  });
  return std::reduce(parts.begin(), parts.end());
}

/// ‖S‖² − 2 · ⟨S, U · Vᵀ⟩ + ‖U · Vᵀ‖². The middle term comes from an SDDMM, or from an SpMM.
double squaredError(const Backend& cpu, const Operands& in, bool bySddmm) {
  const std::size_t width = in.at("U")->length(1);
  const auto gram = [&](const SparseTensor& factor) {
    Buffer<double> values(width * width);
    cpu.multiplier()->multiply(viewOf(factor), true, viewOf(factor), values, {}, {});
    return values;
  };
  const Buffer<double> left = gram(*in.at("U"));
  const Buffer<double> right = gram(*in.at("V"));
  const SparseTensor& s = *in.at("S");
  const double middle =
      bySddmm ? total(sddmm(cpu, s, *in.at("U"), *in.at("V")).tensor->values())
              : total(multiply(cpu, s, *in.at("V")).tensor->values(), in.at("U")->values().data());
  return total(s.values(), s.values().data()) - 2 * middle +
         std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

/// No product has this kernel, so it is a loop written for the purpose, with the same logarithm.
Buffer<double> rowSumsOfLogarithms(const SparseView& a) {
  Buffer<double> sums(a.rows());
  parallelBlocks(a.rows(), kBlock * a.rows() / a.entries() + 1,
                 [&](std::size_t begin, std::size_t end) {
                   const std::uint64_t first = a.offsets[begin];
                   Buffer<double> logarithms(a.offsets[end] - first);
                   blockKernels().apply(Function::Log1p, &a.values[first], logarithms.size(),
                                        logarithms.data());
                   for (std::size_t i = begin; i < end; ++i) {
                     sums[i] = std::reduce(logarithms.data() + (a.offsets[i] - first),
                                           logarithms.data() + (a.offsets[i + 1] - first));
                   }
                 });
  return sums;
}

SparseTensor directly(char name, const Backend& cpu, const Operands& in, bool otherWay = false) {
  if (name == 'C') return *multiply(cpu, *in.at("A"), *in.at("B")).tensor;
  if (name == 'P') return *sddmm(cpu, *in.at("S"), *in.at("U"), *in.at("V")).tensor;
  if (name == 'e') return vectorOf({squaredError(cpu, in, otherWay)});
  if (name == 'M') {
    const DenseView b = viewOf(*in.at("B"));
    Buffer<double> values(in.at("X")->length(0) * b.columns);
    cpu.mttkrp(in.at("X"), 0, std::array{b, b, viewOf(*in.at("C"))}, values, {}, {});
    return vectorOf(std::move(values));
  }
  const SparseView a = rowsOf(*in.at("A"));
  if (name == 's') return vectorOf(rowSumsOfLogarithms(a));
  if (name == 't') {
    Buffer<double> values(a.entries());
    cpu.multiplier()->multiplyMasked(a, a, a, values, {}, {});
    return vectorOf({total(values) / 6});
  }
  const auto prepared = cpu.multiplier()->prepare(Kernel::Spmm, a, 1, {}, {});
  Buffer<double> y(a.rows());
  Buffer<double> between(a.rows());
  prepared->multiply(viewOf(*in.at("x")), y, {});
  prepared->multiply({a.rows(), 1, y.data()}, between, {});
  prepared->multiply({a.rows(), 1, between.data()}, y, {});
  return vectorOf(std::move(y));
}

double median(std::vector<double> times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

/// Of the values that are finite.
double normOf(const SparseTensor& tensor) {
  std::vector<double> finite;
  std::ranges::copy_if(tensor.values(), std::back_inserter(finite),
                       [](double value) { return std::isfinite(value); });
  return statisticsOf(finite).norm;
}

void race(const std::string& text, const Operands& operands) {
  std::vector<NamedSource> sources;
  for (const auto& [name, tensor] : operands)
    sources.push_back({name, [tensor] { return Source(tensor); }});
  const Options options{makeCpuBackend()};
  // With no budget it keeps the sketches, and no result.
  Lineage lineage(0);
  const Stopwatch watch;
  const Program first = makeProgram(text, sources, true, &lineage.store());
  const double sketching = watch.seconds();
  explain(first, options, lineage);
  const double planning = watch.seconds() - sketching;

  std::vector<double> whole;
  std::vector<double> computing;
  std::vector<std::vector<double>> direct(text[0] == 'e' ? 2 : 1);
  // The results outlive the clocks, so neither side is timed freeing one.
  for (const Stopwatch all; whole.size() < 11 || all.seconds() < 1.5;) {
    {
      const Stopwatch one;
      const Evaluation result =
          evaluate(makeProgram(text, sources, true, &lineage.store()), options, lineage);
      whole.push_back(one.seconds());
      computing.push_back(result.run.computeSeconds);
    }
    for (std::size_t way = 0; way < direct.size(); ++way) {
      // After a spell on one thread the others must be woken, for both sides alike.
      explain(first, options, lineage);
      const Stopwatch other;
      const SparseTensor result = directly(text[0], *options.cpu, operands, way == 1);
      direct[way].push_back(other.seconds());
    }
  }
  std::cout << formatted(
      R"({{"sketching": {}, "planning": {}, "whole": {}, "computing": {}, "direct": {}, )"
      R"("norm": {}, "direct_norm": {}}})",
      sketching, planning, median(whole), median(computing),
      std::min(median(direct.front()), median(direct.back())),
      normOf(*evaluate(first, options, lineage).tensor),
      normOf(directly(text[0], *options.cpu, operands)));
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  Operands operands;
  for (const std::string& word : std::span(words).subspan(2)) {
    const std::size_t equals = word.find('=');
    operands[word.substr(0, equals)] =
        std::get<TensorPtr>(readFile(word.substr(equals + 1)).content);
  }
  withThreads(std::stoi(words.at(0)), [&] { race(words.at(1), operands); });
}
