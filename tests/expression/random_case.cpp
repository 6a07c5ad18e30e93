#include "random_case.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/base/random.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/models/cp_model.hpp"
#include "fibra/models/tucker_model.hpp"

namespace fibra::testing {
namespace {

using Kind = Formula::Kind;

/// The left's indices, and then each factor's: products that have a kernel of their own.
const std::vector<std::vector<std::string>> kPatterns{
    {"ac", "ab", "bc"},         {"", "ab", "bc", "ac"},
    {"ab", "ab", "ac", "bc"},   {"a", "ab", "bc", "c"},
    {"bc", "ab", "ac"},         {"b", "ab", "ac", "cb"},
    {"ad", "abc", "bd", "cd"},  {"bd", "abc", "ad", "cd"},
    {"abd", "abc", "cd"},       {"ade", "abc", "cbde"},
    {"abd", "abc", "acd"},      {"", "abc", "ad", "bd", "cd", "d"},
    {"ab", "ab", "acd", "bcd"}, {"abc", "abc", "abd", "acd"},
    {"a", "abe", "acd", "dbc"}, {"a", "ab", "bc", "cd", "de", "ef", "fa", "bd", "c"}};

class Generator {
 public:
  Generator(std::uint64_t seed, bool large) : random_(seed) {
    const bool square = chance(0.4);
    const auto length = [&] { return static_cast<Index>(large ? 25 + below(30) : 1 + below(6)); };
    for (char index = 'a'; index < (large ? 'd' : 'g'); ++index)
      lengths_[index] = square && index > 'a' ? lengths_['a'] : length();
    alphabet_ = large ? 3 : 2 + below(4);
    positive_ = chance(0.5);
    nonFinite_ = chance(0.1);
  }

  RandomCase make() {
    for (std::size_t count = chance(0.6) ? 1 : 2 + below(2); count > 0; --count) {
      Assignment assignment{"R" + std::to_string(count), {}, {}};
      chance(0.4) ? patterned(assignment) : freely(assignment);
      case_.statements.push_back(textOf(assignment));
      case_.expected.push_back(evaluateNaively(assignment, lengths_, known_));
      known_[assignment.name] = case_.expected.back();
    }
    return std::move(case_);
  }

 private:
  bool chance(double probability) { return random_.uniform() < probability; }
  std::size_t below(std::size_t count) { return random_.bits() % count; }

  void freely(Assignment& assignment) {
    used_.clear();
    for (std::size_t count = chance(0.7) ? 1 : 2 + below(2); count > 0; --count)
      assignment.terms.push_back(formula(1 + below(3)));
    for (std::size_t count = used_.empty() ? 0 : below(4); count > 0; --count) {
      const char index = used_[below(used_.size())];
      if (assignment.indices.find(index) == std::string::npos || chance(0.1))
        assignment.indices += index;
    }
  }

  void patterned(Assignment& assignment) {
    const auto& pattern = kPatterns[below(lengths_.size() < 4 ? 6 : kPatterns.size())];
    const double dense = std::array{0.0, 0.5, 1.0}[below(3)];
    Formula product{Kind::Product};
    for (const std::string& indices : std::span(pattern).subspan(1)) {
      const Formula factor = operand(indices, product.parts.empty() ? 0.2 : dense);
      product.parts.push_back(chance(0.1) ? call(factor) : factor);
    }
    assignment.indices = pattern[0];
    if (chance(0.3) && !pattern[0].empty()) {
      // The error of a model, or a loss at the entries.
      const Formula data = operand(pattern[0], 0.1);
      const Formula difference{Kind::Add, {data, {Kind::Negate, {product}}}};
      product = chance(0.5)   ? Formula{Kind::Power, {difference, {.number = 2}}}
                : chance(0.5) ? call(difference)
                              : Formula{Kind::Product, {data, call(product)}};
      assignment.indices.resize(below(pattern[0].size() + 1));
    }
    if (chance(0.3)) std::ranges::reverse(assignment.indices);
    assignment.terms = {product};
  }

  Formula call(Formula argument) {
    const std::array names{"abs", "abs", "sqrt", "exp", "log1p", "log1p", "log"};
    return {Kind::Call, {std::move(argument)}, 0, names[below(names.size())]};
  }

  Formula formula(std::size_t depth) {
    if (depth == 0 || chance(0.15)) {
      if (chance(0.12)) return {.number = std::array{0.0, 1.0, 2.0, 0.5, -1.5, 3.0}[below(6)]};
      std::string indices;
      for (std::size_t order = std::array{1, 1, 2, 2, 2, 2, 3, 4}[below(8)]; order > 0; --order) {
        const auto index = static_cast<char>('a' + below(alphabet_));
        if (indices.find(index) == std::string::npos || chance(0.2)) indices += index;
      }
      if (lengths_.size() < 4) indices.resize(std::min<std::size_t>(indices.size(), 3));
      return operand(indices, 0.35);
    }
    const std::size_t kind = below(10);
    if (kind == 0 || kind == 1) return call(formula(depth - 1));
    if (kind == 2) {
      const Formula exponent{.number =
                                 std::array{2.0, 2.0, 2.0, 3.0, 0.5, -1.0, 0.0, 1.0}[below(8)]};
      return {Kind::Power, {formula(depth - 1), chance(0.9) ? exponent : formula(0)}};
    }
    Formula all{kind < 5 ? Kind::Add : Kind::Product, {formula(depth - 1)}};
    for (std::size_t more = chance(0.7) ? 1 : 2 + below(2); more > 0; --more) {
      const Formula part = formula(depth - 1);
      const Kind inverse = all.kind == Kind::Add ? Kind::Negate : Kind::Reciprocal;
      all.parts.push_back(chance(all.kind == Kind::Add ? 0.5 : 0.15) ? Formula{inverse, {part}}
                                                                     : part);
    }
    return all;
  }

  Formula operand(const std::string& indices, double denseChance) {
    used_ += indices;
    Shape shape;
    for (const char index : indices) shape.push_back(lengths_[index]);
    for (const auto& [name, cells] : known_) {
      if (cells.shape == shape && chance(name[0] == 'R' ? 0.7 : 0.2))
        return {.kind = Kind::Operand, .name = name, .indices = indices};
    }
    const std::string name = "X" + std::to_string(known_.size());
    Cells& cells = known_[name] = {shape, std::vector<Cell>(cellsOf(shape))};
    const expression::Source source =
        chance(0.07) ? model(cells) : tensor(cells, chance(denseChance));
    case_.sources.push_back({name, [source] { return expression::Source(source); }});
    return {.kind = Kind::Operand, .name = name, .indices = indices};
  }

  static std::vector<Index> positionOf(std::size_t offset, const Shape& shape) {
    std::vector<Index> position(shape.size());
    for (std::size_t n = shape.size(); n-- > 0; offset /= shape[n])
      position[n] = static_cast<Index>(offset % shape[n]);
    return position;
  }

  expression::Source tensor(Cells& cells, bool dense) {
    Shape shape = cells.shape;
    if (shape.size() == 1 && chance(0.3)) shape.push_back(1);
    const double share = dense ? 1 : std::array{0.0, 0.05, 0.2, 0.2, 0.4, 0.4, 0.7}[below(7)];
    Coordinates entries(shape.size());
    for (std::size_t offset = 0; offset < cells.cells.size(); ++offset) {
      if (!chance(share)) continue;
      double value = (0.2 + random_.uniform()) * (positive_ || chance(0.5) ? 1 : -1);
      if (chance(0.04)) value = 0;
      if (nonFinite_ && chance(1.0 / static_cast<double>(cells.cells.size() + 5)))
        value = chance(0.5) ? NAN : INFINITY;
      entries.add(positionOf(offset, shape), value);
      cells.cells[offset] = {value, std::isfinite(value) ? std::abs(value) : 0};
    }
    const Modes modes = unlabelledModes(shape);
    return std::make_shared<const SparseTensor>(
        dense ? SparseTensor::full(modes, std::move(entries.values))
              : SparseTensor(modes, std::move(entries)));
  }

  expression::Source model(Cells& cells) {
    const auto filled = [&](auto model, std::size_t terms) {
      for (std::size_t offset = 0; offset < cells.cells.size(); ++offset)
        cells.cells[offset] = {model.valueAt(positionOf(offset, cells.shape)),
                               static_cast<double>(terms)};
      return std::make_shared<const decltype(model)>(std::move(model));
    };
    const bool tucker = chance(0.3);
    const std::size_t rank = 1 + below(tucker ? 2 : 5);
    std::vector<Matrix> factors;
    for (const Index length : cells.shape)
      factors.push_back(randomMatrix(length, rank, random_.bits()));
    const std::size_t terms =
        tucker ? cellsOf(Shape(factors.size(), static_cast<Index>(rank))) : rank;
    const Buffer<double> numbers = randomMatrix(terms, 1, random_.bits()).release();
    const Modes modes = unlabelledModes(cells.shape);
    if (tucker) return filled(TuckerModel{modes, numbers, factors}, terms);
    return filled(CpModel{modes, {numbers.begin(), numbers.end()}, factors}, terms);
  }

  Random random_;
  Lengths lengths_;
  std::size_t alphabet_;
  bool positive_;
  bool nonFinite_;
  std::string used_;
  std::map<std::string, Cells> known_;
  RandomCase case_;
};

}  // namespace

RandomCase randomCase(std::uint64_t seed, bool large) { return Generator(seed, large).make(); }

expression::Rates randomRates(std::uint64_t seed) {
  expression::Rates rates;
  Random random(seed, 1);
  for (double* rate :
       {&rates.writtenByte, &rates.sortedEntry, &rates.transposedEntry, &rates.cell,
        &rates.gatheredInput, &rates.searchedInput, &rates.function, &rates.products.sparseEntry,
        &rates.products.spmmColumn, &rates.products.sddmmColumn, &rates.dotColumn,
        &rates.products.thinTerm, &rates.products.denseTerm, &rates.products.spgemmTerm,
        &rates.products.spgemmEntry, &rates.products.maskedTerm}) {
    *rate *= std::pow(30, 2 * random.uniform() - 1);
  }
  rates.step = rates.negligible = 0;
  return rates;
}

}  // namespace fibra::testing
