#pragma once

#include "fibra/gui/dialogs/parameter_dialog.hpp"
#include "fibra/gui/session/fit_request.hpp"

class QCheckBox;
class QComboBox;
class QSpinBox;

namespace fibra::gui {

class ModeTicks;
class RunOnField;

/// The upper part of the Decompose dialog: the method, the rank and the start.
class DecomposeInputs : public DialogInputs {
 public:
  /// Opens the dialog as `request` has it, and returns at once. `modes` are those of its data.
  static void ask(QWidget* parent, const Project& project, const FitRequest& request, Modes modes,
                  std::shared_ptr<const Devices> devices,
                  const std::function<void(const FitRequest&)>& then);

  Check checkFor(const Arguments& arguments) const override;
  Arguments arguments() const override;
  std::optional<std::vector<Parameter>> parameters() const override;
  void revise(Arguments& arguments) const override;

 private:
  DecomposeInputs(const Project& project, const FitRequest& request, Modes modes,
                  std::shared_ptr<const Devices> devices);
  void addRow(const QString& label, QWidget* field);
  QComboBox* makeChoice(const char* name, const Arguments& arguments);
  void addRanks(const FitRequest& request);
  void listStarts(ItemId wanted);
  /// Shows the fields that apply to the method.
  void adapt();

  /// Why several processes cannot fit this; empty if they can.
  QString needsOneProcess() const;

  FitKind kind() const;
  /// Null for a random one.
  const Item* start() const;
  /// The method and what absent cells are.
  Arguments methodArguments() const;
  FitRequest request(Arguments arguments) const;

  Item data_;
  Modes modes_;
  std::vector<Item> models_;  ///< Of the data's order.
  CpProposal proposal_;
  std::shared_ptr<const Devices> devices_;
  QFormLayout* form_;
  QComboBox* method_ = nullptr;
  QLabel* advice_;
  QComboBox* absent_ = nullptr;
  QWidget* cpRanks_;
  QSpinBox* rank_ = nullptr;
  QWidget* range_;
  QSpinBox* lowest_ = nullptr;
  QSpinBox* highest_ = nullptr;
  QCheckBox* find_;
  QWidget* tuckerRanks_;
  std::vector<QSpinBox*> ranks_;
  QSpinBox* starts_ = nullptr;
  QComboBox* start_;
  ModeTicks* nonNegative_ = nullptr;
  ModeTicks* fixed_ = nullptr;
  RunOnField* runOn_;
};

}  // namespace fibra::gui
