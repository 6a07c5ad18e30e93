#include "fibra/gui/views/row_split_figure.hpp"

#include <algorithm>

#include "fibra/gui/plots/legend.hpp"
#include "fibra/tensor/row_split.hpp"

namespace fibra::gui {
namespace {

struct Part {
  QString name;
  std::uint64_t count;
  QColor colour;
};

QString shareText(std::uint64_t count, std::uint64_t whole) {
  const double share = static_cast<double>(count) / static_cast<double>(whole);
  const QString percent = count > 0 && share < 0.001       ? "<0.1%"
                          : count < whole && share > 0.999 ? ">99.9%"
                                                           : percentText(share);
  return QString("%1 (%2)").arg(countText(count), percent);
}

QString lengthsIn(std::size_t lengthClass) {
  if (lengthClass < 2) return countText(lengthClass);
  const std::uint64_t least = std::uint64_t{1} << (lengthClass - 1);
  return countText(least) + "–" + countText(2 * least - 1);
}

/// One bar of parts that make up `whole`, over its legend. Returns where the legend ends.
double addShares(Figure& figure, const QRectF& bar, const QString& title, std::uint64_t whole,
                 const std::vector<Part>& parts, const Theme& theme) {
  figure.drawing.add(Label{title, {bar.left() - 8, bar.center().y()}, kLeftOf, theme.text});
  std::vector<LegendEntry> legend;
  QRectF box(bar.topLeft(), bar.bottomLeft());
  for (const Part& part : parts) {
    if (part.count == 0) continue;
    // Every part gets a sliver, however small its share.
    const double room = bar.width() - 2.0 * static_cast<double>(parts.size());
    box.moveLeft(box.right());
    box.setWidth(2 + room * static_cast<double>(part.count) / static_cast<double>(whole));
    figure.drawing.fill(box, part.colour);
    const QString amount = shareText(part.count, whole);
    legend.push_back({part.name + ' ' + amount, part.colour});
    figure.probes.push_back(
        {box, [hit = Hit{{{"Part", part.name}, {title, amount}}, box}](QPointF) { return hit; }});
  }
  const QPointF below = bar.bottomLeft() + QPointF(0, 2);
  return below.y() + drawLegend(figure.drawing, below, bar.width(), legend, theme);
}

}  // namespace

void addRowSplit(Figure& figure, const QRectF& tile, const RowLengths& lengths,
                 const Theme& theme) {
  const RowTally& all = lengths.all;
  const QString heading =
      QString("RoDe’s split: tiles of %1 entries in %2 of up to %3, and a residue")
          .arg(countText(kTileEntries), qt(formatCount(all.segments, "segment", "segments")),
               countText(kSegmentEntries));
  figure.drawing.add(Label{fitted(heading, tile.width() - 28, TextStyle::Normal),
                           tile.topLeft() + QPointF(14, 16), kRightOf, theme.text,
                           TextStyle::Normal});
  QRectF bar(tile.left() + 78, tile.top() + 30, std::max(tile.width() - 104, 20.0), 16);
  bar.moveTop(8 + addShares(figure, bar, "Entries", all.entries(),
                            {{"regular part", all.regularEntries, theme.series(2)},
                             {"residue", all.residueEntries, theme.series(4)}},
                            theme));
  addShares(figure, bar, "Rows", all.rows,
            {{"several segments", lengths.severalSegmentRows, theme.series(0)},
             {"one segment", lengths.oneSegmentRows, theme.series(2)},
             {"residue only", lengths.residueOnlyRows, theme.series(4)},
             {"empty", lengths.byLength[0].rows, theme.rule}},
            theme);
}

Facts lengthClassFacts(const RowLengths& lengths, std::size_t lengthClass) {
  const RowTally& tally = lengths.byLength[lengthClass];
  return {{"Row length", lengthsIn(lengthClass)},
          {"Rows", shareText(tally.rows, lengths.all.rows)},
          {"Entries", shareText(tally.entries(), lengths.all.entries())},
          {"In the residue", countText(tally.residueEntries)},
          {"Segments", countText(tally.segments)}};
}

}  // namespace fibra::gui
