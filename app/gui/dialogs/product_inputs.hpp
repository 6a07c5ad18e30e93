#pragma once

#include <array>

#include "fibra/gui/dialogs/parameter_dialog.hpp"
#include "fibra/operations/products/product_operation.hpp"

class QCheckBox;
class QComboBox;
class QSpinBox;

namespace fibra::gui {

class RunOnField;

struct ProductRequest {
  ProductKind kind = ProductKind::Multiply;
  std::vector<Operand> operands;
  Arguments arguments{};

  /// A times a random matrix that suits it.
  static ProductRequest startingFrom(const Item& data);
};

/// The upper part of the Multiply dialog: what is multiplied by what.
class ProductInputs : public DialogInputs {
 public:
  /// Opens the dialog as `start` has it, and returns at once.
  static void ask(QWidget* parent, const Project& project, const ProductRequest& start,
                  std::shared_ptr<const Devices> devices,
                  const std::function<void(const ProductRequest&)>& then);

  Check checkFor(const Arguments& arguments) const override;
  Arguments arguments() const override;
  std::optional<std::vector<Parameter>> parameters() const override;

 private:
  struct Slot {
    QLabel* label = nullptr;
    QComboBox* list = nullptr;
    QCheckBox* transposed = nullptr;
    std::uint32_t seed = 1;
  };

  ProductInputs(const Project& project, std::shared_ptr<const Devices> devices);
  void addSlot(std::size_t number);
  QSpinBox* makeLength(const QString& name, const QString& accessibleName, int value);
  void restore(const ProductRequest& start);
  /// Shows the fields that apply to the operands.
  void adapt();
  void listModes();

  ProductKind kind() const;
  /// Null for a random operand.
  const Item* itemIn(std::size_t slot) const;
  bool alongMode() const;
  bool canTranspose(std::size_t slot) const;
  bool transposed(std::size_t slot) const;
  Shape firstShape() const;
  ProductRequest request(Arguments arguments) const;

  std::vector<Item> items_;
  std::shared_ptr<const Devices> devices_;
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
