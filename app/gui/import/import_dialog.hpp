#pragma once

#include <QDialog>
#include <QTimer>

#include "fibra/gui/session/latest_task.hpp"
#include "fibra/operations/data/import_operation.hpp"

class QGridLayout;
class QLabel;
class QScrollArea;
class QTableView;

namespace fibra::gui {

class ElidedLabel;
class ImportForm;
class OutlinePanel;
class PreviewModel;

/// Shows a table, and what an import would make of it, while the user chooses how.
class ImportDialog : public QDialog {
 public:
  /// Opens the dialog, and returns at once. `failure` says why the last attempt failed, if it did.
  static void ask(QWidget* parent, const ImportRequest& start, const QString& failure,
                  std::function<void(const ImportRequest&)> then);

 private:
  ImportDialog(QWidget* parent, const ImportRequest& start, QString failure);
  QWidget* makePreview();
  QWidget* makeBanner();
  QWidget* makeButtons();

  void edited();
  /// Reads the preview again if the source has changed, and then the outline.
  void refresh();
  void showPreview(const table::Preview& preview);
  void markUses();
  void outline(const ImportRequest& request, std::optional<std::uint64_t> rowLimit);
  /// Runs the task. What it throws is shown as a question or as a problem.
  void attempt(Task task);
  void showQuestion(const NeedsChoice& choice);
  void showProblem(const QString& text);
  void setNotice(const QString& text, bool canImport);

  QString failure_;  ///< Stays in sight until something is changed.
  ImportForm* form_;
  QScrollArea* settings_;
  PreviewModel* model_;
  QTableView* table_;
  ElidedLabel* format_;
  OutlinePanel* outline_;
  QWidget* banner_;
  QLabel* notice_;
  QGridLayout* answers_;
  QPushButton* go_ = nullptr;
  std::optional<ImportRequest> previewed_;
  QTimer pause_;
  LatestTask work_{this};
};

}  // namespace fibra::gui
