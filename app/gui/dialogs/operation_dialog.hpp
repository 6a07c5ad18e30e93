#pragma once

#include "fibra/gui/dialogs/parameter_dialog.hpp"
#include "fibra/operations/operation.hpp"

namespace fibra::gui {

/// What an operation's dialog is opened with.
struct CallQuestion {
  QWidget* parent;
  const Project& project;
  Call call;    ///< To start from.
  Modes modes;  ///< Of its first input.
  std::shared_ptr<const Devices> devices;
  std::function<void(const Call&)> then;
};

/// Opens the dialog that suits the call's operation, and returns at once. Any operation has one: a
/// field for each of its parameters.
void askForCall(const CallQuestion& question);

/// Opens the dialog with the call's estimate as its verdict. `callFor` gives the call as the dialog
/// has it.
void askWithEstimate(const CallQuestion& question, ParameterDialog::Setup setup,
                     const std::function<Call(const Arguments&)>& callFor);

}  // namespace fibra::gui
