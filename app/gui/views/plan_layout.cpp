#include "fibra/gui/views/plan_layout.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "fibra/gui/plots/drawing.hpp"
#include "fibra/gui/views/plan_view.hpp"

namespace fibra::gui {
namespace {

constexpr double kPlanMargin = 14;
constexpr double kOperandWidth = 156;
constexpr double kOperandHeight = 56;
constexpr double kLeastStepWidth = 316;
constexpr double kMostStepWidth = 620;
constexpr double kArrowLength = 18;
constexpr double kLaneWidth = 8;
constexpr qsizetype kLongestText = 4000;

using Kind = PlanLayout::Note::Kind;

/// Breaks between words, and within those that are too long for a line.
QStringList linesOf(const QString& text, double width) {
  QStringList words;
  for (QString word : (text.size() > kLongestText ? text.left(kLongestText) + "…" : text)
                          .simplified()
                          .split(' ')) {
    while (textWidth(word, TextStyle::Normal) > width && word.size() > 1) {
      const qsizetype fits =
          std::max<qsizetype>(fitted(word, width - 2, TextStyle::Normal).size() - 1, 1);
      words << word.first(fits);
      word.remove(0, fits);
    }
    words << word;
  }
  return wrapped(words.join(' '), width);
}

/// Gives each span of rows the first lane that is free. Spans come in the order of their starts.
class Lanes {
 public:
  std::size_t take(std::size_t from, std::size_t to) {
    const std::size_t lane =
        std::ranges::find_if(ends_, [from](std::size_t end) { return end < from; }) - ends_.begin();
    if (lane == ends_.size()) ends_.push_back(to);
    ends_[lane] = to;
    return lane;
  }
  double width() const { return kLaneWidth * ends_.size(); }

 private:
  std::vector<std::size_t> ends_;
};

class Arranger {
 public:
  Arranger(const ExpressionRun& plan, double width) : plan_(plan), width_(width) {
    for (std::size_t k = 0; k < plan.steps.size(); ++k) {
      for (const std::size_t input : inputsOf(k)) lastReader_[input] = k;
    }
    for (std::size_t k = 0; k < plan.steps.size(); ++k) {
      if (!standsLeft(k)) rows_.push_back(k);
    }
    takeLanes();
  }

  PlanLayout layOut() {
    write(planSummary(plan_), Kind::Muted);
    write(qt(plan_.refusal), Kind::Warning);
    y_ += 8;
    const bool operands = rows_.size() < plan_.steps.size();
    left_ = kPlanMargin + (operands ? kOperandWidth + operandLanes_.width() + kArrowLength : 0);
    const double margin = kPlanMargin + (resultLanes_.width() > 0 ? resultLanes_.width() + 6 : 0);
    right_ =
        left_ + std::clamp(std::floor(width_ - left_ - margin), kLeastStepWidth, kMostStepWidth);
    for (const std::size_t step : rows_) addRow(step);
    y_ -= kArrowLength;
    addNotes();
    layout_.extent = {right_ + margin, y_ + kPlanMargin};
    return std::move(layout_);
  }

 private:
  /// Each once. A saved plan may come from anywhere, so only the earlier steps count.
  std::vector<std::size_t> inputsOf(std::size_t step) const {
    std::vector<std::size_t> inputs;
    for (const std::size_t input : plan_.steps[step].inputs) {
      if (input < step && std::ranges::count(inputs, input) == 0) inputs.push_back(input);
    }
    return inputs;
  }

  bool standsLeft(std::size_t step) const {
    return plan_.steps[step].origin == PlanStep::Origin::Given && lastReader_.contains(step);
  }

  void takeLanes() {
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      const std::size_t step = rows_[row];
      for (const std::size_t input : inputsOf(step)) {
        if (standsLeft(input) && lastReader_[input] > step && !lanes_.contains(input))
          lanes_[input] = operandLanes_.take(step, lastReader_[input]);
      }
      if (lastReader_.contains(step) && row + 1 < rows_.size() &&
          lastReader_[step] > rows_[row + 1])
        lanes_[step] = resultLanes_.take(step, lastReader_[step]);
    }
  }

  std::optional<std::size_t> laneOf(std::size_t step) const {
    const auto found = lanes_.find(step);
    return found == lanes_.end() ? std::nullopt : std::optional(found->second);
  }

  /// Returns the height that it takes beside its reader.
  double addOperand(std::size_t step, double top) {
    const auto lane = laneOf(step);
    if (const auto placed = areas_.find(step); placed != areas_.end()) {
      const double x = placed->second.right() + kLaneWidth * (lane.value_or(0) + 1) - 0.5;
      const double y = top + 10.5;
      layout_.arrows.push_back(
          {{{x, placed->second.center().y() + 0.5}, {x, y}, {left_, y}}, lane, true});
      return 20;
    }
    const QRectF area = areas_[step] = {kPlanMargin, top, kOperandWidth, kOperandHeight};
    const double y = area.center().y() + 0.5;
    layout_.boxes.push_back({step, area});
    layout_.arrows.push_back({{{area.right(), y}, {left_, y}}, lane});
    return kOperandHeight + 6;
  }

  void addRow(std::size_t step) {
    const QStringList formula =
        linesOf(qt(plan_.steps[step].formula), right_ - left_ - 2 * PlanLayout::kPadding);
    double leftTaken = 0;
    double rightTaken = 0;
    for (const std::size_t input : inputsOf(step)) {
      if (standsLeft(input)) {
        leftTaken += addOperand(input, y_ + leftTaken);
      } else if (const QRectF from = areas_[input]; from.bottom() + kArrowLength >= y_) {
        const double x = std::round(from.center().x()) + 0.5;
        layout_.arrows.push_back({{{x, from.bottom()}, {x, y_}}});
      } else {
        const auto lane = laneOf(input);
        const double x = right_ + kLaneWidth * (lane.value_or(0) + 1) + 6.5;
        const double start = from.bottom() - 10.5;
        const double y = y_ + (rightTaken += 11) + 0.5;
        layout_.arrows.push_back({{{right_, start}, {x, start}, {x, y}, {right_, y}}, lane});
      }
    }
    const double content = 12 + PlanLayout::kLine * static_cast<double>(formula.size() + 1) +
                           PlanLayout::kSmallLine * (plan_.steps[step].real ? 2 : 1);
    const double height = std::max({content, leftTaken - 6, rightTaken + 22});
    areas_[step] = {left_, y_, right_ - left_, height};
    layout_.boxes.push_back({step, areas_[step], formula});
    y_ += height + kArrowLength;
  }

  /// Lines after the first are indented, unless the text is a remark.
  void write(const QString& text, Kind kind) {
    if (text.isEmpty()) return;
    const double indent = kind == Kind::Text ? 14 : 0;
    double x = kPlanMargin;
    for (const QString& line : linesOf(text, std::max(width_ - 2 * kPlanMargin - indent, 120.0))) {
      layout_.notes.push_back({line, {x, y_ + PlanLayout::kLine / 2}, kind});
      y_ += PlanLayout::kLine;
      x = kPlanMargin + indent;
    }
  }

  void addSection(const QString& heading, const QStringList& paragraphs) {
    if (paragraphs.isEmpty()) return;
    y_ += 14;
    write(heading, Kind::Heading);
    y_ += 2;
    for (const QString& paragraph : paragraphs) write(paragraph, Kind::Text);
  }

  void addNotes() {
    const QStringList written = qt(plan_.written).split('\n', Qt::SkipEmptyParts);
    const QStringList rewritten = qt(plan_.rewritten).split('\n', Qt::SkipEmptyParts);
    addSection("With its sums written out", written);
    if (rewritten != written) addSection("Rewritten", rewritten);
    addSection("Rewrites that applied",
               plan_.rewrites.empty() ? QStringList("None") : listOf(plan_.rewrites));
    addSection("Planned again", listOf(plan_.replans));
  }

  const ExpressionRun& plan_;
  double width_;
  std::map<std::size_t, std::size_t> lastReader_;
  std::vector<std::size_t> rows_;  ///< The steps of the column.
  Lanes operandLanes_;
  Lanes resultLanes_;
  std::map<std::size_t, std::size_t> lanes_;
  std::map<std::size_t, QRectF> areas_;
  double left_ = 0;
  double right_ = 0;
  double y_ = 8;
  PlanLayout layout_;
};

}  // namespace

PlanLayout layOutPlan(const ExpressionRun& plan, double width) {
  return Arranger(plan, width).layOut();
}

}  // namespace fibra::gui
