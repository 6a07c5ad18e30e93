#include "fibra/base/kernel_rates.hpp"

#include <QTest>

#include "fibra/base/parallel.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/testing/support.hpp"

using namespace fibra;

namespace {

constexpr std::uint64_t kGiga = 1'000'000'000;

KernelRates ratesOnACpu(const KernelTotal& kernel) {
  Profile profile;
  profile.cpu = {50e9,
                 100e9,
                 200e9,
                 0,
                 {{"L2", 1 << 20, 300e9, 200e9},
                  {"L3", 32 << 20, 150e9, 80e9},
                  {"memory", UINT64_MAX, 50e9, 20e9}}};
  return ratesOf(kernel, profile);
}

KernelTotal gathering(std::uint64_t tableBytes, double seconds) {
  return {.name = "SpMM",
          .calls = 1,
          .seconds = seconds,
          .bytes = 42 * kGiga,
          .flops = 10 * kGiga,
          .rereadBytes = 40 * kGiga,
          .tableBytes = tableBytes};
}

}  // namespace

class KernelRatesTest : public QObject {
  Q_OBJECT

 private slots:
  void streamingIsBoundByMemoryEvenIfItsPagesAreNew() {
    KernelTotal kernel{
        .name = "SpMM", .calls = 1, .seconds = 1, .bytes = 40 * kGiga, .flops = kGiga};
    QCOMPARE(ratesOnACpu(kernel).cause, Cause::Memory);
    kernel.seconds = 10;
    QCOMPARE(ratesOnACpu(kernel).cause, Cause::Other);
    kernel.systemSeconds = 9;
    QCOMPARE(ratesOnACpu(kernel).cause, Cause::Memory);
    VERIFY_CONTAINS(ratesOnACpu(kernel).verdict, "90% of the time went to the system");
  }

  void gathersNameTheCacheThatTheirTableOverflows() {
    const KernelRates rates = ratesOnACpu(gathering(8 << 20, 0.6));
    VERIFY_CONTAINS(rates.verdict, "gathers from a table of 8.0 MiB that overflows L2");
    QCOMPARE(rates.bytesCeiling, 80e9);
    QCOMPARE(rates.leastBytesCeiling, 50e9);
    VERIFY_CONTAINS(ratesOnACpu(gathering(1 << 30, 2.5)).verdict, "overflows L3");
    // Too quick to have come from memory.
    VERIFY_CONTAINS(ratesOnACpu(gathering(1 << 30, 0.22)).verdict, "the nearest cache");
  }

  void oneLongTaskIsAnImbalance() {
    if (availableThreads() < 2) QSKIP("There is one thread");
    Trace trace;
    {
      const TraceScope scope(&trace, {.name = "rows", .mode = 2});
      parallelFor(2, [](std::size_t row) { QTest::qSleep(row == 0 ? 300 : 0); });
    }
    KernelTotal kernel = trace.totals().at(0);
    kernel.flops = 1;
    QCOMPARE(titleOf(kernel), "rows, mode 2");
    QCOMPARE(ratesOnACpu(kernel).cause, Cause::Imbalance);
  }
};

QTEST_APPLESS_MAIN(KernelRatesTest)
#include "kernel_rates_test.moc"
