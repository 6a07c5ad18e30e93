#pragma once

#include "fibra/gui/views/component_tint.hpp"
#include "fibra/view/pattern.hpp"

namespace fibra::gui {

/// What the colour of a cell stands for.
struct Colouring {
  bool counts = false;
  bool logarithmic = false;
  bool absentUnknown = false;  ///< A cell without colour is unknown, not zero.
  ComponentTint tint{};

  double valueOf(const Tally& tally) const {
    return counts ? static_cast<double>(tally.entries) : tally.sum;
  }
  QString title() const {
    return QString(counts ? "entries" : "sum") + (logarithmic ? " (log)" : "");
  }
};

/// Adds a bin's sum and number of entries to a read-out.
void addTally(Facts& facts, const Tally& tally, bool absentUnknown = false);

/// A view of a tensor along a few of its modes, with the others summed or sliced.
class ProjectedView : public View {
 public:
  /// `directions` names the axes. They start with the longest modes.
  ProjectedView(SubjectPtr subject, QJsonObject state, QStringList directions);

  /// A view's state with the colours of a model's dominant components.
  static QJsonObject colouredBy(ItemId model, QJsonObject state);

  std::vector<Control> controls() const override;
  void choose(const QString& key, qint64 option) override;

 protected:
  /// A different mode for each direction, or fewer if the tensor has fewer.
  std::vector<std::size_t> shownModes() const;
  Slices slices() const;
  Colouring colouring() const;
  /// Tells apart all that the controls can choose.
  QJsonArray choices() const;

 private:
  Control colourControl() const;
  ComponentTint tint() const;
  qint64 sliceOption(std::size_t mode) const;

  QStringList directions_;
};

}  // namespace fibra::gui
