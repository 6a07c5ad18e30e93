#include <ranges>

#include "fibra/gui/plots/attribute_colours.hpp"
#include "fibra/gui/plots/chart.hpp"
#include "fibra/gui/plots/text.hpp"
#include "fibra/gui/views/list_view.hpp"
#include "fibra/gui/views/model_views.hpp"
#include "fibra/models/tables.hpp"
#include "fibra/operations/models/beside_data.hpp"
#include "fibra/tensor/ranking.hpp"

namespace fibra::gui {
namespace {

constexpr std::size_t kMostStems = 800;
constexpr std::size_t kMostTold = 10;
constexpr double kToldLine = 18;

struct UnusualPicture {
  std::shared_ptr<const Unusual> unusual;
  TablePtr table;
  ColoursPtr colours;
  std::vector<Index> stems{};      ///< The highest slice of each bin.
  std::vector<std::size_t> top{};  ///< The highest of all.

  double score(std::size_t slice) const { return std::max(unusual->slices[slice].score(), 0.0); }
};

class UnusualView : public ListView {
 public:
  using ListView::ListView;

  std::vector<Control> controls() const override {
    std::vector<Control> controls{showControl(), sliceMode()};
    if (shown() == kPlot && colourControl().options.size() > 1) controls.push_back(colourControl());
    return controls;
  }

  QString hint() const override {
    return "Click a slice to select it. Then you can show its cells or its source rows.";
  }

  Task prepare(const Frame& /*frame*/) override {
    const std::size_t n = sliceMode().current;
    const SubjectPtr model = subject();
    if (shown() == kCells) return cellsTask(n);
    if (!isNew({static_cast<qint64>(n), colourControl().current})) return {};
    picture_.reset();
    excuse_.clear();
    return [this, model, n, by = attributeIn(colourControl(), n)](const Job& job) -> Completion {
      try {
        const auto unusual = std::make_shared<const Unusual>(
            findUnusual({model->item, model->relatives.data}, model->relatives.original, n, job));
        auto made = std::make_shared<UnusualPicture>(
            unusual,
            std::make_shared<const Table>(
                unusualTable(unusual, model->attributes[n], componentTitles(model->item, n))),
            coloursBy(by));
        const Bins bins = Bins::whole(model->item.shape[n], kMostStems);
        for (std::size_t bin = 0; bin < bins.count(); ++bin)
          made->stems.push_back(
              std::ranges::max(std::views::iota(bins.beginOf(bin), bins.endOf(bin)), {},
                               [&](Index i) { return made->score(i); }));
        made->top = highestOf(
            unusual->slices.size(), kMostTold,
            [&](std::size_t i) { return made->score(i) > unusual->limit ? made->score(i) : NAN; },
            job);
        return [this, made] { picture_ = made; };
      } catch (const Error& error) {
        return [this, text = qt(error.what())] { excuse_ = text; };
      }
    };
  }

  Figure figure(const Frame& frame) const override {
    if (!excuse_.isEmpty()) return messageFigure(frame, excuse_);
    Figure figure;
    if (!picture_ || shown() != kPlot) return figure;
    const Theme& theme = frame.theme;
    double top = 12;
    for (const QString& line : frame.notes
                                   ? wrapped(qt(picture_->table->caption), frame.size.width() - 28)
                                   : QStringList()) {
      figure.drawing.add(Label{line, {14, top}, kRightOf, theme.muted, TextStyle::Normal});
      top += kToldLine;
    }
    if (picture_->colours)
      top += drawLegend(figure.drawing, {14, top - 8}, frame.size.width() - 28,
                        picture_->colours->legend(theme), theme);
    const std::size_t told =
        frame.notes ? std::min(picture_->top.size(),
                               static_cast<std::size_t>(0.4 * frame.size.height() / kToldLine))
                    : 0;
    const QRectF area(
        58, top + 2, std::max(frame.size.width() - 78, 20.0),
        std::max(frame.size.height() - top - kBottomAxisHeight - 10 - kToldLine * told, 20.0));
    addStems(figure, area, theme);
    for (std::size_t k = 0; k < told; ++k)
      addReason(figure,
                {14, area.bottom() + kBottomAxisHeight + 4 + kToldLine * k, frame.size.width() - 28,
                 kToldLine},
                static_cast<Index>(picture_->top[k]), theme);
    return figure;
  }

  std::optional<Listing> listing() const override {
    if (shown() == kPlot || (shown() == kList && !excuse_.isEmpty())) return std::nullopt;
    std::optional<Listing> rows = ListView::listing();
    if (rows && shown() == kList) rows->table = picture_ ? picture_->table : nullptr;
    if (rows && shown() == kCells) rows->marked = {};
    return rows;
  }

  Numbers numbers(const Frame& /*frame*/) const override {
    Numbers table{{"label", "score", "limit"}, {}};
    for (const Index i : picture_ ? picture_->stems : std::vector<Index>())
      table.rows.push_back({axis().plainLabel(i), picture_->score(i), picture_->unusual->limit});
    return table;
  }

 private:
  /// As the state numbers them.
  enum Shown { kPlot, kList, kCells };

  Control showControl() const {
    QStringList options{"a plot", "a list"};
    if (subject()->relatives.data) options << "the selected slice’s cells";
    return control("show", "Show", options);
  }
  qint64 shown() const { return showControl().current; }

  Control sliceMode() const {
    const auto& axes = subject()->axes;
    const auto times = std::ranges::find_if(axes, [](const ModeAxis& each) {
      return each.kind == ModeKind::Dates ||
             (each.kind == ModeKind::Periods && each.mode.length > 24);
    });
    return modeControl("mode", "Mode", times != axes.end() ? times - axes.begin() : 0);
  }
  Control colourControl() const {
    return attributeControl("Colour", sliceMode().current, "by the limit");
  }
  const ModeAxis& axis() const { return subject()->axes[picture_->unusual->measures.mode]; }

  Task cellsTask(std::size_t n) {
    const std::optional slice = selection().indexIn(n);
    excuse_.clear();
    return listTask({"cells", static_cast<qint64>(n), slice ? qint64{*slice} : -1},
                    [model = subject(), n, slice](const Job& job) {
                      if (!slice) throw Error("Select a slice in the plot or in the list.");
                      const Item& data = model->relatives.data.value();
                      const TensorPtr tensor = data.tensor(job);
                      Table all = residualTable(tensor, fittedModel(model->item, data));
                      all.caption = "The entries of " + tensor->modes()[n].label(*slice) +
                                    ", by how far the model misses them.";
                      std::vector<std::size_t> entries;
                      for (std::size_t e = 0; e < all.rows; ++e) {
                        if (tensor->indices(n)[e] == *slice) entries.push_back(e);
                      }
                      return selectRows(all, std::move(entries));
                    });
  }

  /// For a probe, which may outlive the view.
  std::function<Hit(Index, const QRectF&)> hitMaker() const {
    return [picture = picture_, along = axis()](Index i, const QRectF& mark) {
      return Hit{{{along.title, along.label(i)},
                  {"Score", numberText(picture->score(i), 3)},
                  {"Why", qt(std::get<std::string>(picture->table->columns[2].at(i)))}},
                 mark,
                 {.place = {{picture->unusual->measures.mode, i}}}};
    };
  }

  void addStems(Figure& figure, const QRectF& area, const Theme& theme) const {
    const double limit = picture_->unusual->limit;
    const double highest =
        std::max(picture_->top.empty() ? 0 : picture_->score(picture_->top[0]), limit);
    const Chart chart = Chart::rising(area, 0, axis().mode.length, 0, 1.08 * highest);
    Drawing& drawing = figure.drawing;
    const Ticks ticks = valueTicks(chart.y, 32);
    drawGridLines(drawing, area, ticks, theme);
    drawLeftAxis(drawing, area, ticks, "unusualness", 52, theme);
    drawBottomAxis(drawing, area, axis().ticks(chart.x, true), axis().caption(), theme, 18);
    const double width = std::clamp(0.8 * area.width() / picture_->stems.size(), 1.0, 24.0);
    const auto columnAt = [chart, width](Index i) {
      return QRectF(chart.x.pixel(i + 0.5) - width / 2, chart.area.top(), width,
                    chart.area.height());
    };
    if (const auto i = selection().indexIn(picture_->unusual->measures.mode))
      drawSelectedBand(drawing, columnAt(*i).adjusted(-2, 0, 2, 0), theme);
    for (const Index i : picture_->stems) {
      QRectF stem = columnAt(i);
      stem.setTop(chart.y.pixel(picture_->score(i)));
      drawing.fill(stem, picture_->colours            ? picture_->colours->of(i, theme)
                         : picture_->score(i) > limit ? theme.series(1)
                                                      : theme.quiet);
    }
    drawing.fill({area.left(), chart.y.pixel(limit) - 0.5, area.width(), 1}, theme.text);
    const Label name{"limit", {area.left() + 4, chart.y.pixel(limit) - 8}, kRightOf, theme.text};
    drawing.add(name);
    std::vector<QRectF> taken{name.bounds()};
    for (const std::size_t i : picture_->top)
      taken.push_back(chart.between(i + 0.4, i + 0.6, 0, picture_->score(i)));
    for (const std::size_t i : picture_->top) {
      const QPointF tip(chart.x.pixel(i + 0.5), chart.y.pixel(picture_->score(i)) - 8);
      for (const auto& [side, shift] :
           {std::pair(Qt::Alignment(Qt::AlignCenter), 0), {kLeftOf, -5}, {kRightOf, 5}}) {
        const Label label{fitted(axis().label(static_cast<Index>(i)), 120), tip + QPointF(shift, 0),
                          side, theme.text};
        const QRectF bounds = label.bounds();
        if (bounds.left() < area.left() || bounds.right() > area.right() + 16 ||
            std::ranges::any_of(taken,
                                [&](const QRectF& other) { return other.intersects(bounds); }))
          continue;
        taken.push_back(bounds);
        drawing.add(label);
        break;
      }
    }
    figure.probes.push_back({area, [=, picture = picture_, hitAt = hitMaker()](QPointF pointer) {
                               const auto distance = [&](Index i) {
                                 return std::hypot(
                                     4 * (chart.x.pixel(i + 0.5) - pointer.x()),
                                     std::max(chart.y.pixel(picture->score(i)) - pointer.y(), 0.0));
                               };
                               const Index nearest = std::ranges::min(picture->stems, {}, distance);
                               return hitAt(nearest, columnAt(nearest));
                             }});
  }

  void addReason(Figure& figure, const QRectF& line, Index slice, const Theme& theme) const {
    const Hit hit = hitMaker()(slice, line);
    const double gutter =
        std::clamp(axis().kind == ModeKind::Dates ? textWidth("28 May 2000") : axis().labelWidth(),
                   30.0, 130.0) +
        12;
    if (selection().meets(hit.pick.place))
      drawSelectedBand(figure.drawing, line.adjusted(-3, 1, 3, -1), theme);
    figure.drawing.add(Label{fitted(axis().label(slice), gutter - 6),
                             {line.left(), line.center().y()},
                             kRightOf,
                             theme.text});
    figure.drawing.add(Label{fitted(hit.facts.back().second, line.width() - gutter),
                             {line.left() + gutter, line.center().y()},
                             kRightOf,
                             theme.muted});
    figure.probes.push_back({line, [shown = std::optional(hit)](QPointF) { return shown; }});
  }

  QString excuse_;
  std::shared_ptr<const UnusualPicture> picture_;
};

}  // namespace

std::unique_ptr<View> makeUnusualView(SubjectPtr subject, QJsonObject state) {
  return std::make_unique<UnusualView>(std::move(subject), std::move(state));
}

}  // namespace fibra::gui
