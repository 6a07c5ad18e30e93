#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "fibra/io/read.hpp"
#include "fibra/models/cp_model.hpp"
#include "fibra/models/tucker_model.hpp"
#include "fibra/project/recipe.hpp"
#include "fibra/records/fit_run.hpp"
#include "fibra/records/product_run.hpp"
#include "fibra/records/table_run.hpp"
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
  std::vector<double> weights;  ///< As many as the rank. A Tucker model has none.
  std::optional<FitRun> run;    ///< Absent for a model that was read from a file.
};

struct ClusterRun;
struct ExpressionRun;
class ItemContent;
class SweepContent;
class TimelineContent;

/// A data set or a result. Copies are cheap and share the bulk data, which is immutable.
/// All but that data is at hand at once.
struct Item {
  ItemId id = kNoItem;      ///< Set by `Project::add`.
  ItemId parent = kNoItem;  ///< The data set that a result came from.
  std::string name;
  Shape shape;
  std::variant<DataFacts, ModelFacts> facts;
  Recipe recipe;
  std::vector<std::string> warnings;
  std::string credit;     ///< Whose data this is, where that is known.
  std::string viewState;  ///< A JSON object that the window owns, or empty.
  std::shared_ptr<const ItemContent> content;
  std::optional<ProductRun> product{};  ///< Set for the result of a product.
  std::optional<Profile> profile{};     ///< Of the job that made it.
  std::shared_ptr<const TimelineContent> timelineContent{};
  std::optional<TableRun> table{};    ///< Set for an imported table.
  std::optional<double> fitToData{};  ///< Of a model that was read, to the data beside it.
  Shape tuckerRanks{};                ///< Empty but for a Tucker model.
  /// Set for a sweep, which is also the CP model of the rank that it suggests.
  std::shared_ptr<const SweepRun> sweep{};
  std::shared_ptr<const SweepContent> sweepContent{};
  /// What the user calls a CP model's first components. Empty where one has no name.
  std::vector<std::string> componentNames{};
  std::shared_ptr<const ExpressionRun> expression{};  ///< Set for the result of an expression.
  std::shared_ptr<const ClusterRun> cluster{};        ///< Set if several processes computed it.

  bool isTucker() const { return !tuckerRanks.empty(); }
  bool hasUnknownCells() const;
  bool isCpModel() const { return modelFacts() != nullptr && !isTucker(); }
  /// Its name, or "Component 3" for the unnamed one at position 2.
  std::string componentTitle(std::size_t component) const;

  /// Null for the other kind of item.
  const DataFacts* dataFacts() const { return std::get_if<DataFacts>(&facts); }
  const ModelFacts* modelFacts() const { return std::get_if<ModelFacts>(&facts); }

  /// The bulk data. The first call may read it from the project file, so it can be slow and can
  /// throw; any thread may call. Throws for the other kind of item.
  TensorPtr tensor() const;
  /// The same, unless the job is stopped before the data has been read.
  TensorPtr loadTensor(const Job& job) const;
  CpPtr model() const;
  TuckerPtr tuckerModel() const;
  /// Of a sweep: a model for each of its ranks.
  std::vector<CpPtr> sweptModels() const;
  /// Null if none was recorded. Read when first needed, as the bulk data is.
  TimelinePtr timeline() const;

  void setProfile(Profile totals, TimelinePtr events);
};

/// As scripts and project files have it: "tensor", "cp" or "tucker".
const char* kindOf(const Item& item);

Item makeDataItem(std::string name, TensorPtr tensor, ReadReport report = {});
Item makeModelItem(std::string name, CpPtr model, std::optional<FitRun> run = {});
Item makeTuckerItem(std::string name, TuckerPtr model, std::optional<FitRun> run = {});
/// `models` stand beside the ranks of `sweep`.
Item makeSweepItem(std::string name, SweepRun sweep, std::vector<CpPtr> models);

}  // namespace fibra
