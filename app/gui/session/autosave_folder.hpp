#pragma once

#include <QDateTime>
#include <QDir>
#include <QLockFile>
#include <QStringList>
#include <memory>
#include <optional>

#include "fibra/project/project_file.hpp"

namespace fibra::gui {

/// What an autosave says of itself, so that it can be offered without being opened.
struct AutosaveNote {
  QString original;                  ///< The user's own file. Empty if there is none yet.
  std::optional<FileStamp> stamp{};  ///< Of that file, when it was last opened or saved.
  QStringList items{};
  QDateTime time{};
};

/// The folder in which one window keeps a copy of its unsaved project. While this lives, no other
/// Fibra takes the folder. One thread at a time may use it.
class AutosaveFolder {
 public:
  /// A new one within `root`, which is made by the first `write`.
  explicit AutosaveFolder(const QString& root);
  /// Those whose Fibra has ended, the newest first. Folders without a whole copy are cleared away.
  static std::vector<std::shared_ptr<AutosaveFolder>> takeAbandoned(const QString& root);

  QString path() const { return folder_.path(); }
  const AutosaveNote& note() const { return note_; }

  /// The last copy stays until the new one is whole. Returns the bytes written.
  std::uintmax_t write(const Project& project, const AutosaveNote& note, const Job& job = {});
  /// The project's items go on reading from this copy, so it stays until `remove`.
  Project open();
  void remove();

 private:
  AutosaveFolder(const QString& root, const QString& name);
  bool lock();
  /// Whether there is a copy to offer.
  bool readNote();
  void writeNote(const AutosaveNote& note, const QString& copy) const;
  void removeOtherFiles() const;

  QDir folder_;
  QLockFile lock_;
  AutosaveNote note_;
  QString copy_;
  QString openedCopy_;
};

}  // namespace fibra::gui
