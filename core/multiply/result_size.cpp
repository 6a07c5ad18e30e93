#include "fibra/multiply/result_size.hpp"

#include <algorithm>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/system.hpp"

namespace fibra {
namespace {

/// A symbolic pass over this many products takes about a second.
constexpr double kQuickProducts = 2e9;

void check(const ProductOutline& outline, std::uint64_t entries, Room room, const char* bound) {
  const std::uint64_t bytes = resultBytes(outline, entries);
  const std::uint64_t copies = copyBytes(outline, entries);
  if (bytes <= room.bytes && copies <= room.bytes - bytes) return;
  throw DoesNotFit(formatted(
      "The result does not fit in memory. It would be {} with {}{}, which take {}{}, and {}.",
      formatShape(outline.shape), bound, formatCount(entries, "entry", "entries"),
      formatBytes(bytes),
      bytes <= room.bytes ? " beside " + formatBytes(copies) + " of rearranged copies" : "",
      room.byLimit ? "the memory limit is " + formatBytes(room.bytes)
                   : formatBytes(room.bytes) + " are free"));
}

}  // namespace

std::uint64_t resultBytes(const ProductOutline& outline, std::uint64_t entries) {
  if (outline.dense) return saturatedProduct(entries, sizeof(double));
  // A matrix is kept by rows, which leaves one index implied.
  const std::size_t indices = outline.shape.size() == 2 ? 1 : outline.shape.size();
  return saturatedProduct(entries, sizeof(double) + indices * sizeof(Index));
}

std::uint64_t copyBytes(const ProductOutline& outline, std::uint64_t entries) {
  return outline.operandBytes + (outline.rearranged ? resultBytes(outline, entries) : 0);
}

Room roomFor(const Backend& backend, const ProductSetup& setup) {
  const std::uint64_t free = availableMemory();
  if (backend.kind() == DeviceKind::Cpu && setup.memoryLimit && *setup.memoryLimit < free) {
    return {*setup.memoryLimit, true};
  }
  return {free, false};
}

void checkRoom(const ProductOutline& outline, std::uint64_t entries, Room room) {
  check(outline, entries, room, "");
}

void checkRoomToFill(const std::vector<OperandSize>& operands) {
  for (const OperandSize& operand : operands) {
    const std::uint64_t bytes = saturatedProduct(cellsOf(operand.shape), sizeof(double));
    if (!operand.dense() && bytes > availableMemory() / operands.size()) {
      throw DoesNotFit(formatted("X and Y are taken as dense, and one of {} would take {}.",
                                 formatShape(operand.shape), formatBytes(bytes)));
    }
  }
}

void refuseHopeless(const ProductOutline& outline, const SparseView& a, const SparseView& b,
                    Room room) {
  // A row of the result is the union of some rows of B: no shorter than the longest of them.
  std::uint64_t least = 0;
  std::uint64_t most = 0;
  double products = 0;
  for (std::size_t i = 0; i < a.rows(); ++i) {
    std::uint64_t longest = 0;
    std::uint64_t sum = 0;
    for (std::uint64_t e = a.offsets[i]; e < a.offsets[i + 1]; ++e) {
      const std::uint64_t length =
          b.offsets[std::size_t{a.indices[e]} + 1] - b.offsets[a.indices[e]];
      longest = std::max(longest, length);
      sum += length;
    }
    least += longest;
    most += std::min<std::uint64_t>(sum, b.columns);
    products += static_cast<double>(sum);
  }
  if (products > kQuickProducts) check(outline, least, room, least == most ? "" : "at least ");
}

}  // namespace fibra
