#pragma once

#include <QStringList>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "fibra/gui/plots/figure.hpp"
#include "fibra/gui/plots/ticks.hpp"
#include "fibra/operations/findings/findings.hpp"
#include "fibra/project/item.hpp"
#include "fibra/tensor/scan.hpp"

namespace fibra {
class Devices;
class Project;
}  // namespace fibra

namespace fibra::gui {

/// The other items that an item's views draw on. Their bulk data may still be in the project file.
struct Relatives {
  std::optional<Item> data{};  ///< That a model describes.
  /// CP models: those of a data set, or those that a model can be compared with, the nearest first.
  std::vector<Item> models{};
  std::vector<Item> above{};                 ///< Those that it lies beneath, the nearest first.
  std::optional<Described> original{};       ///< The model that was applied to make it.
  std::shared_ptr<const Devices> devices{};  ///< That could compute on it.

  static Relatives of(const Item& item, const Project& project,
                      std::shared_ptr<const Devices> devices = {});
  /// Null unless it is among `models`.
  const Item* model(ItemId id) const;
};

/// An item with its bulk data at hand.
struct Subject {
  Item item;
  TensorPtr tensor;  ///< Null for a model.
  ModelPtr model;    ///< Null for a data set.
  std::vector<ModeAxis> axes;
  CpPtr cp{};  ///< The model, if it is of that kind.
  Relatives relatives{};
  ModeAttributes attributes{};  ///< With a list for each mode.
  ValidationPtr validation{};

  /// May read the project file.
  static std::shared_ptr<const Subject> load(const Item& item, Relatives relatives = {});

  /// Empty unless it is a model whose modes share their components.
  std::span<const double> weights() const {
    return model ? item.modelFacts()->weights : std::span<const double>();
  }
  bool hasComponents() const { return !weights().empty(); }
  std::span<const Matrix> factors() const { return model->factors; }
};

using SubjectPtr = std::shared_ptr<const Subject>;

/// "Component 3", or its name after its number: "3 · Morning shuttles".
QString numberedTitle(const Item& model, std::size_t component);
/// Without its number if it has a name.
QString plainTitle(const Item& model, std::size_t component);
bool isLeftOut(const Frame& frame, const Item& model, std::size_t component);
/// For the first `count` components.
QStringList numberedTitles(const Item& model, std::size_t count);

/// What the user has chosen in a data set and its models. All their views show it.
struct Selection {
  ItemId model = kNoItem;  ///< That `component` belongs to.
  std::optional<std::size_t> component{};
  Slices place{};  ///< By rising mode.

  std::optional<std::size_t> componentOf(const Item& item) const {
    return model == item.id ? component : std::nullopt;
  }
  std::optional<Index> indexIn(std::size_t mode) const;
  /// Whether a place is selected, and `other` lies within it or holds it.
  bool meets(const Slices& other) const;

  bool operator==(const Selection&) const = default;
};

/// A slice of each mode.
Slices placeOf(std::span<const Index> cell);

}  // namespace fibra::gui
