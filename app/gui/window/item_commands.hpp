#pragma once

#include "fibra/gui/models/project_model.hpp"
#include "fibra/operations/devices.hpp"

namespace fibra::gui {

struct ProductRequest;

/// What can be done with one item of the project. All of it returns at once.
class ItemCommands : public QObject {
  Q_OBJECT

 public:
  ItemCommands(QWidget* window, Document& document, Jobs& jobs,
               std::shared_ptr<const Devices> devices);

  /// Opens the Decompose dialog, starting from `arguments`.
  void decompose(const Item& data, const Arguments& arguments = {});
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
  void noted(const QString& message);

 private:
  void startRun(const Item& data, const Arguments& arguments);
  void askForProduct(const ProductRequest& start);
  void startProduct(const ProductRequest& request);

  QWidget* window_;
  Document& document_;
  Jobs& jobs_;
  std::shared_ptr<const Devices> devices_;
};

}  // namespace fibra::gui
