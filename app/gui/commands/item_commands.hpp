#pragma once

#include "fibra/gui/session/fit_request.hpp"
#include "fibra/gui/session/latest_task.hpp"
#include "fibra/gui/session/project_model.hpp"
#include "fibra/tensor/scan.hpp"

namespace fibra::gui {

struct ProductRequest;

/// What can be done with one item of the project. All of it returns at once.
class ItemCommands : public QObject {
  Q_OBJECT

 public:
  ItemCommands(QWidget* window, Document& document, Jobs& jobs,
               std::shared_ptr<const Devices> devices);

  /// Opens the Decompose dialog, starting from `arguments` or, without any, from a proposal.
  void decompose(const Item& data, const Arguments& arguments = {});
  void askToFit(const FitRequest& request);
  void startFit(const FitRequest& request);
  /// Asks for a data set, and opens the dialog with the modes that it shares with the model fixed.
  void applyToOtherData(const Item& model);
  /// Makes a data set without a slice or a cell of the model's data, and fits it in the same way.
  void leaveOut(const Item& model, const Item& data, const Slices& place);
  /// Adds one of a sweep's models to the project, unless it is there already.
  void openRank(const Item& sweep, std::size_t rank);
  /// Opens the Multiply dialog with the data set as its first operand.
  void multiply(const Item& data);
  /// Opens it with the operands and options of a product.
  void multiplyAgain(const Item& result);
  void exportToFile(const Item& item);
  /// Puts the fibra-cli command that makes a result again on the clipboard.
  void copyAsCommand(const Item& result);

 signals:
  void runStarted(fibra::gui::JobId job);
  void runEnded(fibra::gui::JobId job, fibra::ItemId result);
  /// This item is to be shown.
  void itemWanted(fibra::ItemId id);
  void noted(const QString& message);

 private:
  void applyTo(const Item& model, const Item& data);
  void showDialog(const FitRequest& request, const Modes& modes);
  void askForProduct(const ProductRequest& start);
  void startProduct(const ProductRequest& request);
  /// If local processes would open a port, asks, and calls `again` with the argument that allows
  /// it.
  Jobs::Work askingAboutPort(Jobs::Work work, std::function<void(const Arguments&)> again);
  void startExport(const Item& item, const QString& path, bool unknownAsZero);

  QWidget* window_;
  Document& document_;
  Jobs& jobs_;
  std::shared_ptr<const Devices> devices_;
  LatestTask loading_;
};

}  // namespace fibra::gui
