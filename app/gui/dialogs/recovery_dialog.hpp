#pragma once

#include <QDialog>
#include <functional>

#include "fibra/gui/session/autosave_folder.hpp"

class QListWidget;

namespace fibra::gui {

/// "flights.fibra", or "Untitled project"
QString titleOf(const AutosaveNote& note);

/// Lists the autosaves that were left behind, and holds them while it is open.
class RecoveryDialog : public QDialog {
 public:
  using Folder = std::shared_ptr<AutosaveFolder>;
  using Choice = std::function<void(const Folder&)>;

  RecoveryDialog(QWidget* parent, std::vector<Folder> folders, const Choice& recover,
                 const Choice& discard);

 private:
  /// Takes the selected one off the list.
  Folder take();

  std::vector<Folder> folders_;
  QListWidget* list_;
};

}  // namespace fibra::gui
