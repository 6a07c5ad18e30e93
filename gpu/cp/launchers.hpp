#pragma once

#include <cstdint>

#include "fibra/gpu/kernels/arguments.hpp"
#include "fibra/gpu/runtime/stream.hpp"

/// Each function queues kernels, for T of `float` or `double`.
namespace fibra::gpu {

constexpr std::uint64_t divideUp(std::uint64_t count, std::uint64_t size) {
  return (count + size - 1) / size;
}

/// Of `reads` of an operand's `items`, the share that no cache could supply.
inline double freshShare(std::uint64_t items, std::uint64_t reads) {
  return items >= reads ? 1 : static_cast<double>(items) / static_cast<double>(reads);
}

/// How a rank is laid out in the rows of factors, and cut into panels for the update.
struct Columns {
  unsigned rank;

  unsigned quads() const { return divideUp(rank, kQuad); }
  unsigned stride() const { return kQuad * quads(); }
  unsigned panels() const { return divideUp(quads(), kMaxPanelQuads); }
  unsigned panelQuads() const { return divideUp(quads(), panels()); }
  /// The side of the padded transform.
  unsigned span() const { return kQuad * panelQuads() * panels(); }
  /// The padded Gram and, behind it, the inner products.
  std::uint64_t sumCount() const { return std::uint64_t{stride()} * (stride() + 1); }
};

/// The fewest rounds of columns, and the narrowest teams that cover the rank in so many.
template <class T>
constexpr unsigned teamWidthFor(unsigned rank) {
  const std::uint64_t packs = divideUp(rank, kPackSize<T>);
  return divideUp(packs, divideUp(packs, kMaxTeamWidth));
}

/// Hierarchical if the arguments have cached rows or private copies. Sets the team width.
/// `freshShare` is that of the rows that it gathers and adds to.
template <class T>
void launchMttkrp(Stream& stream, MttkrpArguments<T> arguments, std::uint64_t pieceBytes,
                  double freshShare = 1);

/// Adds the private copies, if there are several, to the first.
template <class T>
void launchAddCopies(Stream& stream, const MttkrpArguments<T>& arguments);

/// Whether the products of a factor's Gram are made in FP32.
template <class T>
bool isNarrow(const Device& device, unsigned rows) {
  return sizeof(T) == sizeof(float) && rows >= device.leastNarrowRows;
}

/// Adds to `sums`, which is laid out as `Columns::sumCount` says.
template <class T>
void launchUpdate(Stream& stream, Columns columns, unsigned rows, const T* result,
                  const T* transform, T* factor, double* sums);

/// In FP64 if `wide`, even for a factor that `isNarrow`.
template <class T>
void launchGram(Stream& stream, Columns columns, unsigned rows, const T* factor, double* sums,
                bool wide = false);

/// `scales` has a number for each padded column.
template <class T>
void launchScaleColumns(Stream& stream, Columns columns, unsigned rows, T* factor,
                        const double* scales);

/// The kernels of copy.cuh.
template <class T>
void launchCopyRows(Stream& stream, const std::string& name, T* to, std::uint64_t toStride,
                    const T* from, std::uint64_t fromStride, std::uint64_t rows);
void launchCopyShifted(Stream& stream, std::string name, std::uint64_t* to,
                       const std::uint64_t* from, std::uint64_t count, std::uint64_t shift);

/// Multiply-adds at the device's peak rate, which take `rounds` times as long. Returns the flops.
template <class T>
double launchArithmetic(Stream& stream, unsigned rounds, T* sink);

}  // namespace fibra::gpu
