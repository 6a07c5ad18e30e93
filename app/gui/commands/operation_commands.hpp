#pragma once

#include "fibra/gui/session/latest_task.hpp"
#include "fibra/gui/session/runner.hpp"
#include "fibra/operations/data/import_operation.hpp"

namespace fibra::gui {

/// Asks what is to be run, and hands that to the runner. All of it returns at once.
class OperationCommands : public QObject {
  Q_OBJECT

 public:
  OperationCommands(QWidget* window, Document& document, Runner& runner);

  /// Opens the operation's dialog as `call` has it, unless there is nothing to choose.
  void askFor(const Call& call);
  /// Starts from the method that suits the data.
  void decompose(const Item& data, std::string_view operation);
  void multiply(const Item& data);
  /// Asks for a data set, and opens the dialog with the modes that it shares with the model fixed.
  void applyToOtherData(const Item& model);
  /// Adds one of a sweep's models to the project, unless it is there already.
  void openRank(const Item& sweep, std::size_t rank);

  /// Asks for the files, and shows the steps before they run.
  void replay(const Item& data);
  void chooseAndImport();
  /// Opens the dialog for one import of all these files.
  void importTables(const QStringList& paths);
  /// Opens it with the recipe of an imported item: on its own files, or on others that it asks for.
  void importAgain(const Item& imported);

  /// Whether a dialog or a model is yet to open.
  bool busy() const { return loading_.busy(); }

 signals:
  /// This item is to be shown.
  void itemWanted(fibra::ItemId id);

 private:
  void applyTo(const Item& model, const Item& data);
  void askToImport(const ImportRequest& start, const QString& failure = {});
  void startImport(const ImportRequest& request);

  QWidget* window_;
  Document& document_;
  Runner& runner_;
  ImportRequest unfinished_;  ///< Of an import that was stopped, to start from for the same files.
  LatestTask loading_;
};

}  // namespace fibra::gui
