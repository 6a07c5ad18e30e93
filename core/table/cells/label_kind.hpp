#pragma once

#include "fibra/table/spec.hpp"
#include "fibra/tensor/mode.hpp"

namespace fibra::table {

/// Of an imported mode, by its bins, its heading and its labels. Whole numbers are names where they
/// look like ids.
LabelKind kindOfImported(const Mode& mode, const ModeSpec& spec);

/// "nm" of "wavelength (nm)" or "[nm]". Empty unless that is a known unit.
std::string unitIn(std::string_view heading);
bool isUnit(std::string_view text);

}  // namespace fibra::table
