#pragma once

#include "fibra/gui/dialogs/operation_dialog.hpp"

namespace fibra::gui {

/// The dialog of an operation that takes any number of the project's items.
void askForManyInputs(const CallQuestion& question);

}  // namespace fibra::gui
