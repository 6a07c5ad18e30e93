#include <algorithm>
#include <cmath>
#include <map>

#include "fibra/gui/plots/legend.hpp"
#include "fibra/gui/profile/profile_views.hpp"
#include "fibra/gui/profile/time_view.hpp"

namespace fibra::gui {
namespace {

constexpr double kHeadingHeight = 20;
constexpr double kLeastRowHeight = 18;
constexpr double kMostRowHeight = 44;
constexpr double kLeastLabelledWidth = 44;

/// One row of a lane, as far as it is in sight.
struct ShownRow {
  std::shared_ptr<const LoadedRun> run;
  QString lane;
  QRectF band;
  std::vector<Piece> pieces;
};

/// Across, at least a pixel and within the band; down, the whole band.
QRectF placeOf(const Piece& piece, const Scale& time, const QRectF& band) {
  const double left = std::clamp(time.pixel(piece.start), band.left(), band.right() - 1);
  const double right = std::clamp(time.pixel(piece.end), left + 1, band.right());
  return {left, band.top(), right - left, band.height()};
}

QColor colourOf(EventKind kind, const Theme& theme) {
  return kind == EventKind::Copy ? theme.text : theme.muted;
}

/// A process records its waiting as a copy.
bool isWaiting(const LoadedRun& run, const Span& span) {
  return run.cluster && run.index.timeline->names[span.name] == "Wait";
}

QColor inkOn(const QColor& colour) { return qGray(colour.rgb()) > 120 ? 0x10141b : 0xffffff; }

/// Kernels are thick bars in their own colours. Copies and allocations are thin ones, under their
/// names.
void drawRow(Drawing& drawing, const ShownRow& row, const Scale& time,
             const std::vector<QColor>& colourByName, const Theme& theme) {
  std::map<QRgb, Boxes> bars;
  std::vector<Label> labels;
  for (const Piece& piece : row.pieces) {
    const Span& span = *piece.span;
    const bool kernel = span.kind == EventKind::Kernel;
    QRectF bar = placeOf(piece, time, row.band).adjusted(0, 2, 0, -2);
    if (bar.width() > 4) bar.setWidth(bar.width() - 1);
    QColor colour = kernel ? colourByName[span.name] : colourOf(span.kind, theme);
    if (isWaiting(*row.run, span)) colour = theme.quiet;
    if (bar.width() >= kLeastLabelledWidth) {
      labels.push_back({fitted(qt(row.run->index.timeline->names[span.name]), bar.width() - 8),
                        {bar.left() + 4, bar.center().y() - (kernel ? 0 : 0.15 * bar.height() + 1)},
                        kRightOf,
                        kernel ? inkOn(colour) : theme.text});
    }
    if (!kernel) bar.setTop(bar.bottom() - std::round(0.3 * bar.height()));
    if (piece.sparse) colour.setAlpha(130);
    Boxes& alike = bars[colour.rgba()];
    alike.colour = colour;
    alike.rectangles.push_back(bar);
  }
  for (auto& [colour, alike] : bars) drawing.add(std::move(alike));
  for (Label& label : labels) drawing.add(std::move(label));
}

Facts factsOf(const Piece& piece, const ShownRow& row) {
  const Span& span = *piece.span;
  const QString name = qt(row.run->index.timeline->names[span.name]);
  if (piece.events > 1) {
    return {{"Events", countText(piece.events)},
            {"Such as", name},
            {"Lane", row.lane},
            {"Start", timeText(piece.start, 6)},
            {"Busy", timeText(piece.busySeconds) + " of " + timeText(piece.end - piece.start)}};
  }
  const char* kind = span.kind == EventKind::Kernel ? "Kernel"
                     : row.run->cluster             ? "Step"
                     : span.kind == EventKind::Copy ? "Copy"
                                                    : "Allocation";
  Facts facts{{kind, name},
              {"Lane", row.lane},
              {"Start", timeText(span.start, 6)},
              {"Time", timeText(span.seconds)}};
  if (span.bytes > 0) facts.emplace_back("Bytes", qt(formatBytes(span.bytes)));
  if (span.kind != EventKind::Allocation)
    addRates(facts, ratesOf({{}, 1, span.seconds, span.bytes, span.flops}, {}));
  return facts;
}

/// A pause has a read-out too, so that the arrow keys cross it in one step.
Probe probeOf(ShownRow shown, const Scale& time, const QRectF& area) {
  const QRectF visible = shown.band & area;
  return {visible, [row = std::move(shown), time](QPointF point) {
            const auto place = [&](const Piece& piece) { return placeOf(piece, time, row.band); };
            const auto next = std::ranges::partition_point(
                row.pieces, [&](const Piece& piece) { return place(piece).right() < point.x(); });
            const bool last = next == row.pieces.end();
            if (!last && place(*next).left() <= point.x())
              return Hit{factsOf(*next, row), place(*next)};
            QRectF pause = row.band;
            if (next != row.pieces.begin()) pause.setLeft(place(*std::prev(next)).right());
            if (!last) pause.setRight(place(*next).left());
            return Hit{
                {{"Lane", row.lane},
                 {"At", timeText(time.value(point.x()), 6)},
                 {"No event for", timeText(time.value(pause.right()) - time.value(pause.left()))}},
                pause};
          }};
}

class TimelineView : public TimeView {
 public:
  using TimeView::TimeView;

  Figure figure(const Frame& frame) const override {
    double rows = 0;
    double headings = 0;
    for (const auto& run : runs()) {
      for (const LaneRows& lane : run->index.lanes) rows += static_cast<double>(lane.rows.size());
      if (!headingOf(*run).isEmpty()) headings += kHeadingHeight;
    }
    if (rows == 0) {
      const QString& problem = runs().front()->problem;
      return messageFigure(frame, problem.isEmpty() ? "This run recorded no events." : problem);
    }

    const Theme& theme = frame.theme;
    const KernelColours colours(runs(), theme);
    Drawing legend;
    const QRectF area = areaBelow(
        drawLegend(legend, {14, 4}, frame.size.width() - 28, legendOf(colours, theme), theme),
        frame);
    const double rowHeight =
        std::clamp(std::floor((area.height() - headings) / rows), kLeastRowHeight, kMostRowHeight);

    Figure figure;
    figure.extent = {0, frame.size.height() - area.height() + headings + rows * rowHeight};
    QRectF band(area.left(), area.top() - frame.scroll.y(), area.width(), rowHeight);
    for (const auto& run : runs()) addRun(figure, run, band, area, colours, frame);
    coverMargins(figure.drawing, area, frame);
    for (Mark& mark : legend.marks) figure.drawing.marks.push_back(std::move(mark));
    QRectF used = area;
    used.setBottom(std::min(area.bottom(), band.top()));
    drawTimeAxis(figure.drawing, used, time(frame), theme);
    return figure;
  }

 private:
  QString headingOf(const LoadedRun& run) const {
    QStringList parts;
    if (runs().size() > 1) parts << run.title << summaryOf(run.profile);
    if (!run.index.timeline) {
      parts << run.problem;
    } else if (const std::uint64_t dropped = run.index.timeline->droppedEvents; dropped > 0) {
      parts << QString("The last %1 events are only in the totals").arg(countText(dropped));
    }
    return parts.join(" · ");
  }

  std::vector<LegendEntry> legendOf(const KernelColours& colours, const Theme& theme) const {
    std::vector<LegendEntry> entries;
    for (const std::string& name : colours.names()) entries.push_back({qt(name), colours.of(name)});
    if (kernelNames(runs(), false).size() > entries.size())
      entries.push_back({"other kernels", theme.quiet});
    const bool shared =
        std::ranges::any_of(runs(), [](const auto& run) { return run->cluster != nullptr; });
    const char* copies = shared ? "transfers and set-up" : "copies";
    for (const EventKind kind : {EventKind::Copy, EventKind::Allocation}) {
      const auto has = [kind](const auto& run) { return run->index.kinds.contains(kind); };
      if (std::ranges::none_of(runs(), has)) continue;
      entries.push_back(
          {kind == EventKind::Copy ? copies : "allocations", colourOf(kind, theme), Swatch::Thin});
    }
    if (shared) entries.push_back({"waiting", theme.quiet, Swatch::Thin});
    return entries;
  }

  /// Starts at `band`, and moves it below the run.
  void addRun(Figure& figure, const std::shared_ptr<const LoadedRun>& run, QRectF& band,
              const QRectF& area, const KernelColours& colours, const Frame& frame) const {
    const Theme& theme = frame.theme;
    Drawing& drawing = figure.drawing;
    if (const QString heading = headingOf(*run); !heading.isEmpty()) {
      drawing.add(Label{fitted(heading, area.right() - 14, TextStyle::Normal),
                        {14, band.top() + kHeadingHeight / 2},
                        kRightOf,
                        theme.text,
                        TextStyle::Normal});
      band.translate(0, kHeadingHeight);
    }
    if (!run->index.timeline) return;

    std::vector<QColor> colourByName;
    for (const std::string& name : run->index.timeline->names)
      colourByName.push_back(colours.of(name));
    const Scale scale = time(frame);
    for (const LaneRows& lane : run->index.lanes) {
      for (const SpanRow& spans : lane.rows) {
        if (band.intersects(area)) {
          const bool first = &spans == &lane.rows.front();
          drawing.fill(band.adjusted(0, first ? 1 : 0, 0, 0), theme.panel);
          if (first) {
            drawing.add(Label{fitted(qt(lane.name), kGutter - 18),
                              {14, band.center().y()},
                              kRightOf,
                              theme.muted});
          }
          ShownRow row{run, qt(lane.name), band,
                       spans.between(scale.from, scale.to, scale.pixels()).all};
          drawRow(drawing, row, scale, colourByName, theme);
          figure.probes.push_back(probeOf(std::move(row), scale, area));
        }
        band.translate(0, band.height());
      }
    }
  }
};

}  // namespace

std::unique_ptr<View> makeTimelineView(Runs runs, QJsonObject state) {
  return std::make_unique<TimelineView>(std::move(runs), std::move(state));
}

}  // namespace fibra::gui
