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
  if (modes.size() < 3) return modes;
  // Two modes of nearly one length, such as senders and receivers, make the floor, and the third
  // rises.
  const auto mismatch = [&](std::size_t k) {
    return std::abs(
        std::log((shape[modes[(k + 1) % 3]] + 1.0) / (shape[modes[(k + 2) % 3]] + 1.0)));
  };
  const std::size_t third = std::ranges::min({2, 1, 0}, {}, mismatch);
  if (mismatch(third) < 0.1)
    std::ranges::rotate(std::span(modes).subspan(third),
                        std::span(modes).subspan(third).begin() + 1);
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

ProjectedView::ProjectedView(SubjectPtr subject, QJsonObject state, QStringList directions)
    : View(std::move(subject), std::move(state)), directions_(std::move(directions)) {}

QJsonObject ProjectedView::colouredBy(ItemId model, QJsonObject state) {
  state["colour"] = kByComponent;
  state["model"] = static_cast<qint64>(model);
  return state;
}

QJsonObject ProjectedView::patternOf(std::size_t across, std::size_t down, const Slices& slices,
                                     QJsonObject state) const {
  state["across"] = static_cast<qint64>(across);
  state["down"] = static_cast<qint64>(down);
  state.remove("zoom");
  for (std::size_t mode = 0; mode < subject()->axes.size(); ++mode) state.remove(sliceKey(mode));
  for (const auto& [mode, index] : slices) state[sliceKey(mode)] = qint64{index} + 1;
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
  return withAttributes(control("colour", "Colour", options, logarithmic ? 1 : 0));
}

QStringList ProjectedView::shownAttributes() const {
  QStringList names;
  for (const std::size_t n : shownModes()) {
    for (const AttributePtr& each : subject()->attributes[n]) names << qt(each->name);
  }
  names.removeDuplicates();
  return names;
}

Control ProjectedView::withAttributes(Control list) const {
  const QStringList names = shownAttributes();
  if (const qsizetype at = names.indexOf(state()[list.key].toString()); at >= 0)
    list.current = list.options.size() + at;
  list.options << names;
  return list;
}

QString ProjectedView::attributeAt(const Control& list) const {
  const QStringList names = shownAttributes();
  return names.value(list.current - (list.options.size() - names.size()));
}

std::vector<Ordering::By> ProjectedView::orders() const {
  using enum Ordering::By;
  std::vector all{Natural, Busiest};
  if (canCompare(*subject(), shownModes())) all.push_back(Similar);
  if (directions_.size() == 3) all.push_back(Automatic);
  if (!subject()->relatives.models.empty()) all.push_back(Component);
  return all;
}

Control ProjectedView::orderControl() const {
  using enum Ordering::By;
  const bool named = std::ranges::any_of(
      shownModes(), [&](std::size_t n) { return subject()->axes[n].kind == ModeKind::Categories; });
  const Ordering::By usual = directions_.size() == 3 ? (tint().colours ? Component : Automatic)
                             : named && !isPermuted(*subject()) ? Busiest
                                                                : Natural;
  const std::vector<Ordering::By> all = orders();
  auto current = std::ranges::find(
      all, static_cast<Ordering::By>(
               chosen("order", static_cast<qint64>(Attribute), static_cast<qint64>(usual))));
  if (current == all.end()) current = std::ranges::find(all, usual);
  Control list{"order", "Order", {}, current - all.begin()};
  for (const Ordering::By by : all)
    list.options << std::array{"natural", "busiest", "similar", "automatic", "component"}.at(
        static_cast<std::size_t>(by));
  return withAttributes(list);
}

Ordering ProjectedView::ordering() const {
  const Control list = orderControl();
  if (const QString name = attributeAt(list); !name.isEmpty())
    return {Ordering::By::Attribute, name.toStdString()};
  Ordering found{orders()[list.current]};
  if (found.by == Ordering::By::Component)
    found.model = subject()->relatives.models[modelControl("model", {}).current];
  return found;
}

ComponentTint ProjectedView::tint() const {
  const Relatives& relatives = subject()->relatives;
  const bool colours = colourControl().current == kByComponent && !relatives.models.empty();
  const Item* model = colours                 ? &relatives.models[modelControl("model", {}).current]
                      : selection().component ? relatives.model(selection().model)
                                              : nullptr;
  if (model == nullptr) return {};
  return {*model, colours, selection().componentOf(*model)};
}

Colouring ProjectedView::colouring() const {
  const qint64 option = colourControl().current;
  Colouring by{option == 2 || option == 3, option == 1 || option == 3,
               subject()->item.dataFacts()->absentUnknown, tint()};
  if (const QString name = attributeAt(colourControl()); !name.isEmpty()) {
    for (const std::size_t n : shownModes())
      by.attributes.push_back(findAttribute(subject()->attributes[n], name.toStdString()));
  }
  return by;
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
  if ((tint().colours || ordering().model) && subject()->relatives.models.size() > 1) {
    controls.push_back(modelControl("model", "Of"));
    controls.back().namesModes = true;
  }
  if (canOrder(*subject(), shown) || !shownAttributes().isEmpty())
    controls.push_back(orderControl());
  for (std::size_t mode = 0; mode < axes.size(); ++mode) {
    if (has(shown, mode)) continue;
    controls.push_back({sliceKey(mode), axes[mode].title, {}, sliceOption(mode), &axes[mode]});
  }
  return controls;
}

void ProjectedView::choose(const QString& key, qint64 option) {
  const qsizetype direction = directions_.indexOf(key, 0, Qt::CaseInsensitive);
  if (key == "order" || key == "colour") {
    Control list = key == "order" ? orderControl() : colourControl();
    list.current = option;
    const QString name = attributeAt(list);
    setState(key,
             !name.isEmpty()
                 ? QJsonValue(name)
                 : QJsonValue(key == "order" ? static_cast<qint64>(orders().at(option)) : option));
    return;
  }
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

void ProjectedView::share(const QString& key, QJsonObject& tabs) const {
  if (key != "order" && key != "colour" && key != "model") return;
  for (const char* tab : {"Pattern", "3-D"}) {
    QJsonObject other = tabs[tab].toObject();
    other[key] = state()[key];
    tabs[tab] = other;
  }
}

QJsonArray ProjectedView::choices() const {
  QJsonArray choices = tint().key();
  for (const Control& each : controls()) choices << each.current << each.upper.value_or(0);
  return choices;
}

}  // namespace fibra::gui
