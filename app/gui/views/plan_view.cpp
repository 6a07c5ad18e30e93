#include "fibra/gui/views/plan_view.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/gui/views/plan_layout.hpp"
#include "fibra/operations/devices/placement.hpp"

namespace fibra::gui {
namespace {

using Origin = PlanStep::Origin;

constexpr double kPadding = PlanLayout::kPadding;

QString entriesText(double entries) {
  return numberText(std::round(entries), 3) + (std::round(entries) == 1 ? " entry" : " entries");
}

/// An estimate can pass any integer.
QString bytesText(double bytes) {
  return bytes >= 0 && bytes < 1e19 ? qt(formatBytes(static_cast<std::uint64_t>(bytes)))
                                    : numberText(bytes, 3) + " B";
}

QString costText(const StepCost& cost) {
  return entriesText(cost.entries) + ", " + bytesText(cost.bytes) + ", " + timeText(cost.seconds);
}

QString resultText(const PlanStep& step) {
  return shapeText(step.shape) + (step.shape.empty() ? "" : step.dense ? ", dense" : ", sparse");
}

QString deviceText(const PlanStep& step) {
  if (step.origin == Origin::Given) return {};
  if (step.origin == Origin::Reused) return "from an earlier run";
  return QString(step.onGpu ? "GPU" : "CPU") + (step.streamed ? ", streamed" : "");
}

Facts factsOf(const ExpressionRun& plan, std::size_t number) {
  const PlanStep& step = plan.steps[number];
  if (step.origin == Origin::Given) {
    return {{"Operand", qt(step.name)},
            {"Shape", resultText(step)},
            {"Size", entriesText(step.estimate.entries) + ", " + bytesText(step.estimate.bytes)}};
  }
  Facts facts{{"Step", qt(step.name)},
              {"Formula", qt(step.formula)},
              {"Kernel", qt(step.kernel)},
              {"Device",
               step.origin == Origin::Reused ? "none: kept from an earlier run" : deviceText(step)},
              {"Shape", resultText(step)},
              {"Estimated", costText(step.estimate)}};
  if (!step.basis.empty()) facts.emplace_back("Basis of the estimate", qt(step.basis));
  if (step.real) facts.emplace_back("Real", costText(*step.real));
  if (plan.refusedStep == number) facts.emplace_back("Refused", "it does not fit in memory");
  return facts;
}

/// Shortened in the middle, as its end tells a model's parts apart: ".factor1", ".weights".
QString fittedName(const QString& name, double width) {
  constexpr qsizetype kLongestPart = 9;
  constexpr qsizetype kUsualEnd = 5;
  if (textWidth(name, TextStyle::Normal) <= width) return name;
  const qsizetype part = name.size() - name.lastIndexOf('.');
  const QString end = name.right(part <= kLongestPart ? part : kUsualEnd);
  return fitted(name.chopped(end.size()), width - textWidth(end, TextStyle::Normal),
                TextStyle::Normal) +
         end;
}

void drawOperand(Drawing& drawing, const PlanStep& step, const QRectF& area, const Theme& theme) {
  const QRectF room = area.adjusted(kPadding, 0, -kPadding + 4, 0);
  drawing.outline(area.adjusted(1, 1, -1, -1), theme.rule);
  drawing.add(Label{fittedName(qt(step.name).simplified(), room.width()),
                    {room.left(), room.top() + 13},
                    kRightOf,
                    theme.text,
                    TextStyle::Normal});
  double y = room.top() + 28;
  for (const QString& text : {shapeText(step.shape), entriesText(step.estimate.entries)}) {
    drawing.add(Label{fitted(text, room.width()), {room.left(), y}, kRightOf, theme.muted});
    y += 14;
  }
}

void drawCost(Drawing& drawing, const QString& title, const StepCost& cost, const QRectF& room,
              double y, const QColor& colour) {
  const double right = std::min(room.right(), room.left() + 340);
  drawing.add(Label{title, {room.left(), y}, kRightOf, colour});
  drawing.add(Label{fitted(entriesText(cost.entries), right - room.left() - 180),
                    {right - 120, y},
                    kLeftOf,
                    colour});
  drawing.add(Label{fitted(bytesText(cost.bytes), 60), {right - 56, y}, kLeftOf, colour});
  drawing.add(Label{fitted(timeText(cost.seconds), 52), {right, y}, kLeftOf, colour});
}

void drawStep(Drawing& drawing, const ExpressionRun& plan, const PlanLayout::Box& box,
              const Theme& theme) {
  const PlanStep& step = plan.steps[box.step];
  const bool refused = plan.refusedStep == box.step;
  const bool reused = step.origin == Origin::Reused;
  const QColor colour = refused      ? theme.warning
                        : reused     ? theme.muted
                        : step.onGpu ? theme.series(2)
                                     : theme.accent;
  drawing.fill(box.area, reused ? theme.page : theme.panel);
  drawing.outline(box.area.adjusted(1, 1, -1, -1), refused ? theme.warning : theme.rule);
  drawing.fill({box.area.topLeft(), QSizeF(3, box.area.height())}, colour);

  const QRectF room = box.area.adjusted(kPadding + 1, 6, -kPadding + 1, 0);
  double y = room.top() + PlanLayout::kLine / 2;
  const Label device{(refused ? "Refused on the " : "") + deviceText(step),
                     {room.right(), y},
                     kLeftOf,
                     refused ? theme.warning : theme.text};
  const double end = device.bounds().left() - 10;
  const Label kernel{fitted(qt(step.kernel), end - room.left(), TextStyle::Heading),
                     {room.left(), y},
                     kRightOf,
                     colour,
                     TextStyle::Heading};
  const double after = kernel.bounds().right() + 8;
  const bool roomy = textWidth(resultText(step)) <= end - after;
  if (!device.text.isEmpty()) drawing.add(device);
  drawing.add(kernel);
  if (end - after > 30) {
    drawing.add(Label{fitted(roomy ? resultText(step) : shapeText(step.shape), end - after),
                      {after, y},
                      kRightOf,
                      theme.muted});
  }
  for (const QString& line : box.formula) {
    y += PlanLayout::kLine;
    drawing.add(Label{line, {room.left(), y}, kRightOf, theme.text, TextStyle::Normal});
  }
  y += PlanLayout::kSmallLine + 2;
  drawCost(drawing, reused ? "kept" : "estimated", step.estimate, room, y, theme.muted);
  if (step.real)
    drawCost(drawing, "real", *step.real, room, y + PlanLayout::kSmallLine, theme.text);
}

void drawArrow(Drawing& drawing, const PlanLayout::Arrow& arrow, const Theme& theme) {
  const QColor colour = arrow.lane ? theme.series(*arrow.lane) : theme.muted;
  const QPointF tip = arrow.points.last();
  const QPointF along = tip - arrow.points[arrow.points.size() - 2];
  const QPointF back = -along / along.manhattanLength();
  const QPointF side(back.y(), back.x());
  drawing.add(Line{arrow.points, colour});
  drawing.add(
      Line{{tip + 6 * back + 3.5 * side, tip + back, tip + 6 * back - 3.5 * side}, colour, 1.4});
  if (arrow.branches)
    drawing.fill({arrow.points.first() - QPointF(2.5, 2.5), QSizeF(5, 5)}, colour);
}

class PlanView : public View {
 public:
  explicit PlanView(PlanPtr plan) : View(nullptr, {}), plan_(std::move(plan)) {}

  QString hint() const override {
    return "The steps run from the top. Point at one, or use the arrow keys, to read all of it.";
  }

  Task prepare(const Frame& frame) override {
    if (isNew({frame.size.width()})) layout_ = layOutPlan(*plan_, frame.size.width());
    return {};
  }

  Figure figure(const Frame& frame) const override {
    using NoteKind = PlanLayout::Note::Kind;
    const Theme& theme = frame.theme;
    const auto inSight = [&](double top, double bottom) {
      return bottom >= frame.scroll.y() && top <= frame.scroll.y() + frame.size.height();
    };
    Figure figure;
    figure.extent = layout_.extent;
    for (PlanLayout::Box box : layout_.boxes) {
      if (plan_->refusedStep == box.step)
        figure.selectedRow = {box.area.top(), box.area.bottom() + 8};
      if (!inSight(box.area.top(), box.area.bottom())) continue;
      box.area.translate(-frame.scroll);
      if (box.formula.isEmpty()) {
        drawOperand(figure.drawing, plan_->steps[box.step], box.area, theme);
      } else {
        drawStep(figure.drawing, *plan_, box, theme);
      }
      figure.probes.push_back({box.area, [plan = plan_, box](QPointF) {
                                 return Hit{factsOf(*plan, box.step), box.area};
                               }});
    }
    for (PlanLayout::Arrow arrow : layout_.arrows) {
      if (!inSight(arrow.points.first().y() - 4, arrow.points.last().y() + 4)) continue;
      arrow.points.translate(-frame.scroll);
      drawArrow(figure.drawing, arrow, theme);
    }
    for (const auto& [text, at, kind] : layout_.notes) {
      if (!inSight(at.y() - PlanLayout::kLine, at.y() + PlanLayout::kLine)) continue;
      figure.drawing.add(Label{text, at - frame.scroll, kRightOf,
                               kind == NoteKind::Warning ? theme.warning
                               : kind == NoteKind::Muted ? theme.muted
                                                         : theme.text,
                               kind == NoteKind::Heading ? TextStyle::Heading : TextStyle::Normal});
    }
    return figure;
  }

  Numbers numbers(const Frame& /*frame*/) const override {
    Numbers table{{"Formula", "Kernel", "Device", "Estimated entries", "Estimated bytes",
                   "Estimated seconds", "Entries", "Bytes", "Seconds"},
                  {}};
    for (const PlanStep& step : plan_->steps) {
      Numbers::Row row{qt(step.formula),      qt(step.kernel),     deviceText(step),
                       step.estimate.entries, step.estimate.bytes, step.estimate.seconds};
      if (step.real)
        row.insert(row.end(), {step.real->entries, step.real->bytes, step.real->seconds});
      row.resize(table.headings.size(), QString());
      table.rows.push_back(std::move(row));
    }
    return table;
  }

 private:
  PlanPtr plan_;
  PlanLayout layout_;
};

}  // namespace

std::unique_ptr<View> makeViewOfPlan(PlanPtr plan) {
  return std::make_unique<PlanView>(std::move(plan));
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the signature of every tab
std::unique_ptr<View> makePlanView(SubjectPtr subject, QJsonObject /*state*/) {
  return makeViewOfPlan(subject->item.record.expression);
}

QString planSummary(const ExpressionRun& plan) {
  double seconds = 0;
  for (const PlanStep& step : plan.steps)
    seconds += step.origin == Origin::Computed ? step.estimate.seconds : 0;
  const auto count = [&](Origin origin) {
    return std::ranges::count(plan.steps, origin, &PlanStep::origin);
  };
  QString text = qt(formatCount(count(Origin::Computed), "step", "steps")) + " to compute";
  if (const auto reused = count(Origin::Reused)) text += " and " + countText(reused) + " reused";
  text += QString(", on %1. Estimated: %2 and %3 of memory.")
              .arg(qt(withReason(plan.device, plan.deviceReason)), timeText(seconds),
                   bytesText(plan.peakBytes));
  if (plan.computeSeconds > 0) text += " Real: " + timeText(plan.computeSeconds) + '.';
  return text;
}

QString shapeText(const Shape& shape) {
  return shape.empty() ? "a number" : qt(formatShape(shape));
}

QStringList listOf(const std::vector<std::string>& texts) {
  QStringList list;
  for (const std::string& text : texts) list << qt(text);
  return list;
}

}  // namespace fibra::gui
