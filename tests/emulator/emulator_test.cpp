#include "fibra/emulator/emulator.hpp"

#include <QTest>
#include <algorithm>
#include <numeric>
#include <set>
#include <thread>

#include "broken_kernels.hpp"
#include "fibra/testing/support.hpp"
#include "rig.hpp"

using namespace fibra;
using namespace fibra::emulator::rig;
using namespace fibra::gpu;
using testing::errorOf;

namespace {

using Numbers = std::vector<double>;
constexpr std::uint64_t kBytes = kTestNumbers * sizeof(double);

struct TestLaunch {
  unsigned blocks = 1;
  unsigned blocksInY = 1;
  unsigned threads = kTestNumbers;
  unsigned sharedBytes = kBytes;
  bool asks = true;  ///< For that much shared memory, first.
};

void launchTest(const Stream& stream, TestKernel kernel, double* numbers,
                const TestLaunch& shape = {}) {
  if (shape.asks) {
    must(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                              shape.sharedBytes));
  }
  stream.launch({shape.blocks, shape.blocksInY}, shape.threads, shape.sharedBytes, kernel, numbers);
}

/// A buffer and a stream.
struct Rig {
  Memory memory = Memory::onDevice(kBytes);
  Stream stream;

  void clear() { stream.zero(memory.numbers(), kBytes); }
  void queue(TestKernel kernel, const TestLaunch& shape = {}) {
    launchTest(stream, kernel, memory.numbers(), shape);
  }
  Numbers read(const Stream& through) const {
    Numbers numbers(kTestNumbers);
    through.download(numbers.data(), memory.numbers(), kBytes);
    through.synchronize();
    return numbers;
  }
  Numbers run(TestKernel kernel, const TestLaunch& shape = {}) {
    clear();
    queue(kernel, shape);
    return read(stream);
  }
};

std::string failureOf(TestKernel kernel, const TestLaunch& shape = {}) {
  Rig rig;
  return errorOf([&] {
    rig.queue(kernel, shape);
    rig.stream.synchronize();
  });
}

bool allPoisoned(const Numbers& numbers) {
  return std::ranges::all_of(numbers, [](double number) { return std::isnan(number); });
}

}  // namespace

class EmulatorTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() {
    qunsetenv("FIBRA_EMULATOR_DEVICE");
    qunsetenv("FIBRA_EMULATOR_PACE");
  }
  void init() { emulator::configure({}); }

  void aBrokenKernelIsStopped_data() {
    QTest::addColumn<int>("row");
    int row = 0;
    for (const BrokenKernel& broken : brokenKernels()) QTest::newRow(broken.name) << row++;
  }
  void aBrokenKernelIsStopped() {
    QFETCH(int, row);
    const BrokenKernel broken = brokenKernels()[row];
    for (std::uint64_t seed = 1; seed <= 8; ++seed) {
      emulator::configure({.seed = seed});
      VERIFY_CONTAINS(failureOf(broken.kernel), broken.complaint);
    }
    VERIFY_CONTAINS(errorOf([] { Rig(); }), broken.complaint);
    emulator::configure({});
    QCOMPARE(Rig().run(addOne), Numbers(kTestNumbers, 1));
  }

  void afterAFaultEveryCallFailsInEveryThread() {
    Rig rig;
    const Event event;
    rig.stream.record(event);
    emulator::configure({.failingLaunch = 2});
    QCOMPARE(rig.run(addOne), Numbers(kTestNumbers, 1));
    VERIFY_CONTAINS(errorOf([&] { rig.run(addOne); }), "a fault that was asked for");

    std::size_t bytes = 0;
    float time = 0;
    int blocks = 0;
    const std::vector<std::function<void()>> calls{
        [] { Memory::onDevice(8); },
        [] { Memory::pinned(8); },
        [] { Stream(); },
        [] { Event(); },
        [&] { rig.clear(); },
        [&] { rig.queue(addOne, {.asks = false}); },
        [&] { rig.stream.download(&bytes, rig.memory.numbers(), 8); },
        [&] { rig.stream.record(event); },
        [&] { rig.stream.wait(event); },
        [&] { rig.stream.synchronize(); },
        [&] { event.synchronize(); },
        [&] { must(cudaEventElapsedTime(&time, event.handle(), event.handle())); },
        [&] { must(cudaMemGetInfo(&bytes, &bytes)); },
        [&] { must(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, addOne, 64, 0)); },
        [] { must(cudaFuncSetAttribute(addOne, cudaFuncAttributeMaxDynamicSharedMemorySize, 8)); },
        [] { must(cudaSetDevice(0)); },
        [] { must(cudaDeviceSynchronize()); },
        [] { must(cudaGetLastError()); }};
    for (const auto& call : calls) {
      std::string error;
      std::thread([&] { error = errorOf(call); }).join();
      QCOMPARE(error, "a fault that was asked for");
    }
  }

  void workBehindAFaultNeverRuns() {
    emulator::configure({.failingLaunch = 1});
    Rig rig;
    const Stream other;
    rig.queue(addOne);
    other.zero(rig.memory.numbers(), kBytes);
    QVERIFY_THROWS_EXCEPTION(Error, rig.stream.synchronize());
    emulator::configure({});
    QVERIFY(allPoisoned(rig.read(other)));
  }

  void aFailedAllocationDoesNoHarm() {
    emulator::configure({.failingAllocation = 2});
    const Memory first = Memory::pinned(8);
    QCOMPARE(errorOf([] { Memory::onDevice(8); }), "out of memory");
    QCOMPARE(Rig().run(addOne), Numbers(kTestNumbers, 1));
  }

  void aFullMaskInAPartialWarpIsRefused() {
    VERIFY_CONTAINS(failureOf(passRoundWarp(true), {.threads = 40}), "names an absent lane");
  }

  void launchesBeyondTheHardwareAreRefused() {
    VERIFY_CONTAINS(failureOf(addOne, {.threads = 1025}), "thread block is empty or too large");
    VERIFY_CONTAINS(failureOf(addOne, {.blocks = 1U << 31}), "grid is empty or too large");
    VERIFY_CONTAINS(failureOf(addOne, {.blocksInY = 65'536}), "grid is empty or too large");
    VERIFY_CONTAINS(failureOf(useHalfWarps, {.sharedBytes = 49 << 10, .asks = false}),
                    "too much shared memory");
    QCOMPARE(failureOf(addOne, {.sharedBytes = 64 << 10}), "(no error)");
    VERIFY_CONTAINS(failureOf(addOne, {.sharedBytes = 65 << 10}), "too much shared memory");
  }

  void anH100HasMoreRoom() {
    emulator::configure({.device = emulator::DeviceModel::H100});
    cudaDeviceProp properties{};
    must(cudaGetDeviceProperties(&properties, 0));
    QCOMPARE(properties.multiProcessorCount, 132);
    VERIFY_CONTAINS(failureOf(addOne, {.sharedBytes = 228 << 10}), "too much shared memory");
    QCOMPARE(failureOf(addOne, {.sharedBytes = 227 << 10}), "(no error)");
    emulator::configure({});
    VERIFY_CONTAINS(failureOf(addOne, {.sharedBytes = 65 << 10, .asks = false}), "too much shared");
  }

  void onlyGlobalAtomicsFlushSubnormals() {
    const Numbers sums = Rig().run(addSubnormals, {.threads = 1});
    QVERIFY(sums[0] == 0);
    QVERIFY(sums[1] == kSubnormal);
  }

  void hostPointersAreRefused() {
    Rig rig;
    Numbers onHeap(kTestNumbers);
    std::array<double, kTestNumbers> onStack{};
    const Memory pinned = Memory::pinned(kBytes);
    for (double* host : {onHeap.data(), onStack.data(), pinned.numbers()}) {
      VERIFY_CONTAINS(errorOf([&] { launchTest(rig.stream, addOne, host); }), "host pointer");
    }
  }

  void copiesMustStayInTheirBuffersAndGoTheRightWay() {
    Rig rig;
    Numbers host(kTestNumbers + 1);
    VERIFY_CONTAINS(errorOf([&] { rig.stream.upload(rig.memory.numbers(), host.data(), 513); }),
                    "leaves its buffer");
    VERIFY_CONTAINS(errorOf([&] { rig.stream.upload(host.data(), rig.memory.numbers(), 8); }),
                    "wrong way");
    VERIFY_CONTAINS(errorOf([&] { rig.stream.zero(rig.memory.numbers() + 1, kBytes); }),
                    "leaves its buffer");
  }

  void warpCallsGiveWhatCudaDefines() {
    const Numbers sums = Rig().run(useHalfWarps);
    QCOMPARE(sums[1], 0.0 + 0x1111 + 0x3 + 100 + 30'000);
    QCOMPARE(sums[20], 21.0 + 0x11110000 + 0x300000 + 1700 + 220'000);
    QCOMPARE(sums[63], 30.0 + 0x11110000 + 0xc0000000 + 2800 + 310'000);
  }

  void aMissingBarrierGivesAWrongAnswer() {
    Numbers right(kTestNumbers);
    std::iota(right.begin(), right.end(), 0);
    for (const auto passRound : {passRoundBlock, passRoundWarp}) {
      QCOMPARE(Rig().run(passRound(true)), right);
      QVERIFY(Rig().run(passRound(false)) != right);
    }
  }

  void blocksRunInAnOrderThatTheSeedDecides() {
    const auto orderWith = [](std::uint64_t seed) {
      emulator::configure({.seed = seed});
      return Rig().run(listBlocks, {.blocks = kTestNumbers - 1});
    };
    const Numbers order = orderWith(1);
    QCOMPARE(std::set(order.begin(), order.end()).size(), kTestNumbers);
    QCOMPARE(orderWith(1), order);
    QVERIFY(orderWith(2) != order);
  }

  void freshMemoryIsPoisoned() {
    Rig rig;
    QVERIFY(allPoisoned(rig.read(rig.stream)));
    QVERIFY(allPoisoned(rig.run(copySharedMemory, {.blocks = 2})));
  }

  void memoryEndsWhereItIsSetTo() {
    emulator::configure({.memoryBytes = 1024});
    const Memory first = Memory::onDevice(513);
    std::size_t free = 0;
    std::size_t total = 0;
    must(cudaMemGetInfo(&free, &total));
    QCOMPARE(free, 256U);
    QCOMPARE(errorOf([] { Memory::onDevice(257); }), "out of memory");
  }

  void theHostSeesNothingBeforeItWaits() {
    Rig rig;
    double number = 7;
    rig.clear();
    rig.stream.download(&number, rig.memory.numbers(), sizeof number);
    QCOMPARE(number, 7);
    rig.stream.synchronize();
    QCOMPARE(number, 0);
  }

  void eagerWorkIsDoneAtOnce() {
    emulator::configure({.pace = emulator::Pace::Eager});
    Rig rig;
    double number = 7;
    rig.clear();
    rig.stream.download(&number, rig.memory.numbers(), sizeof number);
    QCOMPARE(number, 0);
  }

  void freeingWaitsForAllStreams() {
    Rig rig;
    double number = 7;
    rig.clear();
    rig.stream.download(&number, rig.memory.numbers(), sizeof number);
    Memory::pinned(8);
    QCOMPARE(number, 0);
  }

  void aStreamSeesAnothersWorkOnlyIfItWaits() {
    Rig rig;
    const Stream other;
    const Event cleared;
    rig.clear();
    rig.stream.record(cleared);
    rig.queue(addOne);
    QVERIFY(allPoisoned(rig.read(other)));
    other.wait(cleared);
    QCOMPARE(rig.read(other), Numbers(kTestNumbers, 0));
  }

  void streamsThatDoNotWaitForEachOtherRace() {
    std::set<double> outcomes;
    for (std::uint64_t seed = 1; seed <= 16; ++seed) {
      emulator::configure({.seed = seed});
      Rig rig;
      rig.run(addOne);
      const Stream other;
      const Event added;
      rig.clear();
      launchTest(other, addOne, rig.memory.numbers());
      other.record(added);
      rig.stream.wait(added);
      outcomes.insert(rig.read(rig.stream)[0]);
    }
    QCOMPARE(outcomes, (std::set<double>{0, 1}));
  }

  void theEnvironmentGivesTheSettings() {
    qputenv("FIBRA_EMULATOR_MEMORY", "4096");
    qputenv("FIBRA_EMULATOR_SEED", "9");
    qputenv("FIBRA_EMULATOR_FAULT", "wrong-sums");
    qputenv("FIBRA_EMULATOR_FAILING_ALLOCATION", "3");
    qputenv("FIBRA_EMULATOR_FAILING_LAUNCH", "5");
    qputenv("FIBRA_EMULATOR_DEVICE", "h100");
    qputenv("FIBRA_EMULATOR_PACE", "eager");
    const emulator::Settings settings = emulator::settingsFromEnvironment();
    QCOMPARE(settings.memoryBytes, 4096U);
    QCOMPARE(settings.seed, 9U);
    QCOMPARE(settings.fault, emulator::Fault::WrongSums);
    QCOMPARE(settings.failingAllocation, 3U);
    QCOMPARE(settings.failingLaunch, 5U);
    // A test's own settings keep these two.
    QCOMPARE(emulator::Settings{}.device, emulator::DeviceModel::H100);
    QCOMPARE(emulator::Settings{}.pace, emulator::Pace::Eager);

    for (const char* name :
         {"FIBRA_EMULATOR_FAILING_LAUNCH", "FIBRA_EMULATOR_PACE", "FIBRA_EMULATOR_DEVICE"}) {
      qputenv(name, "2nd");
      VERIFY_CONTAINS(errorOf(emulator::settingsFromEnvironment), name);
    }
  }
};

QTEST_GUILESS_MAIN(EmulatorTest)
#include "emulator_test.moc"
