#pragma once

#include "fibra/gui/session/document.hpp"
#include "fibra/gui/session/jobs.hpp"
#include "fibra/gui/session/latest_task.hpp"
#include "fibra/operations/data/import_operation.hpp"
#include "fibra/operations/data/prepare_operation.hpp"

namespace fibra::gui {

/// Makes data sets: from tables, and from other data sets. All of it returns at once.
class DataCommands : public QObject {
  Q_OBJECT

 public:
  DataCommands(QWidget* window, Document& document, Jobs& jobs);

  void chooseAndImport();
  /// Opens the dialog for one import of all these files.
  void importTables(const QStringList& paths);
  /// Opens it with the recipe of an imported item: on its own files, or on others that it asks for.
  void importAgain(const Item& imported, bool otherFiles);
  /// Asks for the step's parameters, if it has any.
  void prepare(const Preparation& step, const Item& data);

 signals:
  void runStarted(fibra::gui::JobId job);
  void runEnded(fibra::gui::JobId job, fibra::ItemId result);

 private:
  void askToImport(const ImportRequest& start, const QString& failure = {});
  void startImport(const ImportRequest& request);
  void startPreparation(const Preparation& step, const Item& data, const Arguments& arguments);

  QWidget* window_;
  Document& document_;
  Jobs& jobs_;
  ImportRequest unfinished_;  ///< Of an import that was stopped, to start from for the same files.
  LatestTask loading_;
};

}  // namespace fibra::gui
