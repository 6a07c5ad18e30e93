#include <algorithm>
#include <cmath>
#include <numeric>

#include "fibra/gui/plots/chart.hpp"
#include "fibra/gui/plots/colour_scale.hpp"
#include "fibra/gui/views/component_rows.hpp"
#include "fibra/gui/views/list_view.hpp"
#include "fibra/gui/views/model_views.hpp"
#include "fibra/tensor/ranking.hpp"

namespace fibra::gui {
namespace {

std::span<const double> coreOf(const Subject& model) { return model.model->partValues().front(); }

constexpr std::size_t kMostSlabs = 120;
constexpr QSizeF kLeastSlab(170, 170);

std::vector<Index> positionOf(const Shape& ranks, std::size_t entry) {
  std::vector<Index> position(ranks.size());
  for (std::size_t n = ranks.size(); n-- > 0; entry /= ranks[n])
    position[n] = static_cast<Index>(entry % ranks[n]);
  return position;
}

double squareOf(std::span<const double> values) {
  return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

/// A component of one mode, by its number and its strongest label: "2 · EWR".
QString componentText(const Subject& model, const Summaries& summaries, std::size_t mode, Index r) {
  const Index peak = (*summaries)[mode].columns[r].overall.strongest().index;
  return countText(r + 1) + " · " + model.axes[mode].label(peak);
}

Table coreTable(const SubjectPtr& model, const Job& job) {
  const std::span core = coreOf(*model);
  const Summaries summaries = summarize(*model, {}, job);
  Table table{core.size(),
              {},
              "How strongly the modes’ components act together. Each is given by its number and "
              "its strongest label."};
  for (std::size_t n = 0; n < model->axes.size(); ++n) {
    const auto component = [model, n](std::size_t entry) {
      return positionOf(model->item.modelFacts()->ranks, entry)[n];
    };
    const std::string title = model->axes[n].title.toStdString();
    table.add({title, title, Column::Type::Label,
               [=](std::size_t entry) {
                 return componentText(*model, summaries, n, component(entry)).toStdString();
               },
               component});
  }
  table.add({"value", "Value", Column::Type::Real,
             [core](std::size_t entry) { return core[entry]; },
             [core](std::size_t entry) { return std::abs(core[entry]); }});
  table.order = {table.columns.size() - 1};
  table.add({"share", "Share of the core", Column::Type::Share,
             [core, whole = squareOf(core)](std::size_t entry) {
               return whole > 0 ? core[entry] * core[entry] / whole : 0;
             }});
  return table;
}

/// The core as matrices along two modes, one for each choice of the others' components.
struct Slabs {
  struct Slab {
    std::size_t first;  ///< Its first entry of the core.
    QImage image;
  };

  std::size_t across = 0;
  std::size_t down = 0;
  std::size_t acrossStep = 0;
  std::size_t downStep = 0;
  std::size_t count = 0;  ///< Of all slabs, of which the heaviest are drawn.
  double whole = 0;
  ColourScale scale{};
  Summaries summaries{};
  std::vector<Slab> drawn{};
};

Slabs slabsOf(const Subject& model, std::size_t across, std::size_t down, const Theme& theme,
              const Job& job) {
  const std::span core = coreOf(model);
  const Shape& ranks = model.item.modelFacts()->ranks;
  const auto stepOf = [&](std::size_t n) { return cellsOf({ranks.begin() + n + 1, ranks.end()}); };
  const Index rows = across == down ? 1 : ranks[down];
  Slabs slabs{across,
              down,
              stepOf(across),
              across == down ? 0 : stepOf(down),
              core.size() / ranks[across] / rows,
              squareOf(core),
              ColourScale(core, false, theme),
              summarize(model, {}, job)};
  const auto forEachCell = [&](std::size_t first, const auto& visit) {
    for (Index y = 0; y < rows; ++y) {
      for (Index x = 0; x < ranks[across]; ++x)
        visit(x, y, core[first + x * slabs.acrossStep + y * slabs.downStep]);
    }
  };
  const auto weight = [&](std::size_t entry) -> double {
    if (entry / slabs.acrossStep % ranks[across] + entry / stepOf(down) % ranks[down] > 0)
      return NAN;
    double sum = 0;
    forEachCell(entry, [&](Index, Index, double value) { sum += value * value; });
    return sum;
  };
  std::vector<std::size_t> firsts = highestOf(core.size(), kMostSlabs, weight, job);
  std::ranges::sort(firsts);
  for (const std::size_t first : firsts) {
    QImage image = newImage(ranks[across], rows);
    forEachCell(first, [&](Index x, Index y, double value) {
      image.setPixel(static_cast<int>(x), static_cast<int>(y), slabs.scale.colour(value));
    });
    slabs.drawn.push_back({first, image});
  }
  return slabs;
}

void addSlab(Figure& figure, const QRectF& tile, const SubjectPtr& model,
             const std::shared_ptr<const Slabs>& slabs, const Slabs::Slab& slab,
             const Theme& theme) {
  const Bins columns{0, static_cast<Index>(slab.image.width())};
  const Bins rows{0, static_cast<Index>(slab.image.height())};
  QRectF area = tile.adjusted(50, 28, -10, -kBottomAxisHeight - 2);
  area.setHeight(std::min(area.height(), 1.5 * area.width()));
  const Chart chart{area,
                    {0, 1.0 * columns.end, area.left(), area.right()},
                    {0, 1.0 * rows.end, area.top(), area.bottom()}};
  QStringList others;
  const std::vector<Index> position = positionOf(model->item.modelFacts()->ranks, slab.first);
  for (std::size_t n = 0; n < position.size(); ++n) {
    if (n != slabs->across && n != slabs->down)
      others << fitted(model->axes[n].title, 48) + ": " + countText(position[n] + 1);
  }
  Drawing& drawing = figure.drawing;
  drawing.add(Label{fitted(others.join(", "), tile.width() - 12),
                    {tile.right() - 10, tile.top() + 16},
                    kLeftOf,
                    theme.text});
  drawing.add(Raster{slab.image, area, area});
  drawLeftAxis(drawing, area, ModeAxis{{rows.end}, {}}.ticks(chart.y, false),
               slabs->downStep > 0 ? model->axes[slabs->down].title : "", 46, theme);
  drawBottomAxis(drawing, area, ModeAxis{{columns.end}, {}}.ticks(chart.x, true),
                 model->axes[slabs->across].title, theme, 8);

  const auto read = [=, first = slab.first](QPointF point) -> std::optional<Hit> {
    const auto x = binAt(chart.x, columns, point.x());
    const auto y = binAt(chart.y, rows, point.y());
    if (!x || !y) return std::nullopt;
    const std::size_t entry = first + *x * slabs->acrossStep + *y * slabs->downStep;
    Hit hit{{}, chart.between(*x, *x + 1.0, *y, *y + 1.0)};
    for (const Index r : positionOf(model->item.modelFacts()->ranks, entry)) {
      const std::size_t n = hit.facts.size();
      hit.facts.emplace_back(model->axes[n].title, componentText(*model, slabs->summaries, n, r));
    }
    const double value = coreOf(*model)[entry];
    hit.facts.emplace_back("Value", numberText(value, 4));
    hit.facts.emplace_back("Share of the core", percentText(value * value / slabs->whole, 2));
    return hit;
  };
  figure.probes.push_back({area, read});
}

class CoreView : public ListView {
 public:
  using ListView::ListView;

  std::vector<Control> controls() const override {
    std::vector<Control> controls{control("show", "Show", {"heat maps", "largest entries"})};
    if (!listed() && subject()->axes.size() > 1)
      controls.insert(controls.end(), {across(), down()});
    return controls;
  }

  Task prepare(const Frame& frame) override {
    const SubjectPtr model = subject();
    if (listed())
      return listTask({true}, [model](const Job& job) { return coreTable(model, job); });
    const qint64 x = across().current;
    const qint64 y = down().current;
    if (!isNew({x, y, frame.theme.dark})) return {};
    return [this, model, x, y, theme = frame.theme](const Job& job) -> Completion {
      return [this, slabs = std::make_shared<const Slabs>(slabsOf(*model, x, y, theme, job))] {
        slabs_ = slabs;
      };
    };
  }

  Figure figure(const Frame& frame) const override {
    if (listed() || !slabs_ || slabs_->drawn.empty()) return {};
    const QRectF legend(frame.size.width() - ColourScale::kLegendWidth, 0,
                        ColourScale::kLegendWidth, frame.size.height());
    const auto tiles =
        tilesIn({4, 22, legend.left() - 4, legend.height() - 22}, slabs_->drawn.size(), kLeastSlab);
    Figure figure;
    figure.extent = {0, tiles.back().bottom()};
    QString caption = "How strongly the modes’ components act together";
    if (tiles.size() < slabs_->count)
      caption += QString(": the %1 heaviest of %2 slices")
                     .arg(countText(tiles.size()), countText(slabs_->count));
    figure.drawing.add(Label{fitted(caption, legend.left() - 14, TextStyle::Normal),
                             {14, 14 - frame.scroll.y()},
                             kRightOf,
                             frame.theme.muted,
                             TextStyle::Normal});
    for (std::size_t k = 0; k < tiles.size(); ++k) {
      const QRectF tile = tiles[k].translated(-frame.scroll);
      if (tile.intersects({{}, frame.size}))
        addSlab(figure, tile, subject(), slabs_, slabs_->drawn[k], frame.theme);
    }
    slabs_->scale.drawLegend(figure.drawing, legend, "core value", false, frame.theme);
    return figure;
  }

  std::optional<Listing> listing() const override {
    return listed() ? ListView::listing() : std::nullopt;
  }

  Numbers numbers(const Frame& /*frame*/) const override {
    Numbers table;
    for (const ModeAxis& axis : subject()->axes) table.headings << axis.title;
    table.headings << "value";
    for (const double value : coreOf(*subject())) {
      Numbers::Row row;
      for (const Index r : positionOf(subject()->item.modelFacts()->ranks, table.rows.size()))
        row.emplace_back(r + 1.0);
      row.emplace_back(value);
      table.rows.push_back(std::move(row));
    }
    return table;
  }

 private:
  bool listed() const { return chosen("show", 2) == 1; }
  Control across() const {
    return modeControl("across", "Across", subject()->axes.size() > 1 ? 1 : 0);
  }
  /// The mode that runs down, which gives way to the one that runs across.
  Control down() const {
    Control mode = modeControl("down", "Down", 0);
    if (mode.current == across().current) mode.current = (mode.current + 1) % mode.options.size();
    return mode;
  }

  std::shared_ptr<const Slabs> slabs_;
};

}  // namespace

std::unique_ptr<View> makeCoreView(SubjectPtr subject, QJsonObject state) {
  return std::make_unique<CoreView>(std::move(subject), std::move(state));
}

}  // namespace fibra::gui
