#include <optional>

#include "fibra/cpu/cp/layout.hpp"
#include "fibra/cpu/cp/row_sums.hpp"
#include "fibra/cpu/cp/tuples.hpp"

namespace fibra::cpu {
namespace {

/// The tensor as a sparse matrix X between the tuples of its left and right modes: a dimension tree
/// of two branches. With K the Khatri-Rao rows of the right tuples, P = X · K serves the MTTKRP of
/// every left mode, as M(i, :) = Σ over the left tuples t with index i of P(t, :) ∘ t's other rows.
/// The right side mirrors it. So a sweep gathers two rows an entry, where it took N (N − 1).
template <class T>
class SplitLayout final : public Layout<T> {
 public:
  SplitLayout(const LayoutSetup<T>& setup, const Split& split, const Job& job)
      : trace_(setup.trace), point_(split.point) {
    const SparseTensor& tensor = *setup.tensor;
    const std::array tuples{leftTuples(tensor, point_), rightTuples(tensor, point_)};
    sides_[0].modes = modeRange(0, point_);
    sides_[1].modes = modeRange(point_, tensor.order());
    for (const std::size_t side : {0, 1}) {
      job.throwIfStopped();
      build(sides_[side], setup, tuples[side], tuples[1 - side]);
      // The left tuples are runs of the sorted entries.
      sides_[side].matrix.arrange(setup, std::array<std::uint64_t, 1>{tuples[1 - side].count()},
                                  side == 0);
    }
  }

  void mttkrp(const std::vector<Table<T>>& factors,
              const typename Layout<T>::Request& request) override {
    const std::size_t own = sideOf(request.mode);
    Side& side = sides_[own];
    if (contracted_ != own) contract(side, sides_[1 - own], factors);
    contracted_ = own;

    const std::size_t first = side.modes.front();
    auto tables = tablesOf(factors, side.modes);
    tables[request.mode - first] = &side.table;
    const RowSums<T>& sums = side.byMode[request.mode - first];
    const TraceScope scope(trace_,
                           sums.event(request.name, request.mode, request.sinkFlops, tables));
    sums.compute(tables, request.sink, request.result);
  }

  void setStride(std::size_t stride) override {
    contracted_.reset();
    for (Side& side : sides_) {
      side.table.resize(side.matrix.rows() * stride);
      side.khatriRao.setStride(stride);
      side.matrix.setStride(stride);
      for (RowSums<T>& sums : side.byMode) sums.setStride(stride);
    }
  }

  void factorChanged(std::size_t mode) override {
    if (contracted_ != sideOf(mode)) contracted_.reset();
  }

 private:
  struct Side {
    std::vector<std::size_t> modes;
    Table<T> table;        ///< A row for each tuple: P on the contracted side, K on the other.
    RowSums<T> khatriRao;  ///< K from the factors.
    RowSums<T> matrix;     ///< P from the other side's K.
    std::vector<RowSums<T>> byMode;  ///< Each mode's MTTKRP from P.
  };

  std::size_t sideOf(std::size_t mode) const { return mode < point_ ? 0 : 1; }

  static void build(Side& side, const LayoutSetup<T>& setup, const Tuples& own,
                    const Tuples& other) {
    const SparseTensor& tensor = *setup.tensor;
    const std::size_t width = side.modes.size();
    const auto describeTuple = [&](std::size_t tuple, Index* indices) {
      for (std::size_t k = 0; k < width; ++k) indices[k] = own.indices[k][tuple];
      return 1.0;
    };
    side.table.resize(own.count() * setup.stride);
    side.khatriRao = {
        setup,        own.count(), own.count(), width, [](std::size_t tuple) { return tuple; },
        describeTuple};
    side.matrix = {setup,
                   own.count(),
                   tensor.entryCount(),
                   1,
                   [rows = own.ofEntry.data()](std::size_t e) { return rows[e]; },
                   [columns = other.ofEntry.data(), values = tensor.values().data(),
                    scale = setup.valueScale](std::size_t e, Index* indices) {
                     indices[0] = columns[e];
                     return values[e] * scale;
                   }};
    for (std::size_t k = 0; k < width; ++k) {
      side.byMode.emplace_back(
          setup, tensor.length(side.modes[k]), own.count(), width,
          [&](std::size_t tuple) { return own.indices[k][tuple]; },
          [&](std::size_t tuple, Index* indices) {
            describeTuple(tuple, indices);
            indices[k] = static_cast<Index>(tuple);  // P stands in for the mode's own factor.
            return 1.0;
          });
    }
  }

  void contract(Side& side, Side& other, const std::vector<Table<T>>& factors) {
    contracted_.reset();  // A stop may leave both tables half written.
    {
      const auto tables = tablesOf(factors, other.modes);
      const TraceScope scope(trace_, other.khatriRao.event("Khatri-Rao rows", {}, 0, tables));
      other.khatriRao.compute(tables, other.table.data());
    }
    const std::array<const Table<T>*, 1> tables{&other.table};
    const TraceScope scope(trace_, side.matrix.event("Partial MTTKRP", {}, 0, tables));
    side.matrix.compute(tables, side.table.data());
  }

  Trace* trace_;
  std::size_t point_;
  std::array<Side, 2> sides_;
  std::optional<std::size_t> contracted_;  ///< The side whose table holds a current P.
};

}  // namespace

template <class T>
std::unique_ptr<Layout<T>> makeSplitLayout(const LayoutSetup<T>& setup, const Split& split,
                                           const Job& job) {
  return std::make_unique<SplitLayout<T>>(setup, split, job);
}

template std::unique_ptr<Layout<float>> makeSplitLayout(const LayoutSetup<float>&, const Split&,
                                                        const Job&);
template std::unique_ptr<Layout<double>> makeSplitLayout(const LayoutSetup<double>&, const Split&,
                                                         const Job&);

}  // namespace fibra::cpu
