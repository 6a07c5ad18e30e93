#pragma once

#include <array>

#include "fibra/gpu/gpu_backend.hpp"

namespace fibra::gpu {

struct Variant {
  const char* name;
  GpuOptions options;
};

/// Between them they take the conformance suite's small tensors down every path of the back end.
inline constexpr std::array<Variant, 7> kVariants{{
    {"automatic", {}},
    {"streamed, small blocks", {.mostPieceEntries = 203, .mostResidentPieces = 1, .wordBits = 9}},
    {"register", {.resolution = ConflictResolution::Register}},
    {"hierarchical", {.resolution = ConflictResolution::Hierarchical}},
    {"sorted copies, short launches",
     {.layout = GpuLayout::Sorted, .launchCost = 1'000'000, .leastNarrowRows = 1}},
    {"split", {.layout = GpuLayout::Split}},
    {"array, short launches", {.layout = GpuLayout::Dense, .launchCost = 1'000'000}},
}};

/// The variants that the methods beside CP-ALS are checked in.
inline constexpr std::array<Variant, 3> kMethodVariants{{
    {"automatic", {}},
    {"streamed, small panels",
     {.mostPieceEntries = 701, .mostResidentPieces = 1, .mostPanelRows = 23}},
    {"short launches", {.launchCost = 1'000'000, .leastNarrowRows = 1}},
}};

/// The products' variants. With 20 KiB nearly every case goes in panels, and gathers rows of B.
inline constexpr std::array<Variant, 5> kProductVariants{{
    {"automatic", {}},
    {"small panels", {.mostProductBytes = 20 << 10}},
    {"large panels", {.mostProductBytes = 700 << 10}},
    {"plain rows and tiles", {.plainRows = true, .tiledDense = true}},
    {"short launches", {.launchCost = 1'000'000}},
}};

}  // namespace fibra::gpu
