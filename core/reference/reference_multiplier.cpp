#include "fibra/reference/reference_multiplier.hpp"

#include <algorithm>
#include <map>

#include "fibra/base/system.hpp"

namespace fibra::reference {
namespace {

MemoryPlan plainPlan() { return {.availableBytes = availableMemory(), .layout = "plain loops"}; }

class PlainOperand final : public SparseOperand {
 public:
  explicit PlainOperand(const SparseView& a) : a_(a) {}

  MemoryPlan plan() const override { return plainPlan(); }

  void multiply(DenseView b, std::span<double> c, const Job& /*job*/) override {
    std::ranges::fill(c, 0);
    for (std::size_t i = 0; i < a_.rows(); ++i) {
      for (std::uint64_t e = a_.offsets[i]; e < a_.offsets[i + 1]; ++e) {
        for (std::size_t j = 0; j < b.columns; ++j) {
          c[i * b.columns + j] += a_.values[e] * b.row(a_.indices[e])[j];
        }
      }
    }
  }

  void sample(DenseView x, DenseView y, std::span<double> out, const Job& /*job*/) override {
    for (std::size_t i = 0; i < a_.rows(); ++i) {
      for (std::uint64_t e = a_.offsets[i]; e < a_.offsets[i + 1]; ++e) {
        double sum = 0;
        for (std::size_t k = 0; k < x.columns; ++k) sum += x.row(i)[k] * y.row(a_.indices[e])[k];
        out[e] = a_.values[e] * sum;
      }
    }
  }

 private:
  SparseView a_;
};

class PlainProduct final : public SparseProduct {
 public:
  PlainProduct(const SparseView& a, const SparseView& b) : a_(a), b_(b) {}

  MemoryPlan plan() const override { return plainPlan(); }

  Buffer<std::uint64_t> count(const Job& /*job*/) override {
    Buffer<std::uint64_t> offsets(a_.rows() + 1, 0);
    for (std::size_t i = 0; i < a_.rows(); ++i) offsets[i + 1] = offsets[i] + row(i).size();
    return offsets;
  }

  void fill(CompressedRows& result, const Job& /*job*/) override {
    std::size_t e = 0;
    for (std::size_t i = 0; i < a_.rows(); ++i) {
      for (const auto& [column, value] : row(i)) {
        result.indices[e] = column;
        result.values[e++] = value;
      }
    }
  }

 private:
  std::map<Index, double> row(std::size_t i) const {
    std::map<Index, double> sums;
    for (std::uint64_t e = a_.offsets[i]; e < a_.offsets[i + 1]; ++e) {
      const std::size_t k = a_.indices[e];
      for (std::uint64_t f = b_.offsets[k]; f < b_.offsets[k + 1]; ++f) {
        sums[b_.indices[f]] += a_.values[e] * b_.values[f];
      }
    }
    return sums;
  }

  SparseView a_;
  SparseView b_;
};

/// ⟨x[i, :], y[j, :]⟩, if the rows share a column.
std::optional<double> mergedDot(const SparseView& x, std::size_t i, const SparseView& y,
                                std::size_t j) {
  std::optional<double> sum;
  std::uint64_t e = x.offsets[i];
  std::uint64_t f = y.offsets[j];
  while (e < x.offsets[i + 1] && f < y.offsets[j + 1]) {
    if (x.indices[e] < y.indices[f]) {
      ++e;
    } else if (x.indices[e] > y.indices[f]) {
      ++f;
    } else {
      sum = sum.value_or(0) + x.values[e++] * y.values[f++];
    }
  }
  return sum;
}

class PlainMultiplier final : public Multiplier {
 public:
  MemoryPlan plan(const ProductSizes& /*sizes*/, const ProductSetup& /*setup*/) const override {
    return plainPlan();
  }

  std::unique_ptr<SparseOperand> prepare(Kernel /*kernel*/, const SparseView& a,
                                         std::size_t /*width*/, const ProductSetup& /*setup*/,
                                         const Job& /*job*/) const override {
    return std::make_unique<PlainOperand>(a);
  }

  std::unique_ptr<SparseProduct> prepare(const SparseView& a, const SparseView& b,
                                         const ProductSetup& /*setup*/,
                                         const Job& /*job*/) const override {
    return std::make_unique<PlainProduct>(a, b);
  }

  MemoryPlan multiply(DenseView a, bool transposeA, DenseView b, std::span<double> c,
                      const ProductSetup& /*setup*/, const Job& /*job*/) const override {
    std::ranges::fill(c, 0);
    for (std::size_t i = 0; i < (transposeA ? a.columns : a.rows); ++i) {
      for (std::size_t k = 0; k < b.rows; ++k) {
        const double left = transposeA ? a.row(k)[i] : a.row(i)[k];
        for (std::size_t j = 0; j < b.columns; ++j) c[i * b.columns + j] += left * b.row(k)[j];
      }
    }
    return plainPlan();
  }

  MemoryPlan planMasked(const ProductSizes& /*sizes*/, std::uint64_t /*maskEntries*/,
                        const ProductSetup& /*setup*/) const override {
    return plainPlan();
  }

  MemoryPlan multiplyMasked(const SparseView& mask, const SparseView& x, const SparseView& y,
                            std::span<double> out, const ProductSetup& /*setup*/,
                            const Job& /*job*/) const override {
    for (std::size_t i = 0; i < mask.rows(); ++i) {
      for (std::uint64_t e = mask.offsets[i]; e < mask.offsets[i + 1]; ++e) {
        const std::optional<double> dot = mergedDot(x, i, y, mask.indices[e]);
        out[e] = dot ? mask.values[e] * *dot : 0;
      }
    }
    return plainPlan();
  }
};

}  // namespace

const Multiplier& multiplier() {
  static const PlainMultiplier plain;
  return plain;
}

TensorPtr timesAlongMode(const SparseTensor& x, std::size_t mode, const SparseTensor& b) {
  const auto replaceMode = [&](auto& all, const auto& column) {
    if (b.order() == 2) {
      all[mode] = column;
    } else {
      all.erase(all.begin() + static_cast<std::ptrdiff_t>(mode));
    }
  };
  Modes modes = x.modes();
  replaceMode(modes, b.modes().back());
  Coordinates terms(modes.size());
  for (std::size_t e = 0; e < x.entryCount(); ++e) {
    for (std::size_t f = 0; f < b.entryCount(); ++f) {
      if (x.indices(mode)[e] != b.indices(0)[f]) continue;
      std::vector<Index> position(x.order());
      for (std::size_t n = 0; n < x.order(); ++n) position[n] = x.indices(n)[e];
      replaceMode(position, b.indices(b.order() - 1)[f]);
      terms.add(position, x.values()[e] * b.values()[f]);
    }
  }
  return std::make_shared<const SparseTensor>(std::move(modes), std::move(terms));
}

}  // namespace fibra::reference
