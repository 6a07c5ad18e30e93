#pragma once

#include <array>

#include "fibra/gui/dialogs/operation_dialog.hpp"

class QCheckBox;
class QComboBox;
class QSpinBox;

namespace fibra::gui {

class RunOnField;

/// The upper part of the Multiply dialog: what is multiplied by what.
class ProductInputs : public DialogInputs {
 public:
  static bool offers(const Operation& operation);
  /// The data set times a random matrix that suits it.
  static Call usualCall(const Item& data);
  static void ask(const CallQuestion& question);

  Arguments arguments() const override;
  std::optional<std::vector<Parameter>> parameters() const override;

 private:
  struct Slot {
    QLabel* label = nullptr;
    QComboBox* list = nullptr;
    QCheckBox* transposed = nullptr;
    std::uint32_t seed = 1;
  };

  explicit ProductInputs(const Project& project);
  void addSlot(std::size_t number);
  QSpinBox* makeLength(const QString& name, const QString& accessibleName, int value);
  void restore(const Call& start);
  /// Shows the fields that apply to the operands.
  void adapt();
  void listModes();

  const Operation& operation() const;
  bool sampled() const;
  /// Null for a random operand.
  const Item* itemIn(std::size_t slot) const;
  bool alongMode() const;
  bool canTranspose(std::size_t slot) const;
  bool transposed(std::size_t slot) const;
  Shape firstShape() const;
  Call callFor(const Arguments& arguments) const;

  std::vector<Item> items_;
  QFormLayout* form_;
  QComboBox* kind_;
  std::array<Slot, 3> slots_;
  QSpinBox* rows_;
  QSpinBox* columns_;
  QComboBox* mode_;
  QSpinBox* width_;
  RunOnField* runOn_;
  LatestTask naming_{this};
};

}  // namespace fibra::gui
