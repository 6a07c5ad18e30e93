#pragma once

#include "fibra/gui/dialogs/parameter_dialog.hpp"
#include "fibra/tensor/mode.hpp"

class QComboBox;

namespace fibra::gui {

/// Each key names a mode in an argument.
std::vector<Choice> modeChoices(const Modes& modes);

/// The editor of a preparation whose parameters need more than a field each.
class PreparationInputs : public DialogInputs {
 protected:
  static constexpr int kWidth = 430;
  static constexpr int kLabelWidth = 130;

  PreparationInputs() { setFixedWidth(kWidth); }
  /// Each option's data is what names the mode in an argument.
  static QComboBox* modeList(const Modes& modes);
};

DialogInputs* makeSliceInputs(const Modes& modes);
DialogInputs* makeReorderInputs(const Modes& modes);
DialogInputs* makeLabelInputs(const Modes& modes);

}  // namespace fibra::gui
