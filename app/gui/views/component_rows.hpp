#pragma once

#include "fibra/gui/views/loading_plot.hpp"
#include "fibra/gui/views/view.hpp"

namespace fibra::gui {

using Summaries = std::shared_ptr<const std::vector<FactorSummary>>;

/// Returns `known` if there is one.
Summaries summarize(const Subject& model, Summaries known, const Job& job);
/// Along axes that may be sorted.
Summaries summarizeAlong(const Subject& model, std::span<const ModeAxis> axes, const Job& job);

/// A view with a row for each of some components and a column for each mode. Only the rows in
/// sight are drawn.
class ComponentRows : public View {
 public:
  using View::View;

  Figure figure(const Frame& frame) const override;
  Numbers numbers(const Frame& frame) const override;

 protected:
  /// What stands at the left of a row, below the component's title.
  struct Heading {
    QStringList lines;
    std::optional<double> bar;  ///< From 0 to 1.
    Facts facts;
  };

  /// Null until they are prepared.
  virtual Summaries summaries() const = 0;
  /// The components to show, in their order.
  virtual std::vector<std::size_t> rows() const = 0;
  virtual Heading headingOf(std::size_t component) const = 0;
  /// Shown if there is no row.
  virtual QString excuse() const { return "This model has no components."; }
  /// Goes above the modes' names.
  virtual QString caption() const { return {}; }
  virtual std::vector<LegendEntry> legend(const Theme& /*theme*/) const { return {}; }
  virtual const ModeAxis& axisOf(std::size_t mode) const { return subject()->axes[mode]; }
  virtual bool isSelected(std::size_t component) const;
  virtual LoadingPlot plotOf(std::size_t component, std::size_t mode) const;

  Control styleControl() const;
  QString titleOf(std::size_t component) const { return plainTitle(subject()->item, component); }

 private:
  struct Column;

  LoadingStyle styleOf(std::size_t mode) const;
  std::vector<Column> layOut(const Frame& frame) const;
  /// Gives its height.
  double addHeader(Drawing& drawing, const Frame& frame, const std::vector<Column>& columns) const;
  void addHeading(Figure& figure, const QRectF& area, std::size_t component,
                  const Frame& frame) const;
};

}  // namespace fibra::gui
