#pragma once

#include "fibra/gui/dialogs/parameter_dialog.hpp"
#include "fibra/operations/data/prepare_operation.hpp"

class QComboBox;

namespace fibra::gui {

/// Opens the dialog of a preparation of `data`, whose modes are `modes`, and returns at once.
void askForPreparation(QWidget* parent, const Preparation& step, const Item& data,
                       const Modes& modes, std::function<void(const Arguments&)> then);

/// The editor of a preparation whose parameters need more than a field each.
class PreparationInputs : public DialogInputs {
 public:
  /// Says what would come of the arguments, off the GUI thread.
  std::function<QString(const Arguments&, const Job&)> trial;

  Check checkFor(const Arguments& arguments) const override;

 protected:
  static constexpr int kWidth = 430;
  static constexpr int kLabelWidth = 130;

  PreparationInputs() { setFixedWidth(kWidth); }
  /// Each option's data is what names the mode in an argument.
  static QComboBox* modeList(const Modes& modes);
};

PreparationInputs* makeSliceInputs(const Modes& modes);

}  // namespace fibra::gui
