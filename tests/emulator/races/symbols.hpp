#pragma once

#include <cstdint>
#include <string>

/// From addresses in this program to its source. What addr2line cannot tell is given as the
/// address.
namespace fibra::emulator::races {

/// Where the loader put the program. Less this, an address is what the program's file calls it.
std::uintptr_t loadOffset();

/// "mttkrp<double, 4u>"
std::string functionAt(std::uint32_t code);
/// "pack.cuh:67, from rode.cuh:120": the line, and the calls that it was inlined through.
std::string linesAt(std::uint32_t code);

}  // namespace fibra::emulator::races
