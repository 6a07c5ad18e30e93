#include "fibra/gui/views/view.hpp"

#include <utility>

namespace fibra::gui {

qint64 View::chosen(const QString& key, qint64 options, qint64 otherwise) const {
  const qint64 option = state_[key].toInteger(-1);
  return option >= 0 && option < options ? option : otherwise;
}

Control View::control(const QString& key, const QString& label, const QStringList& options,
                      qint64 otherwise) const {
  return {key, label, options, chosen(key, options.size(), otherwise)};
}

Control View::modeControl(const QString& key, const QString& label, qint64 otherwise) const {
  QStringList titles;
  for (const ModeAxis& axis : subject_->axes) titles << axis.title;
  return control(key, label, titles, otherwise);
}

void View::choose(const QString& key, qint64 option) {
  state_[key] = option;
  if (key != "attribute") return;
  const std::vector<Control> all = controls();
  if (const auto list = std::ranges::find(all, key, &Control::key); list != all.end())
    state_[key] = list->options.value(option);
}

Control View::attributeControl(const QString& label, std::optional<std::size_t> mode,
                               const QString& none) const {
  Control list{.key = "attribute",
               .label = label,
               .options = QStringList(none.isEmpty() ? 0 : 1, none),
               .namesModes = true};
  for (std::size_t n = 0; n < subject_->attributes.size(); ++n) {
    for (const AttributePtr& each : subject_->attributes[n]) {
      if (mode.value_or(n) == n && !list.options.contains(qt(each->name)))
        list.options << qt(each->name);
    }
  }
  list.current = std::max<qint64>(list.options.indexOf(state_[list.key].toString()), 0);
  return list;
}

AttributePtr View::attributeIn(const Control& control, std::size_t mode) const {
  return findAttribute(subject_->attributes[mode],
                       control.options.value(control.current).toStdString());
}

Control View::modelControl(const QString& key, const QString& label) const {
  const auto wanted =
      static_cast<ItemId>(state_[key].toInteger(static_cast<qint64>(selection_.model)));
  Control models{key, label, {}};
  for (const Item& model : subject_->relatives.models) {
    if (model.id == wanted) models.current = models.options.size();
    models.options << qt(model.name);
  }
  return models;
}

Control View::field(const QString& key, const QString& label) const {
  return {.key = key, .label = label, .options = {}, .text = state_[key].toString()};
}

double View::zoomPart(int part, double otherwise) const {
  return state_["zoom"][part].toDouble(otherwise);
}

bool View::isNew(const QJsonArray& request) {
  return std::exchange(requested_, request) != request;
}

}  // namespace fibra::gui
