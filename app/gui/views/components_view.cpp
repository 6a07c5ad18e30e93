#include <QCollator>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "fibra/gui/views/component_rows.hpp"
#include "fibra/tensor/ranking.hpp"

namespace fibra::gui {
namespace {

constexpr std::size_t kMostFoundLabels = 5000;
/// A component has a label if its loading there is above this share of its peak.
constexpr double kLeastShareOfPeak = 0.01;

/// The label that a component has most strongly, among those that were searched for.
struct Finding {
  Slice slice;
  double shareOfPeak = 0;
};

/// The labels that are `text`, in any letter case; failing that, those that hold it.
Slices labelsLike(const std::vector<ModeAxis>& axes, const QString& text, const Job& job) {
  Slices equal;
  Slices alike;
  for (std::size_t n = 0; n < axes.size(); ++n) {
    const ModeAxis& axis = axes[n];
    const auto likeness = [&](std::size_t index) -> double {
      const auto at = static_cast<Index>(index);
      QString label = axis.plainLabel(at);
      if (axis.kind == ModeKind::Dates && !label.contains(text)) label = axis.label(at);
      if (label.compare(text, Qt::CaseInsensitive) == 0) return 1;
      return axis.mode.labels && label.contains(text, Qt::CaseInsensitive) ? 0 : NAN;
    };
    for (const std::size_t index : highestOf(axis.mode.length, kMostFoundLabels, likeness, job))
      (likeness(index) > 0 ? equal : alike).push_back({n, static_cast<Index>(index)});
  }
  return equal.empty() ? alike : equal;
}

std::vector<Finding> findingsOf(const Subject& model, const std::vector<FactorSummary>& summaries,
                                const Slices& labels, std::size_t rank) {
  std::vector<Finding> findings(rank);
  for (const Slice& slice : labels) {
    const auto row = model.factors()[slice.mode].row(slice.index);
    for (std::size_t r = 0; r < row.size(); ++r) {
      const double share =
          std::abs(row[r] / summaries[slice.mode].columns[r].overall.strongest().value);
      if (share > findings[r].shareOfPeak) findings[r] = {slice, share};
    }
  }
  return findings;
}

class ComponentsView : public ComponentRows {
 public:
  using ComponentRows::ComponentRows;

  std::vector<Control> controls() const override {
    std::vector<Control> controls{styleControl(), field("search", "Search")};
    if (subject()->hasComponents()) controls.insert(controls.begin() + 1, sortControl());
    if (colourControl().options.size() > 1) controls.insert(controls.end() - 1, colourControl());
    return controls;
  }

  QString hint() const override {
    return subject()->hasComponents()
               ? "Click a component to select and name it, or a label to mark it."
               : "Click a label to mark it in every view.";
  }

  Task prepare(const Frame& /*frame*/) override {
    const QString text = state()["search"].toString().trimmed();
    if (!isNew({text, colourControl().current})) return {};
    AttributeList by;
    for (std::size_t n = 0; n < subject()->axes.size(); ++n)
      by.push_back(attributeIn(colourControl(), n));
    return [this, text, by, model = subject(), known = by == by_ ? summaries_ : nullptr,
            count = rank()](const Job& job) -> Completion {
      std::vector<ModeAxis> axes = model->axes;
      std::vector<ColoursPtr> colours;
      for (std::size_t n = 0; n < axes.size(); ++n) {
        colours.push_back(coloursBy(by[n]));
        // Times and numbers keep their places.
        if (by[n] && (axes[n].kind == ModeKind::Categories || axes[n].kind == ModeKind::Unlabelled))
          axes[n] = sortedAxis(axes[n], *by[n]);
      }
      const Summaries all = known ? known : summarizeAlong(*model, axes, job);
      const Slices labels = text.isEmpty() ? Slices() : labelsLike(model->axes, text, job);
      return
          [this, text, all, by, axes, colours, findings = findingsOf(*model, *all, labels, count)] {
            summaries_ = all;
            searched_ = text;
            findings_ = findings;
            by_ = by;
            axes_ = axes;
            colours_ = colours;
          };
    };
  }

 protected:
  Summaries summaries() const override { return summaries_; }
  const ModeAxis& axisOf(std::size_t mode) const override { return axes_[mode]; }

  std::vector<LegendEntry> legend(const Theme& theme) const override {
    const auto used =
        std::ranges::find_if(colours_, [](const ColoursPtr& each) { return each != nullptr; });
    return used != colours_.end() ? (*used)->legend(theme) : std::vector<LegendEntry>();
  }

  std::vector<std::size_t> rows() const override {
    std::vector<std::size_t> order(rank());
    std::iota(order.begin(), order.end(), std::size_t{0});
    if (subject()->hasComponents()) sort(order);
    if (searched_.isEmpty()) return order;
    const auto strength = [this](std::size_t r) {
      const bool named = titleOf(r) != numberedTitle(subject()->item, r);
      return named && titleOf(r).contains(searched_, Qt::CaseInsensitive)
                 ? 2.0
                 : findings_[r].shareOfPeak;
    };
    std::erase_if(order, [&](std::size_t r) { return strength(r) <= kLeastShareOfPeak; });
    std::ranges::stable_sort(order, std::greater(), strength);
    return order;
  }

  QString excuse() const override {
    return searched_.isEmpty()
               ? ComponentRows::excuse()
               : QString("No component has “%1” in its name or among its labels.").arg(searched_);
  }

  QString caption() const override {
    if (!searched_.isEmpty()) {
      return QString("%1 of %2 with “%3”, the strongest first")
          .arg(countText(rows().size()), qt(formatCount(rank(), "component", "components")),
               searched_);
    }
    return subject()->hasComponents()
               ? ""
               : "Each mode has its own components. The core says how they combine.";
  }

  LoadingPlot plotOf(std::size_t component, std::size_t mode) const override {
    LoadingPlot plot = ComponentRows::plotOf(component, mode);
    plot.colours = colours_[mode];
    if (plot.colours && styleControl().current == 0) plot.style = LoadingStyle::Bars;
    const auto& [slice, share] = findings_[component];
    if (share > kLeastShareOfPeak && slice.mode == mode)
      plot.marked = {plot.axis.positionOf(slice.index),
                     subject()->factors()[mode](slice.index, component)};
    return plot;
  }

  Heading headingOf(std::size_t component) const override {
    Heading heading{{}, {}, {{"Component", countText(component + 1)}}};
    if (!subject()->hasComponents()) return heading;
    const std::span weights = subject()->weights();
    const double largest =
        std::abs(std::ranges::max(weights, {}, [](double w) { return std::abs(w); }));
    const auto relative = [&](double weight) {
      return largest > 0 ? std::abs(weight) / largest : 0;
    };
    const double total =
        std::transform_reduce(weights.begin(), weights.end(), 0.0, std::plus(), relative);
    const QString share = percentText(relative(weights[component]) / std::max(total, 1.0));

    QStringList leaders;
    for (std::size_t n = 0; n < summaries_->size(); ++n) {
      const ModeAxis& axis = axisOf(n);
      if (axis.kind == ModeKind::Categories) leaders << axis.label(peakOf(component, n));
    }
    if (!leaders.isEmpty()) heading.lines << leaders.join(" · ");
    heading.lines << share + " of weight";
    heading.bar = relative(weights[component]);
    heading.facts.emplace_back("Weight", numberText(weights[component]));
    heading.facts.emplace_back("Share of all weights", share);
    return heading;
  }

 private:
  /// As the state numbers them. A peak in each mode follows.
  enum Sorting { kByWeight, kByName, kByNumber, kByPeak };

  std::size_t rank() const {
    return std::ranges::max_element(subject()->factors(), {}, &Matrix::columns)->columns();
  }
  Index peakOf(std::size_t component, std::size_t mode) const {
    return (*summaries_)[mode].columns[component].overall.strongest().index;
  }

  Control colourControl() const { return attributeControl("Colour", {}, "component"); }

  Control sortControl() const {
    QStringList options{"weight", "name", "number"};
    for (const ModeAxis& axis : subject()->axes) options << "peak in " + axis.title;
    Control sorting = control("sort", "Sort", options);
    sorting.namesModes = true;
    return sorting;
  }

  void sort(std::vector<std::size_t>& order) const {
    const qint64 by = sortControl().current;
    if (by == kByName) {
      // Those without a name come last.
      const auto& names = subject()->item.annotations.componentNames;
      const auto unnamed = std::ranges::stable_partition(
          order, [&](std::size_t r) { return r < names.size() && !names[r].empty(); });
      QCollator collator{QLocale(QLocale::English)};
      collator.setNumericMode(true);
      std::stable_sort(order.begin(), unnamed.begin(), [&](std::size_t a, std::size_t b) {
        return collator(titleOf(a).toCaseFolded(), titleOf(b).toCaseFolded());
      });
    } else if (by != kByNumber) {
      std::ranges::stable_sort(order, {}, [&](std::size_t r) {
        return by == kByWeight ? -std::abs(subject()->weights()[r]) : peakOf(r, by - kByPeak);
      });
    }
  }

  Summaries summaries_;
  AttributeList by_;  ///< These three are by mode.
  std::vector<ModeAxis> axes_;
  std::vector<ColoursPtr> colours_;
  QString searched_;
  std::vector<Finding> findings_;  ///< By component.
};

}  // namespace

std::unique_ptr<View> makeComponentsView(SubjectPtr subject, QJsonObject state) {
  return std::make_unique<ComponentsView>(std::move(subject), std::move(state));
}

}  // namespace fibra::gui
