#include "fibra/gui/views/projected_view.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace fibra::gui {
namespace {

/// Of the colour control, after those for sums and entries.
constexpr qint64 kByComponent = 4;

QString sliceKey(std::size_t mode) { return QString("slice %1").arg(mode + 1); }

bool has(const std::vector<std::size_t>& modes, std::size_t mode) {
  return std::ranges::find(modes, mode) != modes.end();
}

/// The longest modes, in their own order; but a matrix has its rows going down.
std::vector<std::size_t> startingModes(const Shape& shape, std::size_t count) {
  if (shape.size() == 2) return {1, 0};
  std::vector<std::size_t> modes(shape.size());
  std::iota(modes.begin(), modes.end(), std::size_t{0});
  std::ranges::stable_sort(modes,
                           [&](std::size_t a, std::size_t b) { return shape[a] > shape[b]; });
  modes.resize(std::min(count, modes.size()));
  std::ranges::sort(modes);
  return modes;
}

/// Counts, and values whose largest dwarfs their root mean square, would all look alike on a
/// linear scale.
bool suitsLogarithm(const Statistics& statistics) {
  constexpr double kDwarfs = 10;
  const double typical = statistics.norm / std::sqrt(static_cast<double>(statistics.entries));
  return statistics.counts() || statistics.largestMagnitude() / kDwarfs > typical;
}

}  // namespace

void addTally(Facts& facts, const Tally& tally, bool absentUnknown) {
  const char* absent = absentUnknown ? "unknown" : "empty";
  facts.emplace_back(tally.entries == 1 ? "Value" : "Sum",
                     tally.entries == 0 ? absent : numberText(tally.sum));
  facts.emplace_back("Entries", countText(tally.entries));
}

ProjectedView::ProjectedView(SubjectPtr subject, QJsonObject state, QStringList directions)
    : View(std::move(subject), std::move(state)), directions_(std::move(directions)) {}

QJsonObject ProjectedView::colouredBy(ItemId model, QJsonObject state) {
  state["colour"] = kByComponent;
  state["model"] = static_cast<qint64>(model);
  return state;
}

std::vector<std::size_t> ProjectedView::shownModes() const {
  const Shape& shape = subject()->item.shape;
  std::vector<std::size_t> starting = startingModes(shape, directions_.size());
  std::vector<std::size_t> modes;
  for (qsizetype k = 0; k < std::ssize(starting); ++k) {
    const std::size_t mode =
        chosen(directions_[k].toLower(), std::ssize(shape), static_cast<qint64>(starting[k]));
    if (has(modes, mode)) return starting;
    modes.push_back(mode);
  }
  return modes;
}

qint64 ProjectedView::sliceOption(std::size_t mode) const {
  return chosen(sliceKey(mode), qint64{subject()->item.shape[mode]} + 1);
}

Slices ProjectedView::slices() const {
  const auto shown = shownModes();
  Slices slices;
  for (std::size_t mode = 0; mode < subject()->axes.size(); ++mode) {
    const qint64 option = sliceOption(mode);
    if (option > 0 && !has(shown, mode)) slices.push_back({mode, static_cast<Index>(option - 1)});
  }
  return slices;
}

Control ProjectedView::colourControl() const {
  const DataFacts& facts = *subject()->item.dataFacts();
  // Measurements fill their cells, and are read on a linear scale.
  const bool measured =
      facts.absentUnknown || fillsShape(subject()->item.shape, facts.statistics.entries);
  const bool logarithmic =
      suitsLogarithm(facts.statistics) && (!measured || facts.statistics.counts());
  QStringList options{"sum", "sum, log", "entries", "entries, log"};
  if (!subject()->relatives.models.empty()) options << "component";
  return control("colour", "Colour", options, logarithmic ? 1 : 0);
}

ComponentTint ProjectedView::tint() const {
  const Relatives& relatives = subject()->relatives;
  const bool colours = colourControl().current == kByComponent;
  const Item* model = colours                 ? &relatives.models[modelControl("model", {}).current]
                      : selection().component ? relatives.model(selection().model)
                                              : nullptr;
  if (model == nullptr) return {};
  return {*model, colours, selection().componentOf(*model)};
}

Colouring ProjectedView::colouring() const {
  const qint64 option = colourControl().current;
  return {option == 2 || option == 3, option % 2 == 1, subject()->item.dataFacts()->absentUnknown,
          tint()};
}

std::vector<Control> ProjectedView::controls() const {
  const auto& axes = subject()->axes;
  QStringList titles;
  for (const ModeAxis& axis : axes) titles << axis.title;

  const auto shown = shownModes();
  std::vector<Control> controls;
  for (qsizetype k = 0; k < std::ssize(shown) && axes.size() > 1; ++k) {
    controls.push_back({directions_[k].toLower(), directions_[k], titles,
                        static_cast<qint64>(shown[k]), nullptr, true});
  }
  controls.push_back(colourControl());
  if (controls.back().current == kByComponent && subject()->relatives.models.size() > 1) {
    controls.push_back(modelControl("model", "Of"));
    controls.back().namesModes = true;
  }
  for (std::size_t mode = 0; mode < axes.size(); ++mode) {
    if (has(shown, mode)) continue;
    controls.push_back({sliceKey(mode), axes[mode].title, {}, sliceOption(mode), &axes[mode]});
  }
  return controls;
}

void ProjectedView::choose(const QString& key, qint64 option) {
  const qsizetype direction = directions_.indexOf(key, 0, Qt::CaseInsensitive);
  if (direction < 0) {
    const auto& models = subject()->relatives.models;
    View::choose(key, key == "model" ? static_cast<qint64>(models[option].id) : option);
    return;
  }
  // A mode that is shown already changes places with the one that it replaces.
  auto modes = shownModes();
  std::ranges::replace(modes, static_cast<std::size_t>(option), std::size_t{modes[direction]});
  modes[direction] = option;
  for (qsizetype k = 0; k < std::ssize(modes); ++k) {
    View::choose(directions_[k].toLower(), static_cast<qint64>(modes[k]));
  }
  resetZoom();
}

QJsonArray ProjectedView::choices() const {
  QJsonArray choices = tint().key();
  for (const Control& each : controls()) choices.append(each.current);
  return choices;
}

}  // namespace fibra::gui
