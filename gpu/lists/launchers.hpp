#pragma once

#include "fibra/gpu/kernels/list_arguments.hpp"
#include "fibra/gpu/runtime/stream.hpp"

namespace fibra::gpu {

/// Sets the team width.
template <class T>
void launchRowList(Stream& stream, const TraceEvent& event, ListArguments<T> arguments);

void launchTupleKeys(Stream& stream, const TupleKey& key, std::uint32_t* order, bool restart,
                     std::uint32_t* keys);

/// `to[k]` = `from[order[k]]`
template <class T>
void launchReorder(Stream& stream, const T* from, const std::uint32_t* order, unsigned count,
                   T* to);

template <class T>
void launchPiece(Stream& stream, const PieceArguments<T>& arguments);

/// Writes where each row's keys start, and then their count.
void launchRowStarts(Stream& stream, const std::uint32_t* keys, unsigned count, std::uint64_t rows,
                     std::uint32_t* starts);

}  // namespace fibra::gpu
