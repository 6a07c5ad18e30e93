#pragma once

#include <QWidget>

#include "fibra/gui/dialogs/parameter_fields.hpp"
#include "fibra/gui/import/row_lists.hpp"
#include "fibra/operations/data/import_operation.hpp"

class QFormLayout;
class QToolButton;

namespace fibra::gui {

/// All that the user chooses about an import.
class ImportForm : public QWidget {
 public:
  /// Without modes, it follows the table's proposal until the user changes modes or values.
  ImportForm(ImportRequest start, std::function<void()> edited);

  /// Without the filters that have no value yet. Throws `UsageError`.
  ImportRequest request() const;
  /// Only the files and how they are written. Throws `UsageError`.
  ImportRequest source() const;

  void setTable(const table::Preview& preview);
  void toggleMode(int column) { modes_->toggle(column); }
  /// Sets a parameter that was asked about.
  void answer(const std::string& parameter, const QString& value);
  /// Brings an advanced parameter into sight, and the keyboard to it.
  void reveal(const std::string& parameter);

 private:
  QWidget* makeShaping();
  /// Only the fields that apply.
  void showShaping();
  bool isWide() const { return shaping_.changesTo({}).contains("columns-as"); }
  QWidget* makeValues();
  QWidget* makeTimeZone();
  void showValues();
  void chooseAggregate();
  void showTimeZone();

  ImportRequest request_;
  Columns columns_;
  bool proposing_;
  std::function<void()> edited_;
  ParameterFields fields_;
  ParameterFields shaping_;
  QFormLayout* shapingForm_ = nullptr;
  bool severalParts_ = false;
  ModeList* modes_;
  FilterList* filters_;
  QComboBox* aggregate_ = nullptr;
  QComboBox* value_ = nullptr;
  QWidget* timeZone_ = nullptr;
  QToolButton* fold_ = nullptr;
};

}  // namespace fibra::gui
