#pragma once

#include <QUndoStack>
#include <functional>
#include <map>
#include <optional>

#include "fibra/project/project_file.hpp"

namespace fibra::gui {

/// The open project: its items, its file, and the changes that can be undone.
class Document : public QObject {
  Q_OBJECT

 public:
  /// The project at one moment, for a job to save.
  struct Snapshot {
    Project project;
    int revision = 0;
  };

  const Project& project() const { return project_; }
  /// Empty until the project has been saved.
  const QString& path() const { return path_; }
  const std::optional<FileStamp>& stamp() const { return stamp_; }
  /// Whether the items or the expression differ from those in the file. Views do not count.
  bool modified() const { return revision_ != savedRevision_; }
  /// The item's name in the file, if it is there.
  std::optional<std::string> savedName(ItemId id) const;
  QUndoStack& history() { return history_; }

  ItemId add(Item item);
  /// A result whose data set has left the project stands on its own.
  ItemId addBeneath(const Item& data, Item result);
  void remove(ItemId id);
  /// Throws if the name is blank or taken.
  void rename(ItemId id, const std::string& name);
  /// An empty name takes the component's name away.
  void nameComponent(ItemId id, std::size_t component, const std::string& name);
  /// One step that can be undone.
  void annotate(ItemId id, const Annotations& annotations, const QString& step);
  /// Points all items to where a file has gone. It counts as a change, and is not undone.
  void followMove(const std::filesystem::path& before, const std::filesystem::path& now);
  /// A view's state and a profile are not undone, and do not count as changes.
  void setViewState(ItemId id, const std::string& json);
  void setProfile(ItemId id, const Profile& profile);

  /// The item that the window shows, or showed when the project was saved.
  ItemId selected() const;
  void setSelected(ItemId id);
  /// The text of the expression editor. It counts as a change, but only the editor undoes it.
  QString expressionText() const;
  void setExpressionText(const QString& text);

  void replace(Project project, const QString& path = {}, std::optional<FileStamp> stamp = {});
  Snapshot snapshot() const { return {project_, revision_}; }
  void markSaved(const Snapshot& snapshot, const QString& path, std::optional<FileStamp> stamp);

 signals:
  void changed();
  /// Only the expression has changed.
  void typed();
  /// Items have come back through undo or redo; this is the first of them.
  void restored(fibra::ItemId id);
  /// Another project has taken this one's place. Comes instead of `changed`.
  void replaced();

 private:
  using Step = std::function<void()>;

  /// Records a change that has just been made.
  void record(const QString& name, const Step& undo, const Step& redo);
  /// A step that removes the item, and one that brings back what was removed.
  std::pair<Step, Step> removalSteps(ItemId id);
  void noteFile(const Snapshot& snapshot, const QString& path, std::optional<FileStamp> stamp);

  Project project_;
  QString path_;
  std::optional<FileStamp> stamp_;
  std::map<ItemId, std::string> savedNames_;
  int revision_ = 0;
  int savedRevision_ = 0;
  int lastRevision_ = 0;
  QUndoStack history_;
};

}  // namespace fibra::gui
