#pragma once

#include "fibra/gui/session/autosave.hpp"

namespace fibra::gui {

class FileCommands;

/// The window's autosave, and the way back from one that a crash has left behind.
class RecoveryCommands : public QObject {
 public:
  RecoveryCommands(QWidget* window, Document& document, Jobs& jobs, FileCommands& files);

  Autosave& autosave() { return autosave_; }
  /// If there is nothing to recover, it says so only when the user has `asked`.
  void offer(bool asked);

 private:
  void recover(const Autosave::Folder& folder);
  void askAboutDamaged(const Autosave::Folder& folder, const QString& reason);

  QWidget* window_;
  Document& document_;
  Jobs& jobs_;
  FileCommands& files_;
  Autosave autosave_;
};

}  // namespace fibra::gui
