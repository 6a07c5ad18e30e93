#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "fibra/io/read.hpp"
#include "fibra/models/cp_model.hpp"
#include "fibra/project/recipe.hpp"
#include "fibra/records/fit_run.hpp"
#include "fibra/records/product_run.hpp"
#include "fibra/records/table_run.hpp"
#include "fibra/records/validation.hpp"
#include "fibra/tensor/attribute.hpp"
#include "fibra/tensor/sparse_tensor.hpp"
#include "fibra/tensor/statistics.hpp"

namespace fibra {

/// Unique within a project, and never 0.
using ItemId = std::uint64_t;
inline constexpr ItemId kNoItem = 0;

struct DataFacts {
  Statistics statistics;
  ReadReport report;           ///< For a product, only that it is one.
  bool absentUnknown = false;  ///< As its tensor says.
};

struct ModelFacts {
  const ModelKind* kind = nullptr;
  Shape ranks{};                      ///< For each mode.
  std::vector<double> weights{};      ///< If its kind shares components.
  std::optional<FitRun> run{};        ///< Absent for a model that was read from a file.
  std::optional<double> fitToData{};  ///< Of a model that was read, to the data beside it.
};

class AttributeContent;
struct BenchRun;
struct ClusterRun;
struct ExpressionRun;
class ItemContent;
class SweepContent;
class TimelineContent;
class ValidationContent;

/// How an item was computed. Each operation fills in what applies to it.
struct Record {
  std::optional<Profile> profile{};
  std::shared_ptr<const TimelineContent> timeline{};
  std::optional<TableRun> table{};
  std::optional<ProductRun> product{};
  std::shared_ptr<const ExpressionRun> expression{};
  std::shared_ptr<const ClusterRun> cluster{};  ///< Set if several processes computed it.
  std::shared_ptr<const BenchRun> bench{};  ///< The item of a bench is the data set of its times.
  /// The item of a sweep is the model of the rank that it suggests.
  std::shared_ptr<const SweepRun> sweep{};
  std::shared_ptr<const SweepContent> sweptModels{};
};

/// What people have said or found of an item since it was made.
struct Annotations {
  std::vector<std::string> componentNames{};  ///< Of the first. Empty where one has no name.
  std::string credit{};                       ///< Whose data this is, where that is known.
  /// Of its own labels. The items beneath it have them too.
  std::shared_ptr<const AttributeContent> attributes{};
  std::shared_ptr<const ValidationContent> validation{};
  std::vector<Recipe> amendments{};  ///< The calls that gave it attributes, or validated it.

  bool operator==(const Annotations&) const = default;
};

/// A data set or a result. Copies are cheap and share the bulk data, which is immutable.
/// All but that data is at hand at once.
struct Item {
  ItemId id = kNoItem;      ///< Set by `Project::add`.
  ItemId parent = kNoItem;  ///< The data set that a result came from.
  std::string name;
  Shape shape;
  std::variant<DataFacts, ModelFacts> facts;
  Recipe recipe;
  Record record;
  Annotations annotations;
  std::vector<std::string> warnings;
  std::string viewState;  ///< A JSON object that the window owns, or empty.
  std::shared_ptr<const ItemContent> content;

  // Out of line, as they are long, and most files need them.
  Item();
  Item(const Item&);
  Item(Item&&) noexcept;
  Item& operator=(const Item&);
  Item& operator=(Item&&) noexcept;
  ~Item();

  /// Null for a model.
  const DataFacts* dataFacts() const { return std::get_if<DataFacts>(&facts); }
  /// Null for a data set.
  const ModelFacts* modelFacts() const { return std::get_if<ModelFacts>(&facts); }
  /// Null for a data set.
  const ModelKind* kind() const { return modelFacts() != nullptr ? modelFacts()->kind : nullptr; }
  bool isCpModel() const { return kind() == &CpModel::kKind; }
  /// Whether it is the result of an expression without indices, held as a vector of one entry.
  bool isNumber() const;
  bool hasUnknownCells() const;
  /// A component's name, or "Component 3" for the unnamed one at position 2.
  std::string componentTitle(std::size_t component) const;

  /// The bulk data. The first call may read it from the project file, so it can be slow and can
  /// throw; any thread may call. Throws for another kind of item.
  TensorPtr tensor(const Job& job = {}) const;
  ModelPtr model() const;
  template <class Kind>
  std::shared_ptr<const Kind> modelAs() const {
    expect(Kind::kKind);
    return fibra::modelAs<Kind>(model());
  }
  /// Throws unless it is a model of that kind.
  void expect(const ModelKind& wanted) const;
  /// Read without the rest of the bulk data.
  Modes modes() const;
  /// Of a sweep: a model for each of its ranks.
  std::vector<ModelPtr> sweptModels() const;
  /// Null if none was recorded. Read when first needed, as the bulk data is.
  TimelinePtr timeline() const;

  /// Likewise. These are its own, with a list for each mode.
  ModeAttributes attributes() const;
  /// Each takes the place of one with its name.
  void addAttributes(const ModeAttributes& more);
  /// Those that it lacks.
  void addAmendments(const std::vector<Recipe>& more);
  /// Null if it has had none.
  ValidationPtr validation() const;

  void setProfile(Profile totals, TimelinePtr events);
};

/// As scripts and project files have it: "tensor", or the key of a kind of model.
std::string_view kindOf(const Item& item);

Item makeDataItem(std::string name, TensorPtr tensor, ReadReport report = {});
Item makeModelItem(std::string name, ModelPtr model, std::optional<FitRun> run = {});
/// `models` stand beside the ranks of `sweep`.
Item makeSweepItem(std::string name, SweepRun sweep, std::vector<ModelPtr> models);

}  // namespace fibra
