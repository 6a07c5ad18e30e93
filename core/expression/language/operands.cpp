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

std::vector<Part> partsOfModel(const std::string& name, const ModelPtr& model) {
  std::vector<Part> parts;
  const auto add = [&](const std::string& part, const Modes& modes,
                       std::span<const double> values) {
    parts.push_back(densePart(name + '.' + part, modes, values, model, parts.size()));
  };
  for (const ModelPart& part : model->parts()) {
    add(part.name,
        part.shape.size() == 1 ? Modes{componentMode(part.shape[0])} : unlabelledModes(part.shape),
        model->partValues()[parts.size()]);
  }
  for (std::size_t n = 0; n < model->order(); ++n) {
    const Matrix& factor = model->factors[n];
    add(formatted("factor{}", n + 1), {model->modes[n], componentMode(factor.columns())},
        factor.values());
  }
  return parts;
}

}  // namespace

const Modes* modesOfModel(const Source& source) {
  const auto* model = std::get_if<ModelPtr>(&source);
  return model != nullptr ? &(*model)->modes : nullptr;
}

std::vector<Part> partsOf(const std::string& name, const Source& source) {
  const std::string word = spelled(name);
  if (const auto* model = std::get_if<ModelPtr>(&source)) return partsOfModel(word, *model);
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
  const std::vector<ModelPart> own = std::get<ModelPtr>(model)->parts();
  for (std::size_t k = 0; k < own.size(); ++k) {
    if (part == own[k].name) return k;
  }
  const Modes& modes = *modesOfModel(model);
  std::vector<std::size_t> named;
  for (std::size_t n = 1; n <= modes.size(); ++n) {
    if (part == formatted("factor{}", n)) return own.size() + n - 1;
    if (part == modes[n - 1].name) named.push_back(own.size() + n - 1);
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
