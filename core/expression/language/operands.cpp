#include "fibra/expression/language/operands.hpp"

#include "fibra/base/formatted.hpp"
#include "fibra/expression/language/tokens.hpp"

namespace fibra::expression {
namespace {

/// `values` belong to `owner`.
Part densePart(std::string name, const Modes& modes, std::span<const double> values,
               std::shared_ptr<const void> owner, std::size_t which) {
  return {std::move(name), modes, std::move(owner), which, true, [modes, values] {
            return std::make_shared<const SparseTensor>(
                SparseTensor::full(modes, {values.begin(), values.end()}));
          }};
}

Mode componentMode(std::size_t rank) { return {static_cast<Index>(rank), "component"}; }

template <class Model>
std::vector<Part> withFactors(Part first, const std::string& name,
                              const std::shared_ptr<const Model>& model) {
  std::vector<Part> parts{std::move(first)};
  for (std::size_t n = 0; n < model->order(); ++n) {
    const Matrix& factor = model->factors[n];
    parts.push_back(densePart(formatted("{}.factor{}", name, n + 1),
                              {model->modes[n], componentMode(factor.columns())}, factor.values(),
                              model, n + 1));
  }
  return parts;
}

}  // namespace

const Modes* modesOfModel(const Source& source) {
  if (const auto* cp = std::get_if<CpPtr>(&source)) return &(*cp)->modes;
  if (const auto* tucker = std::get_if<TuckerPtr>(&source)) return &(*tucker)->modes;
  return nullptr;
}

std::vector<Part> partsOf(const std::string& name, const Source& source) {
  const std::string word = spelled(name);
  if (const auto* cp = std::get_if<CpPtr>(&source)) {
    return withFactors(
        densePart(word + ".weights", {componentMode((*cp)->rank())}, (*cp)->weights, *cp, 0), word,
        *cp);
  }
  if (const auto* tucker = std::get_if<TuckerPtr>(&source)) {
    return withFactors(
        densePart(word + ".core", unlabelledModes((*tucker)->ranks()), (*tucker)->core, *tucker, 0),
        word, *tucker);
  }
  if (const auto* made = std::get_if<Generated>(&source))
    return {{word, unlabelledModes(made->shape), nullptr, 0, true, made->make}};
  const auto& tensor = std::get<TensorPtr>(source);
  return {{word, tensor->modes(), tensor, 0, tensor->absentUnknown(),
           [tensor] { return withAbsentUnknown(tensor, false); }}};
}

Part knownCellsOf(const std::string& name, const TensorPtr& tensor) {
  return {
      "known(" + spelled(name) + ")", tensor->modes(), tensor, 1, true, [tensor] {
        return std::make_shared<const SparseTensor>(
            tensor->withValues(Buffer<double>(tensor->entryCount(), 1)).withAbsentUnknown(false));
      }};
}

std::optional<std::size_t> findPart(const Source& model, const std::string& part) {
  if (part == (std::holds_alternative<CpPtr>(model) ? "weights" : "core")) return 0;
  const Modes& modes = *modesOfModel(model);
  std::vector<std::size_t> named;
  for (std::size_t n = 1; n <= modes.size(); ++n) {
    if (part == formatted("factor{}", n)) return n;
    if (part == modes[n - 1].name) named.push_back(n);
  }
  return named.size() == 1 ? std::optional(named[0]) : std::nullopt;
}

Part asVector(const Part& matrix) {
  Part vector = matrix;
  vector.modes.pop_back();
  vector.which += kMaxOrder + 1;
  vector.copies = true;
  vector.make = [make = matrix.make, modes = vector.modes] {
    const TensorPtr column = make();
    if (column->isFull()) return std::make_shared<const SparseTensor>(column->withModes(modes));
    Coordinates entries(1);
    entries.indices[0].assign(column->indices(0).begin(), column->indices(0).end());
    entries.values.assign(column->values().begin(), column->values().end());
    return std::make_shared<const SparseTensor>(modes, std::move(entries));
  };
  return vector;
}

}  // namespace fibra::expression
