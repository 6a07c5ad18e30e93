#include "fibra/gui/session/document.hpp"

#include <QJsonDocument>
#include <QJsonObject>
#include <utility>

#include "fibra/project/source_paths.hpp"

namespace fibra::gui {
namespace {

/// A change that has been made by the time it is pushed.
class Change : public QUndoCommand {
 public:
  Change(const QString& name, std::function<void()> undoStep, std::function<void()> redoStep)
      : QUndoCommand(name), undo_(std::move(undoStep)), redo_(std::move(redoStep)) {}

  void undo() override { undo_(); }
  void redo() override {
    if (std::exchange(pushed_, true)) redo_();
  }

 private:
  std::function<void()> undo_;
  std::function<void()> redo_;
  bool pushed_ = false;
};

QJsonObject viewStateOf(const Project& project) {
  return QJsonDocument::fromJson(QByteArray::fromStdString(project.viewState)).object();
}

/// An undefined value takes the key away.
void setInViewState(Project& project, const QString& key, const QJsonValue& value) {
  QJsonObject state = viewStateOf(project);
  state.insert(key, value);
  project.viewState = QJsonDocument(state).toJson(QJsonDocument::Compact).toStdString();
}

}  // namespace

std::optional<std::string> Document::savedName(ItemId id) const {
  const auto found = savedNames_.find(id);
  if (found == savedNames_.end()) return std::nullopt;
  return found->second;
}

void Document::record(const QString& name, const Step& undo, const Step& redo) {
  const auto leadingTo = [this](int revision, const Step& step) {
    return [this, revision, step] {
      revision_ = revision;
      step();
      emit changed();
    };
  };
  const int before = std::exchange(revision_, ++lastRevision_);
  history_.push(new Change(name, leadingTo(before, undo), leadingTo(revision_, redo)));
  emit changed();
}

std::pair<Document::Step, Document::Step> Document::removalSteps(ItemId id) {
  const auto removed = std::make_shared<std::vector<Item>>();
  return {[this, id, removed] { *removed = project_.remove(id); },
          [this, id, removed] {
            for (Item& item : std::exchange(*removed, {})) project_.restore(std::move(item));
            emit restored(id);
          }};
}

ItemId Document::add(Item item) {
  const ItemId id = project_.add(std::move(item));
  const auto [take, bringBack] = removalSteps(id);
  record("Add", take, bringBack);
  return id;
}

ItemId Document::addBeneath(const Item& data, Item result) {
  const Item* parent = project_.find(data.id);
  result.parent = parent != nullptr && parent->content == data.content ? data.id : kNoItem;
  return add(std::move(result));
}

void Document::remove(ItemId id) {
  const auto [take, bringBack] = removalSteps(id);
  take();
  record("Remove", bringBack, take);
}

void Document::rename(ItemId id, const std::string& name) {
  const std::string before = project_.find(id)->name;
  if (name == before) return;
  project_.rename(id, name);
  record(
      "Rename", [this, id, before] { project_.rename(id, before); },
      [this, id, name] { project_.rename(id, name); });
}

void Document::nameComponent(ItemId id, std::size_t component, const std::string& name) {
  const std::vector<std::string>& names = project_.find(id)->annotations.componentNames;
  const std::string before = component < names.size() ? names[component] : "";
  if (name == before) return;
  const auto naming = [this, id, component](const std::string& text) -> Step {
    return [this, id, component, text] { project_.nameComponent(id, component, text); };
  };
  naming(name)();
  record("Name Component", naming(before), naming(name));
}

void Document::annotate(ItemId id, const Annotations& annotations, const QString& step) {
  const Annotations before = project_.find(id)->annotations;
  if (annotations == before) return;
  const auto setting = [this, id](const Annotations& to) -> Step {
    return [this, id, to] { project_.annotate(id, to); };
  };
  setting(annotations)();
  record(step, setting(before), setting(annotations));
}

void Document::followMove(const std::filesystem::path& before, const std::filesystem::path& now) {
  project_.changeEach([&](Item& item) { fibra::followMove(item, before, now); });
  revision_ = ++lastRevision_;
  emit changed();
}

void Document::setViewState(ItemId id, const std::string& json) {
  if (project_.find(id) != nullptr) project_.setViewState(id, json);
}

void Document::setProfile(ItemId id, const Profile& profile) {
  for (Item& item : project_.remove(id)) {
    if (item.id == id) item.record.profile = profile;
    project_.restore(std::move(item));
  }
  emit changed();
}

ItemId Document::selected() const {
  const auto id = static_cast<ItemId>(viewStateOf(project_).value("selected").toInteger());
  if (project_.find(id) != nullptr) return id;
  return project_.items().empty() ? kNoItem : project_.items().front().id;
}

void Document::setSelected(ItemId id) {
  setInViewState(project_, "selected", static_cast<qint64>(id));
}

QString Document::expressionText() const {
  return viewStateOf(project_).value("expression").toString();
}

void Document::setExpressionText(const QString& text) {
  if (text == expressionText()) return;
  setInViewState(project_, "expression",
                 text.isEmpty() ? QJsonValue(QJsonValue::Undefined) : QJsonValue(text));
  revision_ = ++lastRevision_;
  emit typed();
}

void Document::replace(Project project, const QString& path, std::optional<FileStamp> stamp) {
  history_.clear();
  project_ = std::move(project);
  revision_ = ++lastRevision_;
  noteFile(snapshot(), path, stamp);
  emit replaced();
}

void Document::markSaved(const Snapshot& snapshot, const QString& path,
                         std::optional<FileStamp> stamp) {
  noteFile(snapshot, path, stamp);
  emit changed();
}

void Document::noteFile(const Snapshot& snapshot, const QString& path,
                        std::optional<FileStamp> stamp) {
  path_ = path;
  stamp_ = stamp;
  savedRevision_ = snapshot.revision;
  savedNames_.clear();
  for (const Item& item : snapshot.project.items()) savedNames_[item.id] = item.name;
}

}  // namespace fibra::gui
