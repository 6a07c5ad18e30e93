#include "fibra/gpu_check/heats.hpp"

#include <cmath>
#include <deque>
#include <ranges>

#include "fibra/compute/compare_products.hpp"
#include "fibra/cpu/cpu_backend.hpp"
#include "fibra/gpu/products/sparse_tiles.hpp"
#include "fibra/multiply/multiply.hpp"

namespace fibra::gpu {
namespace {

const Multiplier& cpu() {
  static const BackendPtr backend = makeCpuBackend();
  return multiplierOf(*backend);
}

std::span<const double> valuesOf(DenseView matrix) {
  return {matrix.values, matrix.rows * matrix.columns};
}

/// A heat's operands and results on the device.
template <class T>
class Operands {
 public:
  static constexpr bool kSingle = std::is_same_v<T, float>;
  static constexpr Precision kPrecision = kSingle ? Precision::Float32 : Precision::Float64;

  explicit Operands(Race& race) : race_(race), conveyor_(race.conveyor()) {}

  template <class U = T>
  U* cleared(std::uint64_t count) {
    const Memory& memory =
        memory_.emplace_back(Place::Device, count * sizeof(U), "benchmark", nullptr);
    conveyor_.run({}, [&] { race_.stream().zero(memory.data(), memory.bytes(), "Clear"); });
    return memory.data<U>();
  }
  template <class U = T, class From>
  U* copied(std::span<const From> from) {
    U* to = cleared<U>(from.size());
    conveyor_.run({}, [&] { conveyor_.link().send(to, from, "operand"); });
    return to;
  }
  /// Clears them, so that the next to run must write them again.
  template <class To, class U>
  Buffer<To> taken(U* from, std::uint64_t count) {
    Buffer<To> all(count);
    conveyor_.run({}, [&] { conveyor_.link().fetch(from, std::span(all), "result"); });
    conveyor_.run({}, [&] { race_.stream().zero(from, count * sizeof(U), "Clear"); });
    return all;
  }
  std::function<double()> errorOf(T* result, std::span<const double> expected) {
    return
        [=, this] { return productDifference(taken<double>(result, expected.size()), expected); };
  }

  static PeerDense forPeer(std::size_t rows, std::size_t columns, T* values) {
    return {static_cast<std::int64_t>(rows), static_cast<std::int64_t>(columns), values};
  }
  /// With `values` in place of its own, if given.
  PeerSparse forPeer(const SparseView& m, T* values = nullptr) {
    return {static_cast<std::int64_t>(m.rows()),
            static_cast<std::int64_t>(m.columns),
            static_cast<std::int64_t>(m.entries()),
            copied<std::int32_t>(m.offsets),
            copied<Index>(m.indices),
            values != nullptr ? values : copied(m.values)};
  }

  /// The launches that a prepared matrix makes once its dense operands have arrived.
  Algorithm::Enqueue forFibra(Kernel kernel, const SparseTile& tile, std::size_t width,
                              const T* left, const T* right, T* result) {
    const TileFormat<T> format(tile);
    auto* buffer = cleared<std::byte>(format.bytes());
    conveyor_.run({}, [&] { format.send(conveyor_.link(), buffer); });
    SparseArguments<T> arguments = format.argumentsAt(buffer);
    arguments.left = left;
    arguments.right = right;
    arguments.result = result;
    arguments.stride = width;
    arguments.scales = true;
    return [=, this, work = SparseWork{kernel, tile.counts, width, 1}] {
      launchSparse(conveyor_.streams(), work, arguments);
    };
  }

 private:
  Race& race_;
  Conveyor& conveyor_;
  std::deque<Memory> memory_;
};

template <class Run>
void inEachPrecision(Race& race, Run run) {
  for (const Precision precision : race.precisions()) {
    precision == Precision::Float64 ? run(Operands<double>(race)) : run(Operands<float>(race));
  }
}

double sparseBytes(const SparseView& matrix, std::size_t valueBytes) {
  return matrix.offsets.size_bytes() + matrix.entries() * (sizeof(Index) + valueBytes);
}

double usedColumns(const SparseView& matrix) {
  std::vector<bool> used(matrix.columns);
  for (const Index column : matrix.indices) used[column] = true;
  return std::ranges::count(used, true);
}

CompressedRows spgemm(const Multiplier& device, const SparseView& a, const SparseView& b,
                      Precision precision, const Job& job) {
  const auto product = device.prepare(a, b, {precision}, job);
  CompressedRows result{b.columns, product->count(job), {}, {}};
  result.indices.resize(result.offsets.back());
  result.values.resize(result.offsets.back());
  product->fill(result, job);
  return result;
}

double differenceOf(const CompressedRows& actual, const CompressedRows& expected) {
  const bool samePattern = actual.offsets == expected.offsets && actual.indices == expected.indices;
  return samePattern ? productDifference(actual.values, expected.values) : HUGE_VAL;
}

/// Kernels, the host's binning, and the copies between the two: all but moving A, B and C.
double spgemmSeconds(const Trace& trace) {
  double seconds = 0;
  for (const KernelTotal& total : trace.totals()) {
    if (total.kind == EventKind::Kernel || total.name.ends_with("row plan") ||
        total.name.ends_with("row lengths")) {
      seconds += total.seconds;
    }
  }
  return seconds;
}

}  // namespace

void raceSpmm(Race& race, const std::string& input, const std::string& product, const SparseView& a,
              const SparseView* transposeOfA, DenseView b) {
  const std::size_t width = b.columns;
  Buffer<double> expected(a.rows() * width);
  cpu().prepare(Kernel::Spmm, a, width, {}, {})->multiply(b, expected, {});
  const std::vector<SparseTile> whole = cutTiles(a, {}, false, {});

  inEachPrecision(race, [&]<class T>(Operands<T> on) {
    T* const right = on.copied(valuesOf(b));
    T* const result = on.cleared(expected.size());
    std::vector<Algorithm> peers;
    for (const SparseView* matrix : {&a, transposeOfA}) {
      if (matrix == nullptr || !race.cusparse()) continue;
      std::ranges::move(race.cusparse()->spmm(on.kSingle, on.forPeer(*matrix), matrix != &a,
                                              on.forPeer(b.rows, width, right),
                                              on.forPeer(a.rows(), width, result)),
                        std::back_inserter(peers));
    }
    const auto onCpu = cpu().prepare(Kernel::Spmm, a, width, {on.kPrecision}, {});
    Buffer<double> unused(expected.size(), 0);
    race.run({input, product, Kernel::Spmm, width, on.kSingle,
              sparseBytes(a, sizeof(T)) + (usedColumns(a) + a.rows()) * width * sizeof(T),
              [&] { onCpu->multiply(b, unused, {}); },
              race.timerOf(on.forFibra(Kernel::Spmm, whole[0], width, nullptr, right, result)),
              on.errorOf(result, expected), peers, on.errorOf(result, expected)});
  });
}

void raceSddmm(Race& race, const std::string& input, const SparseView& pattern, DenseView x,
               DenseView y) {
  // cuSPARSE does not multiply by the matrix's values. Fibra still reads them.
  const Buffer<double> ones(pattern.entries(), 1);
  const SparseView s{pattern.columns, pattern.offsets, pattern.indices, ones};
  const std::size_t width = x.columns;
  Buffer<double> expected(s.entries());
  cpu().prepare(Kernel::Sddmm, s, width, {}, {})->sample(x, y, expected, {});
  const std::vector<SparseTile> whole = cutTiles(s, {}, false, {});
  const double usedRows =
      std::ranges::count_if(std::views::iota(std::size_t{0}, s.rows()),
                            [&](auto i) { return s.offsets[i] < s.offsets[i + 1]; });

  inEachPrecision(race, [&]<class T>(Operands<T> on) {
    T* const left = on.copied(valuesOf(x));
    T* const right = on.copied(valuesOf(y));
    T* const result = on.cleared(expected.size());
    std::vector<Algorithm> peers;
    if (race.cusparse()) {
      peers = race.cusparse()->sddmm(on.kSingle, on.forPeer(x.rows, width, left),
                                     on.forPeer(y.rows, width, right), on.forPeer(s, result));
    }
    const auto onCpu = cpu().prepare(Kernel::Sddmm, s, width, {on.kPrecision}, {});
    Buffer<double> unused(expected.size(), 0);
    race.run({input, "SDDMM", Kernel::Sddmm, width, on.kSingle,
              sparseBytes(s, 2 * sizeof(T)) + (usedColumns(s) + usedRows) * width * sizeof(T),
              [&] { onCpu->sample(x, y, unused, {}); },
              race.timerOf(on.forFibra(Kernel::Sddmm, whole[0], width, left, right, result)),
              on.errorOf(result, expected), peers, on.errorOf(result, expected)});
  });
}

void raceSpgemm(Race& race, const std::string& input, const SparseView& a, const SparseView& b) {
  const CompressedRows expected = spgemm(cpu(), a, b, Precision::Float64, {});
  const std::size_t entries = expected.values.size();
  const BackendPtr gpu = openGpuBackend();

  inEachPrecision(race, [&]<class T>(Operands<T> on) {
    CompressedRows actual;
    const auto fibra = [&] {
      Trace trace;
      actual = spgemm(multiplierOf(*gpu), a, b, on.kPrecision, {.trace = &trace});
      return spgemmSeconds(trace);
    };
    auto* const offsets = on.template cleared<std::int32_t>(a.rows() + 1);
    auto* const indices = on.template cleared<Index>(entries);
    T* const values = on.cleared(entries);
    const auto peerError = [&] {
      return differenceOf(
          {b.columns, on.template taken<std::uint64_t>(offsets, a.rows() + 1),
           on.template taken<Index>(indices, entries), on.template taken<double>(values, entries)},
          expected);
    };
    std::vector<Algorithm> peers;
    if (race.cusparse()) {
      const PeerSparse left = on.forPeer(a);
      const PeerSparse right = on.forPeer(b);
      peers = race.cusparse()->spgemm(
          on.kSingle, left, right,
          {left.rows, right.columns, static_cast<std::int64_t>(entries), offsets, indices, values});
    }
    race.run({input, "SpGEMM", Kernel::Spgemm, 0, on.kSingle,
              sparseBytes(a, sizeof(T)) + sparseBytes(b, sizeof(T)) +
                  sparseBytes(expected.view(), sizeof(T)),
              [&] { spgemm(cpu(), a, b, on.kPrecision, {}); }, fibra,
              [&] { return differenceOf(actual, expected); }, peers, peerError});
  });
}

void raceMasked(Race& race, const std::string& input, const SparseView& a) {
  Buffer<double> expected(a.entries());
  cpu().multiplyMasked(a, a, a, expected, {}, {});
  const BackendPtr gpu = openGpuBackend();

  for (const Precision precision : race.precisions()) {
    const bool single = precision == Precision::Float32;
    Buffer<double> actual(a.entries(), 0);
    const auto fibra = [&] {
      Trace trace;
      multiplierOf(*gpu).multiplyMasked(a, a, a, actual, {precision}, {.trace = &trace});
      return spgemmSeconds(trace);
    };
    const auto error = [&] { return productDifference(actual, expected); };
    const std::size_t valueBytes = single ? sizeof(float) : sizeof(double);
    race.run({input,
              "masked SpGEMM",
              Kernel::Spgemm,
              0,
              single,
              sparseBytes(a, 2 * valueBytes),
              [&] { cpu().multiplyMasked(a, a, a, actual, {precision}, {}); },
              fibra,
              error,
              {},
              {}});
  }
}

void raceDense(Race& race, DenseView a, bool transposeA, DenseView b) {
  const ProductSizes sizes = denseSizes(a.rows, a.columns, transposeA, b.columns);
  const bool own = transposeA && a.values == b.values;
  Buffer<double> expected(sizes.rows * sizes.columns);
  cpu().multiply(a, transposeA, b, expected, {}, {});

  inEachPrecision(race, [&]<class T>(Operands<T> on) {
    T* const left = on.copied(valuesOf(a));
    T* const right = own ? left : on.copied(valuesOf(b));
    T* const result = on.cleared(expected.size());
    const auto error = [&] {
      Buffer<double> actual = on.template taken<double>(result, expected.size());
      for (std::size_t i = 0; own && i < sizes.rows; ++i) {
        std::copy_n(&expected[i * sizes.columns], i, &actual[i * sizes.columns]);  // Not asked for.
      }
      return productDifference(actual, expected);
    };
    std::vector<Algorithm> peers;
    if (race.cublas()) {
      peers = race.cublas()->multiply(on.kSingle, on.forPeer(a.rows, a.columns, left), transposeA,
                                      on.forPeer(b.rows, b.columns, right),
                                      on.forPeer(sizes.rows, sizes.columns, result));
    }
    const DenseWork<T> work{
        .sizes = sizes, .transposed = transposeA, .a = left, .b = right, .result = result};
    const double cells = valuesOf(a).size() + (own ? 0 : valuesOf(b).size()) + expected.size();
    Buffer<double> unused(expected.size(), 0);
    race.run({formatted("{} x {}", a.rows, a.columns),
              std::string(nameOf(sizes.kernel)) + (own ? ", one operand" : ""), sizes.kernel,
              b.columns, on.kSingle, cells * sizeof(T),
              [&] { cpu().multiply(a, transposeA, b, unused, {on.kPrecision}, {}); },
              race.timerOf([&] { launchDense(race.stream(), work); }), error, peers, error});
  });
}

}  // namespace fibra::gpu
