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
  static QComboBox* modeList(const Modes& modes, const Arguments& given);
};

/// Each starts from the arguments of an earlier step, if any.
DialogInputs* makeSliceInputs(const Modes& modes, const Arguments& given);
DialogInputs* makeReorderInputs(const Modes& modes, const Arguments& given);
DialogInputs* makeLabelInputs(const Modes& modes, const Arguments& given);

}  // namespace fibra::gui
