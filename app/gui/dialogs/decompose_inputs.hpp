#pragma once

#include "fibra/gui/dialogs/operation_dialog.hpp"
#include "fibra/operations/cp_operation.hpp"

class QCheckBox;
class QComboBox;
class QSpinBox;

namespace fibra::gui {

class ModeTicks;
class RunOnField;

/// The upper part of the Decompose dialog: the method, the rank and the start.
class DecomposeInputs : public DialogInputs {
 public:
  static void ask(const CallQuestion& question);

  Arguments arguments() const override;
  std::optional<std::vector<Parameter>> parameters() const override;

 private:
  explicit DecomposeInputs(const CallQuestion& question);
  void addRow(const QString& label, QWidget* field);
  QComboBox* makeChoice(const char* name, const Arguments& arguments);
  void addRanks(const Call& call);
  void addStructure(const CallQuestion& question);
  /// Whether the method takes constraints.
  bool constrains() const;
  bool couples() const;
  /// Of the ticked modes, with the strengths that they were given.
  void addConstraints(Arguments& arguments) const;
  void listStarts(ItemId wanted);
  /// Shows the fields that apply to the method.
  void adapt();

  /// Why several processes cannot fit this; empty if they can.
  QString needsOneProcess() const;

  /// The method's, at one rank.
  const Operation& singleFit() const;
  const Operation& operation() const;
  bool sweeps() const { return !operation().sweepOf.empty(); }
  /// Whether each mode has a rank of its own.
  bool ranksByMode() const { return !operation().model->sharesComponents; }
  bool takes(const char* parameter) const;
  /// Null for a random start.
  const Item* start() const;
  /// The method and what absent cells are.
  Arguments methodArguments() const;
  Call callFor(const Arguments& arguments) const;

  Item data_;
  Modes modes_;
  std::vector<Item> models_;  ///< Of the data's order.
  CpProposal proposal_;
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
  QWidget* modeRanks_;
  std::vector<QSpinBox*> ranks_;
  QComboBox* start_;
  ModeTicks* nonNegative_ = nullptr;
  ModeTicks* fixed_ = nullptr;
  QCheckBox* constrain_;
  std::vector<ModeTicks*> constraints_;
  Arguments given_;
  std::vector<Item> others_;   ///< The data sets that could be coupled, of which these are…
  std::vector<Item> coupled_;  ///< …the ones that were given.
  QComboBox* couple_;
  RunOnField* runOn_;
};

}  // namespace fibra::gui
