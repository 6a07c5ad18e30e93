#pragma once

#include <QString>
#include <optional>

#include "fibra/operations/cp_operation.hpp"
#include "fibra/project/project.hpp"

namespace fibra::gui {

enum class FitKind { Cp, Sweep, Tucker };

/// Empty unless the argument is set and a text. A recipe can come from anywhere.
QString argumentText(const Arguments& arguments, std::string_view name);

/// That of the operation that made the item, if it is a decomposition.
std::optional<FitKind> fitKindOf(const Item& item);
/// With the defaults of the method that `arguments` name.
std::vector<Parameter> fitParameters(FitKind kind, const Arguments& arguments);

/// A decomposition that is yet to run.
struct FitRequest {
  FitKind kind = FitKind::Cp;
  Item data;
  Arguments arguments{};
  std::optional<Item> start{};

  /// With the method that suits the data.
  static FitRequest proposedFor(const Item& data, FitKind kind = FitKind::Cp);
  /// What made a fitted model, for `data`. A start that has left the project is left out.
  static FitRequest repeating(const Item& model, const Item& data, const Project& project);
  /// One that goes on from a model, fitted or read, with its options.
  static FitRequest startingFrom(const Item& model, const Item& data);

  void dropStart();
  /// "Poisson CP, rank 8"
  QString title() const;
  /// Throws why it cannot run.
  Placement estimate(const Devices& devices) const;
  Item run(const Devices& devices, const Job& job, const FitObserver& onIteration) const;
};

/// How arguments name a mode: by its name if that is unmistakable, or else by its number.
std::string modeKey(const Modes& modes, std::size_t mode);
/// Whether a list of modes' names or numbers holds this one.
bool listsMode(const std::string& list, const Modes& modes, std::size_t mode);

}  // namespace fibra::gui
