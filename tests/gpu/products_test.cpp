#include <QTest>
#include <future>
#include <map>

#include "fibra/base/random.hpp"
#include "fibra/compute/compare_products.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/emulator/emulator.hpp"
#include "fibra/gpu/products/sparse_tiles.hpp"
#include "fibra/reference/reference_multiplier.hpp"
#include "fibra/testing/support.hpp"
#include "usage.hpp"

using namespace fibra;
using namespace fibra::testing;
using emulator::usage;

namespace {

/// Row i has `lengths[i % lengths.size()]` entries, spread over all columns.
CompressedRows matrixOf(std::size_t rows, std::size_t columns,
                        const std::vector<std::size_t>& lengths) {
  Random random(rows);
  CompressedRows matrix{columns, {0}, {}, {}};
  for (std::size_t i = 0; i < rows; ++i) {
    const std::size_t length = lengths[i % lengths.size()];
    for (std::size_t e = 0; e < length; ++e) {
      matrix.indices.push_back(e * (columns / length) + random.bits() % (columns / length));
      matrix.values.push_back(random.uniform() - 0.3);
    }
    matrix.offsets.push_back(matrix.values.size());
  }
  return matrix;
}

/// Where an array would start if its element `index` were at `address`.
template <class T>
T* startFor(T* address, std::uint64_t index) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<T*>(reinterpret_cast<std::uintptr_t>(address) - index * sizeof(T));
}

}  // namespace

/// The GPU's products, on the emulator.
class GpuProductsTest : public QObject {
  Q_OBJECT

  const BackendPtr backend_ = openGpuBackend();
  const Multiplier& gpu_ = *backend_->multiplier();
  const Multiplier& trusted_ = reference::multiplier();
  const CompressedRows mixed_ = matrixOf(400, 1500, {3, 0, 40, 1, 17, 2, 0, 9, 70, 5});
  const CompressedRows right_ = matrixOf(1500, 900, {2, 0, 7, 1, 30});

  MemoryPlan spmm(const CompressedRows& a, std::size_t width, const ProductSetup& setup = {}) {
    return compareSpmm(gpu_, trusted_, a.view(), randomMatrix(a.columns, width, 1), setup);
  }
  MemoryPlan sddmm(const CompressedRows& s, std::size_t width, const ProductSetup& setup = {}) {
    return compareSddmm(gpu_, trusted_, s.view(), randomMatrix(s.view().rows(), width, 1),
                        randomMatrix(s.columns, width, 2), setup);
  }
  MemoryPlan dense(std::size_t rows, std::size_t columns, bool transposeA, std::size_t width,
                   const ProductSetup& setup = {}) {
    return compareDense(gpu_, trusted_, randomMatrix(rows, columns, 1), transposeA,
                        randomMatrix(transposeA ? rows : columns, width, 2), setup);
  }

  /// One of each kind, of 300 KB to 1 MB.
  std::map<std::string, std::function<MemoryPlan(const ProductSetup&)>> products() {
    using Setup = const ProductSetup&;
    return {
        {"SpMM", [&](Setup s) { return spmm(mixed_, 70, s); }},
        {"SDDMM", [&](Setup s) { return sddmm(mixed_, 70, s); }},
        {"SpGEMM",
         [&](Setup s) { return compareSpgemm(gpu_, trusted_, mixed_.view(), right_.view(), s); }},
        {"Masked SpGEMM",
         [&](Setup s) {
           return compareMasked(gpu_, trusted_, mixed_.view(), matrixOf(400, 900, {9, 30}).view(),
                                right_.view(), s);
         }},
        {"TSM2", [&](Setup s) { return dense(150, 700, false, 9, s); }},
        {"TSM2L", [&](Setup s) { return dense(6000, 9, false, 7, s); }},
        {"Gram", [&](Setup s) { return dense(6000, 9, true, 7, s); }},
        {"Dense", [&](Setup s) { return dense(150, 210, true, 190, s); }}};
  }

  std::map<std::string, KernelTotal> traceOfSpmm(const Multiplier& device, const CompressedRows& a,
                                                 std::size_t width) {
    Trace trace;
    Matrix c(a.view().rows(), width);
    device.prepare(Kernel::Spmm, a.view(), width, {}, {.trace = &trace})
        ->multiply(randomMatrix(a.columns, width, 1).view(), c.values(), {.trace = &trace});
    return totalsOf(trace);
  }

  std::map<std::string, KernelTotal> traceOfDense(const Multiplier& device, const Matrix& a,
                                                  bool transposeA, const Matrix& b) {
    Trace trace;
    Matrix c(transposeA ? a.columns() : a.rows(), b.columns());
    device.multiply(a.view(), transposeA, b.view(), c.values(), {}, {.trace = &trace});
    return totalsOf(trace);
  }

 private slots:
  void init() { startAfresh(); }
  void cleanup() { QCOMPARE(heldByJobs(), 0U); }

  void noLimitIsExceededAndThePlanIsWhatIsTaken() {
    std::uint64_t seed = 0;
    for (const auto& [name, product] : products()) {
      for (std::uint64_t limit = 16 << 10; limit < 3 << 20; limit += limit * 3 / 4 + 1) {
        startAfresh({.seed = ++seed});
        const MemoryPlan plan =
            product({seed % 3 == 0 ? Precision::Float32 : Precision::Float64, limit});
        const QByteArray what = (name + ", " + std::to_string(limit) + ": " + plan.layout).c_str();
        // An SpGEMM's first pass leaves idle blocks, which stay as far as the limit allows.
        const std::uint64_t peak = usage().peakDeviceBytes;
        QVERIFY2((name == "SpGEMM" ? plan.bytes <= peak : plan.bytes == peak) && peak <= limit,
                 what);
        QVERIFY2(plan.streamed == (plan.layout.find("panels") != std::string::npos), what);
        QVERIFY2(plan.streamed ? limit < 1'500'000 : limit > 150'000, what);
      }
    }
  }

  void onlyAnAbsurdLimitIsRefusedAndBeforeAnyAllocation() {
    for (const auto& [name, product] : products()) {
      VERIFY_CONTAINS(errorOf([&] { product({.memoryLimit = 4096}); }),
                      "in panels needs 16.0 KiB on the GPU, but the memory limit is 4.0 KiB");
    }
    QCOMPARE(usage().allocations, 0U);
  }

  void copiesArePinnedAndFreeToOverlapKernels() {
    for (const auto& [name, product] : products()) {
      startAfresh();
      product({});
      QCOMPARE(usage().overlappedUploads, 0U);
      startAfresh({.memoryBytes = 128 << 10});
      QVERIFY(product({}).streamed);
      QCOMPARE(usage().pageableBytes, 0U);
      QVERIFY2(usage().overlappedUploads >= 5, name.c_str());
      // A Gram kernel's one result leaves at the end.
      QVERIFY2(name == "Gram" || usage().overlappedDownloads > 0, name.c_str());
    }
  }

  void theLargeOperandDecidesThePanels() {
    const ProductSetup setup{.memoryLimit = 256 << 10};
    QCOMPARE(spmm(matrixOf(9000, 50, {1, 2}), 8, setup).layout,
             "RoDe, in panels of up to 1,008 rows");
    VERIFY_CONTAINS(spmm(matrixOf(2000, 50, {1, 2}), 32, setup).layout, "; sparse matrix resident");
    VERIFY_CONTAINS(spmm(matrixOf(50, 200, {40}), 100, setup).layout, "RoDe, resident");
    VERIFY_CONTAINS(spmm(matrixOf(50, 200, {40}), 200, setup).layout, "rows and 32 columns");
    VERIFY_CONTAINS(spmm(matrixOf(50, 9000, {40}), 8, setup).layout, "gathering rows of B");
    VERIFY_CONTAINS(sddmm(matrixOf(50, 9000, {40}), 8, setup).layout, "gathering rows of Y");
  }

  void aRowLargerThanTheLimitIsCut() {
    const ProductSetup setup{.memoryLimit = 64 << 10};
    const CompressedRows a = matrixOf(4, 4000, {3, 4000, 0, 3000});
    QVERIFY(spmm(a, 1, setup).layout.ends_with("4 rows"));
    QVERIFY(sddmm(a, 1, setup).layout.ends_with("4 rows"));
    // Pieces share columns, and begin and end within rows of B.
    const CompressedRows b = matrixOf(4000, 50, {0, 11, 1});
    QVERIFY(compareSpgemm(gpu_, trusted_, a.view(), b.view(), setup).streamed);
    QCOMPARE_LE(usage().peakDeviceBytes, 64U << 10);
  }

  void aMaskedProductSendsOneOperandOnceAndStreamsOnlyWhatItMust() {
    const CompressedRows square = matrixOf(300, 300, {3, 0, 40});
    const SparseView a = square.view();
    Trace trace;
    std::vector<double> out(a.entries());
    gpu_.multiplyMasked(a, a, a, out, {}, {.trace = &trace});
    auto totals = totalsOf(trace);
    QCOMPARE(totals["Upload Y"].bytes, compressedBytes(300, a.entries()));
    QVERIFY(!totals.contains("Upload X") && totals["Masked SpGEMM"].calls == 1);

    const auto layoutUnder = [&](std::uint64_t limit, const SparseView& x) {
      return compareMasked(gpu_, trusted_, a, x, a, {.memoryLimit = limit}).layout;
    };
    const CompressedRows other = matrixOf(300, 300, {20});
    QVERIFY(layoutUnder(110 << 10, a).ends_with("in panels of the mask"));
    QVERIFY(layoutUnder(110 << 10, other.view()).ends_with("of the mask, of X"));
    QVERIFY(layoutUnder(60 << 10, a).ends_with("of the mask, of X, of Y"));
  }

  void aHundredThousandEntriesGoThrough256KiB() {
    const CompressedRows a = matrixOf(10'000, 10'000, {10, 0, 35, 2, 3});
    const ProductSetup setup{.memoryLimit = 256 << 10};
    spmm(a, 32, setup);
    compareSpgemm(gpu_, trusted_, a.view(), matrixOf(10'000, 300, {2, 0, 3}).view(), setup);
    QCOMPARE_LE(usage().peakDeviceBytes, 256U << 10);
  }

  void aPreparedMatrixIsNotSentAgainAndOnlyNeededRowsOfBAre() {
    const auto bytesSent = [&](const CompressedRows& a, const ProductSetup& setup) {
      const auto prepared = gpu_.prepare(Kernel::Spmm, a.view(), 8, setup, {});
      Matrix c(a.view().rows(), 8);
      prepared->multiply(Matrix(a.columns, 8).view(), c.values(), {});
      startAfresh();
      prepared->multiply(Matrix(a.columns, 8).view(), c.values(), {});
      return usage().allocations == 0 ? usage().uploadedBytes : 0;
    };
    QCOMPARE(bytesSent(mixed_, {}), 1500U * 64);
    QCOMPARE(bytesSent(matrixOf(1, 50'000, {900}), {.memoryLimit = 128 << 10}), 900U * 64);
  }

  void onlyRowsOfSeveralSegmentsTakeAtomicsOrZeroing() {
    QVERIFY(!traceOfSpmm(gpu_, matrixOf(90, 600, {0, 5, 31, 33, 500, 540}), 6)
                 .contains("SpMM: clear shared rows"));
    QCOMPARE(usage().globalAtomics, 0U);
    QCOMPARE(
        traceOfSpmm(gpu_, matrixOf(3, 2000, {4, 1100, 40}), 6)["SpMM: clear shared rows"].bytes,
        6 * sizeof(double));
    QCOMPARE(usage().globalAtomics, 3U * 6);
  }

  void offsetsAndAddressesPassThirtyTwoBits() {
    constexpr std::uint64_t kEntry = (std::uint64_t{1} << 33) + 1;
    constexpr Index kIndex = 0xf0000000;
    constexpr std::uint64_t kCell = std::uint64_t{kIndex} * 2;
    // The emulator's memory is the host's. Arrays are given by where they would start.
    struct Arrays {
      gpu::Segment segment{kEntry, kIndex, 2, 0};
      alignas(32) std::array<Index, 4> indices{0, kIndex, kIndex + 1, 0};
      alignas(32) std::array<double, 4> values{0, 2, 3, 0}, b{1, 2, 10, 20}, c{}, sampled{};
    };
    const gpu::Memory memory(gpu::Place::Device, sizeof(Arrays), "test", nullptr);
    Arrays& on = *new (memory.data()) Arrays;
    gpu::SparseArguments<double> arguments{};
    arguments.matrix = {nullptr, startFor(&on.indices[1], kEntry), startFor(&on.values[1], kEntry)};
    arguments.segments = &on.segment;
    arguments.right = startFor(on.b.data(), kCell);
    arguments.left = arguments.result = startFor(on.c.data(), kCell);
    arguments.stride = 2;

    gpu::ComputeStreams streams(gpu::openDevice(), nullptr);
    gpu::launchSparse(streams, {Kernel::Spmm, {.segments = 1}, 2, 1}, arguments);
    streams.main.synchronize();
    QCOMPARE(on.c, (std::array<double, 4>{32, 64}));
    arguments.result = startFor(&on.sampled[1], kEntry);
    gpu::launchSparse(streams, {Kernel::Sddmm, {.segments = 1}, 2, 1}, arguments);
    streams.main.synchronize();
    QCOMPARE(on.sampled, (std::array<double, 4>{0, 160, 1600}));
  }

  void productsOfBillionsArePlannedAtOnce() {
    startAfresh({.memoryBytes = std::uint64_t{80} << 30});
    constexpr std::uint64_t kLong = 4'000'000'000;
    for (const ProductSizes& sizes :
         {ProductSizes{Kernel::Spmm, kLong, kLong, 128, 9 * kLong},
          ProductSizes{Kernel::Sddmm, 1000, kLong, kLong, kLong},
          ProductSizes{Kernel::Spgemm, kLong, kLong, kLong, 9 * kLong, 9 * kLong},
          denseSizes(kLong, 32, true, 32), denseSizes(kLong, kLong, false, kLong)}) {
      const MemoryPlan plan = gpu_.plan(sizes, {});
      QVERIFY2(plan.streamed && plan.bytes > 8 << 20 && plan.bytes <= plan.availableBytes,
               plan.layout.c_str());
    }
    const MemoryPlan masked =
        gpu_.planMasked({Kernel::Spgemm, kLong, kLong, kLong, 9 * kLong, 9 * kLong}, 9 * kLong, {});
    QVERIFY(masked.streamed && masked.bytes <= masked.availableBytes);
  }

  void spgemmIsRightAtTheEdgeOfEveryBin() {
    std::vector<std::size_t> lengths;
    for (std::size_t most = 24; most <= 3072; most *= 2)
      lengths.insert(lengths.end(), {most, most + 1});
    const CompressedRows b = matrixOf(lengths.size(), 900'000, lengths);
    CompressedRows a{lengths.size(), {0}, {}, {}};
    for (Index k = 0; k < lengths.size(); ++k) {
      a.indices.push_back(k);
      a.values.push_back(k + 1);
      a.offsets.push_back(k + 1);
    }
    compareSpgemm(gpu_, trusted_, a.view(), b.view(), {});
    QCOMPARE(usage().launches, 2U * (gpu::kHashBins + 1));
  }

  void spgemmReachesTheLastOfTwoToTheThirtyTwoColumns() {
    const CompressedRows a{2, {0, 2}, {0, 1}, {2, 3}};
    const CompressedRows b{
        std::size_t{1} << 32, {0, 2, 4}, {0, UINT32_MAX, 1 << 30, UINT32_MAX}, {1, 2, 3, 4}};
    const auto product = gpu_.prepare(a.view(), b.view(), {}, {});
    CompressedRows c{b.columns, product->count({}), Buffer<Index>(3), Buffer<double>(3)};
    QCOMPARE(c.offsets.back(), 3U);
    product->fill(c, {});
    QVERIFY((c.indices == Buffer<Index>{0, 1 << 30, UINT32_MAX}));
    QVERIFY((c.values == Buffer<double>{2, 9, 16}));
  }

  void everyWidthOfTheTallAndSkinnyKernelsIsRight() {
    for (std::size_t width = 1; width <= kTinyWidth; ++width) {
      const ProductSetup setup{width % 8 < 4 ? Precision::Float32 : Precision::Float64};
      const Matrix tall = randomMatrix(20'000 / (width + 4), width, 3);
      dense(tall.rows(), width, false, width * 7 % 64 + 1, setup);
      dense(tall.rows(), width, true, width * 7 % 64 + 1, setup);
      compareDense(gpu_, trusted_, tall, true, tall, setup);
      dense(140, 70, false, width, setup);
    }
  }

  void fewRowsSplitTheInnerDimensionAndManyDoNot() {
    // With so much memory, these are one panel.
    startAfresh({.memoryBytes = std::uint64_t{16} << 30, .device = emulator::DeviceModel::Small});
    const BackendPtr backend = openGpuBackend();
    const auto multiply = [&](std::size_t rows, std::size_t inner) {
      compareDense(*backend->multiplier(), trusted_, randomMatrix(rows, inner, 1), false,
                   randomMatrix(inner, 2, 2), {});
    };
    multiply(3200, 520);
    QCOMPARE(usage().globalAtomics, 0U);
    multiply(5, 6000);
    QCOMPARE_GT(usage().globalAtomics, 5U * 2 * 10);
  }

  void aMatrixTimesItselfIsSentAndReadOnce() {
    const Matrix a = randomMatrix(3000, 8, 1);
    QCOMPARE(traceOfDense(gpu_, a, true, a)["Gram"].bytes, (3000U + 8) * 64);
    QCOMPARE(usage().uploadedBytes, 3000U * 64);
  }

  void theLeastBytesAreEachOperandAndTheResultOnce() {
    auto totals = traceOfSpmm(gpu_, mixed_, 8);
    const KernelTotal& regular = totals["SpMM (regular)"];
    const KernelTotal& residue = totals["SpMM (residue)"];
    const double entries = mixed_.values.size();
    QCOMPARE(regular.flops + residue.flops, 16 * entries);
    VERIFY_NEAR(regular.leastBytes() + residue.leastBytes(), 12 * entries + 400 * 72 + 1500 * 64,
                2);
    const KernelTotal tiled =
        traceOfDense(gpu_, Matrix(200, 70), false, Matrix(70, 90))["Dense product"];
    QCOMPARE(tiled.leastBytes(), (200U * 70 + 70 * 90 + 200 * 90) * 8);
    QCOMPARE_GT(tiled.rereadBytes, 0U);
  }

  void theTraceFollowsDeviceMemoryAndHasALaneForEachStream() {
    Trace trace;
    Matrix c(400, 70);
    gpu_.prepare(Kernel::Spmm, mixed_.view(), 70, {.memoryLimit = 256 << 10}, {.trace = &trace})
        ->multiply(Matrix(1500, 70).view(), c.values(), {.trace = &trace});
    const std::vector<MemorySample> samples = trace.timeline().memory.at(0).samples;
    QCOMPARE(std::ranges::max(samples, {}, &MemorySample::bytes).bytes, usage().peakDeviceBytes);
    QCOMPARE(samples.back().bytes, 0U);
    std::map<std::string, std::uint64_t> bytes;
    for (const TraceEvent& event : trace.events()) bytes[event.lane] += event.bytes;
    QCOMPARE(bytes["GPU stream 3"], usage().uploadedBytes);
    QCOMPARE(bytes["GPU stream 4"], usage().downloadedBytes);
    QVERIFY(bytes.contains("GPU stream 1") && bytes.contains("GPU stream 2"));
  }

  void variantsRunOtherKernels() {
    const BackendPtr plain = backend_->variants(Kernel::Spmm).at(0).backend;
    const auto totals = traceOfSpmm(*plain->multiplier(), mixed_, 4);
    QVERIFY(totals.contains("SpMM (plain rows)") && !totals.contains("SpMM (regular)"));
    const BackendPtr tiled = backend_->variants(Kernel::Tsm2L).at(0).backend;
    const Matrix a(9, 9);
    QVERIFY(traceOfDense(*tiled->multiplier(), a, false, a).contains("Dense product"));
    QVERIFY(traceOfDense(gpu_, a, false, a).contains("TSM2L"));
    QCOMPARE(backend_->variants(Kernel::Mttkrp).size(), 5U);
    QVERIFY(backend_->variants(Kernel::Spgemm).empty());
  }

  void ceilingsAreMeasuredUnlessThereIsNoMemory() {
    const Ceilings all = backend_->measureCeilings().value();
    for (const double rate :
         {all.bytesPerSecond, all.doubleFlops, all.singleFlops, all.linkBytesPerSecond}) {
      QVERIFY(std::isfinite(rate) && rate > 0);
    }
    startAfresh({.memoryBytes = 300});
    QVERIFY(!backend_->measureCeilings());
  }

  void aStopBetweenPanelsLeavesThePreparedMatrixUsable() {
    const auto prepared =
        gpu_.prepare(Kernel::Spmm, mixed_.view(), 9, {.memoryLimit = 32 << 10}, {});
    const Matrix b = randomMatrix(1500, 9, 1);
    std::stop_source source;
    double reached = 0;
    const Job job{.stop = source.get_token(), .onProgress = [&](const Progress& progress) {
                    reached = progress.fraction.value();
                    if (reached > 0.5) source.request_stop();
                  }};
    Matrix abandoned(400, 9);
    QVERIFY_THROWS_EXCEPTION(
        Stopped, prepared->multiply(Matrix(1500, 9, 1).view(), abandoned.values(), job));
    QCOMPARE_LT(reached, 0.6);

    const Matrix before = abandoned;
    Matrix actual(400, 9);
    Matrix expected(400, 9);
    prepared->multiply(b.view(), actual.values(), {});
    trusted_.prepare(Kernel::Spmm, mixed_.view(), 9, {}, {})
        ->multiply(b.view(), expected.values(), {});
    QCOMPARE_LT(productDifference(actual.values(), expected.values()), 1e-12);
    QVERIFY(abandoned == before);
  }

  void twoProductsShareTheDevice() {
    const auto job = [&](const char* name) {
      return errorOf([&] { products()[name]({.memoryLimit = 200 << 10}); });
    };
    auto other = std::async(std::launch::async, job, "SpGEMM");
    QCOMPARE(job("SpMM"), "(no error)");
    QCOMPARE(other.get(), "(no error)");
  }
};

QTEST_GUILESS_MAIN(GpuProductsTest)
#include "products_test.moc"
