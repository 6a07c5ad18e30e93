#pragma once

#include "fibra/gui/views/axis_orders.hpp"
#include "fibra/gui/views/colouring.hpp"

namespace fibra::gui {

/// A view of a tensor along a few of its modes, with the others summed or sliced.
class ProjectedView : public View {
 public:
  /// `directions` names the axes. They start with the longest modes.
  ProjectedView(SubjectPtr subject, QJsonObject state, QStringList directions);

  /// A view's state with the colours of a model's dominant components.
  static QJsonObject colouredBy(ItemId model, QJsonObject state);

  std::vector<Control> controls() const override;
  void choose(const QString& key, qint64 option) override;
  /// Pattern and 3-D have one order and one colouring.
  void share(const QString& key, QJsonObject& tabs) const override;

 protected:
  /// Pattern's state for those modes and slices.
  QJsonObject patternOf(std::size_t across, std::size_t down, const Slices& slices,
                        QJsonObject state) const;

  /// A different mode for each direction, or fewer if the tensor has fewer.
  std::vector<std::size_t> shownModes() const;
  Slices slices() const;
  Colouring colouring() const;
  Ordering ordering() const;
  /// Tells apart all that the controls can choose.
  QJsonArray choices() const;

 private:
  Control colourControl() const;
  Control orderControl() const;
  /// Of the order control, before the attributes.
  std::vector<Ordering::By> orders() const;
  QStringList shownAttributes() const;
  /// Adds the attributes to a control's options. The state keeps one of those by its name.
  Control withAttributes(Control list) const;
  /// Empty unless such a control stands at an attribute.
  QString attributeAt(const Control& list) const;
  ComponentTint tint() const;
  qint64 sliceOption(std::size_t mode) const;

  QStringList directions_;
};

}  // namespace fibra::gui
