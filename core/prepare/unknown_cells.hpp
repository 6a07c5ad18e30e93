#pragma once

#include "fibra/prepare/formula.hpp"
#include "fibra/prepare/steps.hpp"

namespace fibra::prepare {

/// The cells that pass the test become unknown. Absent zeros that do not pass it are then stored.
/// Throws if none passes, or all do.
SparseTensor withUnknownCells(const SparseTensor& tensor, const CellTest& test, const Job& job);

/// Passes the cells within `width` nm of first and second order Rayleigh scatter, and of water's
/// Raman scatter. The two modes' labels are wavelengths in nm.
CellTest scatterBands(const Modes& modes, std::size_t emission, std::size_t excitation,
                      double width);

/// The modes of emission and excitation: by their names, or else the two whose labels are
/// wavelengths, of which emission has the longer.
std::array<std::size_t, 2> findLightModes(const Modes& modes);

}  // namespace fibra::prepare
