#pragma once

#include "fibra/compute/backend.hpp"
#include "fibra/multiply/outline.hpp"

namespace fibra {

/// In main memory. It saturates.
std::uint64_t resultBytes(const ProductOutline& outline, std::uint64_t entries);

/// What the operands and the result take beside that, while they are rearranged.
std::uint64_t copyBytes(const ProductOutline& outline, std::uint64_t entries);

/// The main memory that a result may take. On the CPU the limit binds it too.
struct Room {
  std::uint64_t bytes = 0;
  bool byLimit = false;
};

Room roomFor(const Backend& backend, const ProductSetup& setup);

/// Throws `DoesNotFit`, naming the result's size, unless it fits.
void checkRoom(const ProductOutline& outline, std::uint64_t entries, Room room);

/// Throws `DoesNotFit` unless those of the operands that are sparse can be made dense.
void checkRoomToFill(const std::vector<OperandSize>& operands);

/// Where a symbolic pass would take long, refuses at once a product that surely cannot fit.
void refuseHopeless(const ProductOutline& outline, const SparseView& a, const SparseView& b,
                    Room room);

}  // namespace fibra
