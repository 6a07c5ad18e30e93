#include "fibra/gui/views/view.hpp"

#include <utility>

namespace fibra::gui {

SubjectPtr Subject::load(const Item& item) {
  auto subject = std::make_shared<Subject>();
  subject->item = item;
  if (item.dataFacts() != nullptr) {
    subject->tensor = item.tensor();
    // Implied indices are written out on first use, which must not fall to the GUI thread.
    for (std::size_t n = 0; n < item.shape.size(); ++n) subject->tensor->indices(n);
  } else {
    subject->model = item.model();
  }
  subject->axes = axesOf(subject->tensor ? subject->tensor->modes() : subject->model->modes);
  return subject;
}

qint64 View::chosen(const QString& key, qint64 options, qint64 otherwise) const {
  const qint64 option = state_[key].toInteger(-1);
  return option >= 0 && option < options ? option : otherwise;
}

Control View::control(const QString& key, const QString& label, const QStringList& options,
                      qint64 otherwise) const {
  return {key, label, options, chosen(key, options.size(), otherwise)};
}

double View::zoomPart(int part, double otherwise) const {
  return state_["zoom"][part].toDouble(otherwise);
}

bool View::isNew(const QJsonArray& request) {
  return std::exchange(requested_, request) != request;
}

}  // namespace fibra::gui
