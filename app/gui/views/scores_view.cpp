#include "fibra/findings/neighbours.hpp"
#include "fibra/gui/plots/scatter_figure.hpp"
#include "fibra/gui/plots/text.hpp"
#include "fibra/gui/views/group_figure.hpp"
#include "fibra/gui/views/list_view.hpp"
#include "fibra/gui/views/model_views.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra::gui {
namespace {

class ScoresView : public ListView {
 public:
  using ListView::ListView;

  std::vector<Control> controls() const override {
    std::vector<Control> controls{showControl(), sliceMode()};
    if (!subject()->attributes[mode()].empty() && shown() != kNeighbours)
      controls.push_back(byControl());
    const AttributePtr by = attribute();
    if (by && by->isNumber() && shown() <= kTests)
      controls.push_back(control("numbers", "As", {"a number", "groups"}));
    if (shown() == kTable && onlyControl().options.size() > 1) controls.push_back(onlyControl());
    if (shown() == kTable && subject()->hasComponents())
      controls.push_back(control("units", "As", {"scores", "Fmax"}));
    return controls;
  }

  QString hint() const override {
    return shown() <= kTests ? "A q below 0.05 is a difference that chance hardly explains. The "
                               "Selection menu can name the components after their groups."
                             : "A score is a loading times its weight. Click a label to select it.";
  }

  Task prepare(const Frame& /*frame*/) override {
    QJsonArray request{
        shown() == kNeighbours ? qint64{selection().indexIn(mode()).value_or(kNoIndex)} : 0};
    for (const Control& each : controls()) request << each.current;
    const std::vector<std::string> titles = componentTitles(subject()->item, mode());
    for (const std::string& title : shown() == kTable ? titles : std::vector<std::string>())
      request << qt(title);
    const Scores scores(subject()->model, mode());
    if (shown() == kTable || shown() == kNeighbours)
      return listTask(request, tableMaker(scores, titles));
    if (!isNew(request)) return {};
    groups_.reset();
    map_.reset();
    excuse_.clear();
    if (shown() == kMap) return mapTask(scores);
    return [this, scores, by = attribute(),
            categories = chosen("numbers", 2) == 1](const Job& job) -> Completion {
      try {
        if (!by)
          throw Error(
              "This mode has no attributes to group by. Analyse › Add Attributes… joins a table to "
              "it, or takes them from the imported rows.");
        return [this, made = std::make_shared<const GroupPicture>(
                          scores, categories ? asCategory(*by) : *by, job)] {
          groups_ = made;
          tests_ = std::make_shared<const Table>(groupTable(made->grouping));
        };
      } catch (const Error& error) {
        return [this, text = qt(error.what())] { excuse_ = text; };
      }
    };
  }

  Figure figure(const Frame& frame) const override {
    if (!excuse_.isEmpty()) return messageFigure(frame, excuse_);
    if (shown() == kGroups && groups_) return groupFigure(groups_, *subject(), selection(), frame);
    Figure figure;
    if (shown() == kMap && map_) addScatter(figure, {{}, frame.size}, mapPlot(), frame.theme);
    return figure;
  }

  std::optional<Listing> listing() const override {
    if (shown() == kTests && excuse_.isEmpty()) return Listing{groups_ ? tests_ : nullptr};
    return shown() == kTable || shown() == kNeighbours ? ListView::listing() : std::nullopt;
  }

  Numbers numbers(const Frame& /*frame*/) const override {
    return map_ ? mapPlot().numbers() : groups_ ? groups_->table(*subject()) : Numbers();
  }

  std::vector<std::string> proposedNames() const override {
    std::vector<std::string> names;
    for (std::size_t r = 0; groups_ && subject()->hasComponents() && r < groups_->scores.columns();
         ++r)
      names.push_back(groups_->grouping->components[r].name);
    return names;
  }

 private:
  /// As the state numbers them.
  enum Shown { kGroups, kTests, kTable, kMap, kNeighbours };

  Control showControl() const {
    return control("show", "Show", {"by group", "the tests", "a table", "a map", "neighbours"},
                   subject()->attributes[mode()].empty() ? kTable : kGroups);
  }
  qint64 shown() const { return showControl().current; }

  /// It starts with a mode that was given attributes, before one that has the calendar's.
  Control sliceMode() const {
    const auto merit = [this](std::size_t n) {
      const AttributeList& list = subject()->attributes[n];
      return list.empty() ? 0 : list[0]->name == "weekday" || list[0]->name == "month" ? 1 : 2;
    };
    std::size_t best = 0;
    for (std::size_t n = 1; n < subject()->axes.size(); ++n)
      best = merit(n) > merit(best) ? n : best;
    Control modes = modeControl("mode", "Mode", static_cast<qint64>(best));
    modes.namesModes = true;
    return modes;
  }
  std::size_t mode() const { return sliceMode().current; }

  Control byControl() const {
    return attributeControl(shown() == kMap     ? "Colour"
                            : shown() == kTable ? "Filter by"
                                                : "By",
                            mode(), {});
  }
  AttributePtr attribute() const { return attributeIn(byControl(), mode()); }

  Control onlyControl() const {
    constexpr std::size_t kMostListed = 500;
    QStringList options{"all"};
    const AttributePtr by = attribute();
    for (std::size_t g = 0; by && by->levels.size() <= kMostListed && g < by->levels.size(); ++g)
      options << qt(by->levels[g]);
    return control("only", "Only", options);
  }

  std::function<Table(const Job&)> tableMaker(const Scores& scores,
                                              const std::vector<std::string>& titles) const {
    const AttributeList& attributes = subject()->attributes[mode()];
    if (shown() == kNeighbours) {
      return [=, label = selection().indexIn(mode())](const Job& job) {
        if (!label)
          throw Error("Select a label of this mode in any view, such as the table or the map.");
        return neighbourTable(scores, *label, attributes, job);
      };
    }
    return [=, peaks = subject()->hasComponents() && chosen("units", 2) == 1, by = attribute(),
            only = onlyControl().current](const Job& /*job*/) {
      Table table = scoreTable(peaks ? scores.atPeaks() : scores, attributes, titles);
      table.caption = peaks ? "Fmax is a component’s value at its strongest, in the data’s units."
                            : "A score is a loading times its component’s weight.";
      if (only == 0) return table;
      std::vector<std::size_t> rows;
      for (std::size_t i = 0; i < table.rows; ++i) {
        if (by->codes[i] == only - 1) rows.push_back(i);
      }
      return selectRows(table, std::move(rows));
    };
  }

  Task mapTask(const Scores& scores) {
    return [this, scores, by = attribute()](const Job& job) -> Completion {
      const auto places = std::make_shared<const Matrix>(mapOfLabels(scores));
      const auto placeOf = [&](Index i) { return std::pair((*places)(i, 0), (*places)(i, 1)); };
      return [this, places, colours = coloursBy(by),
              map = std::make_shared<const Scatter>(
                  makeScatter(static_cast<Index>(places->rows()), placeOf, kScatterGrid, job))] {
        places_ = places;
        colours_ = colours;
        map_ = map;
      };
    };
  }

  ScatterPlot mapPlot() const {
    ScatterPlot plot{map_, mode(),  subject()->axes[mode()], "First direction", "Second direction",
                     {},   colours_};
    if (const auto i = selection().indexIn(mode());
        i && *i < places_->rows() && !std::isnan((*places_)(*i, 0)))
      plot.selected = {*i, (*places_)(*i, 0), (*places_)(*i, 1)};
    return plot;
  }

  QString excuse_;
  std::shared_ptr<const GroupPicture> groups_;
  TablePtr tests_;
  std::shared_ptr<const Scatter> map_;
  std::shared_ptr<const Matrix> places_;
  ColoursPtr colours_;
};

}  // namespace

std::unique_ptr<View> makeScoresView(SubjectPtr subject, QJsonObject state) {
  return std::make_unique<ScoresView>(std::move(subject), std::move(state));
}

}  // namespace fibra::gui
