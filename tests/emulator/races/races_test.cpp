#include <nvtx3/nvToolsExt.h>

#include <QTest>
#include <cub/device/device_radix_sort.cuh>
#include <thread>

#include "../rig.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/compute/self_test.hpp"
#include "fibra/emulator/emulator.hpp"
#include "fibra/gpu/gpu_backend.hpp"
#include "fibra/reference/reference_backend.hpp"
#include "fibra/testing/support.hpp"
#include "racy_kernels.hpp"

using namespace fibra;
using namespace fibra::emulator;
using namespace fibra::emulator::races;
using namespace fibra::emulator::rig;
using enum AccessKind;

namespace {

constexpr int kNumbers = 512;  // Several of the shadow's pages.
constexpr std::size_t kBytes = kNumbers * sizeof(double);
constexpr std::array kNames{"a read", "a read-only load", "an atomic", "a write"};
constexpr std::array<std::pair<AccessKind, AccessKind>, 7> kConflicts{{{Read, Write},
                                                                       {Write, Read},
                                                                       {Write, Write},
                                                                       {Atomic, Read},
                                                                       {Read, Atomic},
                                                                       {Atomic, Write},
                                                                       {Write, Atomic}}};
const std::string kNoFinding = "(no error)";

const char* nameOf(AccessKind kind) { return kNames[static_cast<std::size_t>(kind)]; }
std::string placeOf(AccessKind kind) { return formatted("at racy_kernels.cu:{}", lineOf(kind)); }

struct Rig {
  Memory device = Memory::onDevice(kBytes);
  Memory other = Memory::onDevice(kBytes);
  Memory pinned = Memory::pinned(kBytes);
  Stream a;
  Stream b;

  void touch(const Stream& stream, AccessKind kind, int index = 0) const {
    stream.launch(1, 1, sizeof(double), touchOnce, device.numbers(), index, kind);
  }
  void upload(const Stream& stream) const {
    stream.upload(device.numbers(), pinned.numbers(), kBytes);
  }
  void download(const Stream& stream) const {
    stream.download(pinned.numbers(), device.numbers(), kBytes);
  }
  void sort(const Stream& stream) const {
    const auto array = [&](int k) {
      return reinterpret_cast<std::uint32_t*>(device.numbers()) + 8 * k;
    };
    cub::DoubleBuffer keys(array(0), array(1));
    cub::DoubleBuffer values(array(2), array(3));
    std::size_t bytes = 2 * kBytes;
    must(cub::DeviceRadixSort::SortPairs(space.numbers(), bytes, keys, values, 8, 0, 32,
                                         stream.handle()));
  }

  Memory space = Memory::onDevice(2 * kBytes);
};

/// The finding, if it is the same in kind however the work is ordered and paced.
std::string findingOf(const std::function<void(const Rig&)>& queue) {
  std::string first;
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    configure(
        {.seed = seed, .pace = seed % 2 == 0 ? Pace::Eager : Pace::Lazy, .survivesFindings = true});
    const Rig rig;
    const std::string finding = testing::errorOf([&] {
      queue(rig);
      must(cudaDeviceSynchronize());
    });
    if (seed == 1) first = finding;
    if (finding.substr(0, finding.find('\n')) != first.substr(0, first.find('\n'))) {
      return formatted("Seed {} disagrees", seed);
    }
  }
  return first;
}

std::string findingOf(const Duel& plan) {
  return findingOf([&](const Rig& rig) {
    rig.a.launch(kRacyBlocks, kRacyThreads, sizeof(double), duel, rig.device.numbers(), plan);
  });
}

}  // namespace

/// A planted fault for each kind of finding, beside its twin that is ordered as it should be.
class RacesTest : public QObject {
  Q_OBJECT

 private slots:
  void threadsOfOneBlockRaceUnlessTheyMeet_data() {
    QTest::addColumn<Duel>("plan");
    for (const auto& [first, second] : kConflicts) {
      for (const bool shared : {true, false}) {
        for (const unsigned thread : {20, 40}) {
          QTest::addRow("%s, then %s by thread %u, %s", nameOf(first), nameOf(second), thread,
                        shared ? "shared" : "global")
              << Duel{first, second, shared, thread};
        }
      }
    }
  }
  void threadsOfOneBlockRaceUnlessTheyMeet() {
    QFETCH(Duel, plan);
    const bool oneWarp = plan.secondThread < 32;
    const std::string finding = findingOf(plan);
    VERIFY_CONTAINS(finding, formatted("a race between {} in {} memory, at byte 0",
                                       oneWarp ? "lanes of a warp" : "warps",
                                       plan.shared ? "shared" : "global"));
    for (const auto& [kind, thread] :
         {std::pair(plan.first, 0U), {plan.second, plan.secondThread}}) {
      VERIFY_CONTAINS(finding, formatted("{} by thread {} of block 0 of the kernel "
                                         "fibra::emulator::races::duel\n    {}",
                                         nameOf(kind), thread, placeOf(kind)));
    }
    plan.meeting = oneWarp ? Meeting::Warp : Meeting::Block;
    QCOMPARE(findingOf(plan), kNoFinding);
  }

  void aMeetingOrdersOnlyThoseWhoAttend() {
    const auto with = [](Meeting meeting, unsigned thread) {
      return findingOf({Write, Read, true, thread, meeting});
    };
    VERIFY_CONTAINS(with(Meeting::Shuffle, 20), "between lanes");
    VERIFY_CONTAINS(with(Meeting::HalfWarps, 20), "between lanes");
    QCOMPARE(with(Meeting::HalfWarps, 15), kNoFinding);
    VERIFY_CONTAINS(with(Meeting::Relay, 21), "between lanes");
    QCOMPARE(with(Meeting::Relay, 20), kNoFinding);
    VERIFY_CONTAINS(with(Meeting::Warp, 32), "between warps");
    QCOMPARE(with(Meeting::None, 0), kNoFinding);
  }

  void blocksRaceInGlobalMemoryWhateverTheyDo() {
    for (const auto& [first, second] : kConflicts) {
      const std::string finding = findingOf({first, second, false, kRacyThreads, Meeting::Block});
      VERIFY_CONTAINS(finding, "a race between blocks in global memory");
      VERIFY_CONTAINS(finding, formatted("{} by thread 0 of block 0", nameOf(first)));
      VERIFY_CONTAINS(finding, formatted("{} by thread 0 of block 1", nameOf(second)));
      QCOMPARE(findingOf({first, second, true, kRacyThreads}), kNoFinding);
    }
  }

  void readsAndAtomicsDoNotRaceWithTheirLike() {
    for (const AccessKind kind : {Read, ReadOnlyLoad, Atomic}) {
      for (const unsigned thread : {20U, 40U, kRacyThreads}) {
        QCOMPARE(findingOf({kind, kind, false, thread}), kNoFinding);
      }
      QCOMPARE(findingOf([&](const Rig& rig) {
                 rig.touch(rig.a, kind);
                 rig.touch(rig.b, kind);
               }),
               kNoFinding);
    }
  }

  void onlyTheSameBytesRace() {
    const auto bytes = [](unsigned sharing) {
      return findingOf([&](const Rig& rig) {
        auto* first = reinterpret_cast<unsigned char*>(rig.device.numbers());
        rig.a.launch(1, 2, 0, writeBytes, first + 5, sharing);
      });
    };
    VERIFY_CONTAINS(bytes(2), "between lanes of a warp in global memory, at byte 5");
    QCOMPARE(bytes(1), kNoFinding);
    const auto vector = [](unsigned index) {
      return findingOf([&](const Rig& rig) {
        rig.a.launch(1, 2, 0, writeVectorAndNumber, rig.device.numbers(), index);
      });
    };
    VERIFY_CONTAINS(vector(1), "between lanes of a warp in global memory, at byte 8");
    VERIFY_CONTAINS(vector(1), "at pack.cuh:");
    VERIFY_CONTAINS(vector(1), ", from racy_kernels.cu:");
    QCOMPARE(vector(2), kNoFinding);
  }

  void aLaunchMayNotWriteWhatItLoadsAsReadOnly() {
    for (const AccessKind change : {Write, Atomic}) {
      for (const auto& [first, second] :
           {std::pair(change, ReadOnlyLoad), {ReadOnlyLoad, change}}) {
        const std::string finding = findingOf({first, second, false, 40, Meeting::Block});
        VERIFY_CONTAINS(finding, "a read-only load of what its launch writes");
        VERIFY_CONTAINS(finding, placeOf(ReadOnlyLoad));
        QCOMPARE(findingOf([&](const Rig& rig) {
                   rig.touch(rig.a, first);
                   rig.touch(rig.a, second);
                 }),
                 kNoFinding);
      }
    }
  }

  void sharedMemoryMustBeWrittenFirstByEachBlock() {
    for (const AccessKind kind : {Read, Atomic}) {
      const std::string finding = findingOf([&](const Rig& rig) {
        rig.a.launch(1, 1, sizeof(double), touchOnce, nullptr, 0, Write);
        rig.a.launch(1, 1, sizeof(double), touchOnce, nullptr, 0, kind);
      });
      VERIFY_CONTAINS(finding, "a use of shared memory before any write");
      VERIFY_CONTAINS(finding, placeOf(kind));
    }
  }

  void aPlainReadMustStayInItsBuffer() {
    const auto global = [](int index) {
      return findingOf([&](const Rig& rig) { rig.touch(rig.a, Read, index); });
    };
    VERIFY_CONTAINS(global(kNumbers), "an access outside the launch's global memory");
    VERIFY_CONTAINS(global(-1), placeOf(Read));
    QCOMPARE(global(kNumbers - 1), kNoFinding);
    VERIFY_CONTAINS(findingOf([](const Rig& rig) {
                      rig.a.launch(1, 1, sizeof(double), touchOnce, nullptr, 1, Read);
                    }),
                    "an access outside the launch's shared memory");
  }

  void kernelsOfTwoStreamsRaceUnlessSomethingWaits() {
    const std::vector<std::function<void(const Rig&)>> waits{
        [](const Rig& rig) { rig.b.wait(rig.a); }, [](const Rig& rig) { rig.a.synchronize(); },
        [](const Rig&) { must(cudaDeviceSynchronize()); },
        [](const Rig& rig) {
          const Event done;
          rig.a.record(done);
          done.synchronize();
        },
        [](const Rig& rig) {
          const Stream third;
          third.wait(rig.a);
          rig.b.wait(third);
        }};
    for (const auto& [first, second] : kConflicts) {
      const auto with = [&](const auto& between) {
        return findingOf([&](const Rig& rig) {
          rig.touch(rig.a, first);
          between(rig);
          rig.touch(rig.b, second);
        });
      };
      const std::string finding = with([](const Rig& rig) { rig.b.synchronize(); });
      VERIFY_CONTAINS(finding, "a race between streams in global memory");
      VERIFY_CONTAINS(finding, "touchOnce\n    " + placeOf(first));
      VERIFY_CONTAINS(finding, "touchOnce\n    " + placeOf(second));
      for (const auto& wait : waits) QCOMPARE(with(wait), kNoFinding);
    }
  }

  void anEventOrdersOnlyWhatCameBeforeIt() {
    VERIFY_CONTAINS(findingOf([](const Rig& rig) {
                      rig.b.wait(rig.a);
                      rig.touch(rig.a, Write);
                      rig.touch(rig.b, Read);
                    }),
                    "between streams");
  }

  void aWriteMustWaitForEveryReader() {
    for (const bool both : {false, true}) {
      const std::string finding = findingOf([&](const Rig& rig) {
        rig.touch(rig.a, Read);
        rig.touch(rig.b, Read);
        rig.touch(rig.b, Read);
        if (both) rig.b.wait(rig.a);
        rig.touch(rig.b, Write);
      });
      VERIFY_CONTAINS(finding, both ? kNoFinding : "between streams");
    }
  }

  void copiesClearingsAndSortsRaceToo_data() {
    using Queue = std::function<void(const Rig&, const Stream&)>;
    QTest::addColumn<Queue>("first");
    QTest::addColumn<Queue>("second");
    QTest::addColumn<std::string>("place");
    const auto kernel = [](AccessKind kind, int index) -> Queue {
      return [=](const Rig& rig, const Stream& stream) { rig.touch(stream, kind, index); };
    };
    const Queue clear = [](const Rig& rig, const Stream& stream) {
      stream.zero(rig.device.numbers() + 1, 8);
    };
    const Queue fetchOther = [](const Rig& rig, const Stream& stream) {
      stream.download(rig.pinned.numbers(), rig.other.numbers(), kBytes);
    };
    const auto row = [](const char* name, const Queue& first, const Queue& second,
                        const char* place) {
      QTest::newRow(name) << first << second << std::string(place);
    };
    row("upload, read", &Rig::upload, kernel(Read, 300), "global memory, at byte 2400");
    row("write, download", kernel(Write, 300), &Rig::download, "global memory, at byte 2400");
    row("clearing, atomic", clear, kernel(Atomic, 1), "global memory, at byte 8");
    row("upload, clearing", &Rig::upload, clear, "global memory, at byte 8");
    row("sort, read", &Rig::sort, kernel(Read, 2), "global memory, at byte 16");
    row("two downloads", &Rig::download, fetchOther, "pinned memory");
    row("download, upload", fetchOther, &Rig::upload, "pinned memory");
  }
  void copiesClearingsAndSortsRaceToo() {
    using Queue = std::function<void(const Rig&, const Stream&)>;
    QFETCH(Queue, first);
    QFETCH(Queue, second);
    QFETCH(std::string, place);
    for (const bool waits : {false, true}) {
      const std::string finding = findingOf([&](const Rig& rig) {
        nvtxRangePushA("The first");
        first(rig, rig.a);
        nvtxRangePop();
        if (waits) rig.b.wait(rig.a);
        second(rig, rig.b);
      });
      VERIFY_CONTAINS(finding, waits ? kNoFinding : "a race between streams in " + place);
      if (!waits) VERIFY_CONTAINS(finding, " \"The first\"");
    }
  }

  void aCopyBetweenAKernelsNumbersDoesNotRace() {
    QCOMPARE(findingOf([](const Rig& rig) {
               rig.touch(rig.a, Write, 0);
               rig.touch(rig.a, Write, 300);
               rig.b.upload(rig.device.numbers() + 1, rig.pinned.numbers(), 299 * sizeof(double));
             }),
             kNoFinding);
  }

  void theHostMustWaitBeforeItWritesToACopysMemory() {
    for (const auto copy : {&Rig::upload, &Rig::download}) {
      for (const bool waits : {false, true}) {
        const std::string finding = findingOf([&](const Rig& rig) {
          std::invoke(copy, rig, rig.a);
          (waits ? rig.a : rig.b).synchronize();
          rig.pinned.numbers()[300] = 7;
        });
        VERIFY_CONTAINS(finding, waits ? kNoFinding : "a race between the host and the device");
      }
    }
  }

  void aSpoiltUploadIsFoundBeforeAKernelFaults() {
    configure({.pace = Pace::Lazy, .survivesFindings = true});
    const Rig rig;
    rig.upload(rig.a);
    rig.pinned.numbers()[0] = 7;
    rig.touch(rig.a, ReadOnlyLoad, kNumbers);
    VERIFY_CONTAINS(testing::errorOf([&] { rig.a.synchronize(); }), "the host and the device");
  }

  void theHostReadsPoisonBeforeItHasWaitedForADownload() {
    configure({.pace = Pace::Lazy});
    const Rig rig;
    rig.pinned.numbers()[0] = 7;
    rig.a.zero(rig.device.numbers(), kBytes);
    rig.download(rig.a);
    QVERIFY(std::isnan(rig.pinned.numbers()[0]));
    rig.a.synchronize();
    QCOMPARE(rig.pinned.numbers()[0], 0);

    // An earlier upload still needs what is there.
    rig.pinned.numbers()[0] = 7;
    rig.upload(rig.a);
    rig.download(rig.a);
    rig.a.synchronize();
    QCOMPARE(rig.pinned.numbers()[0], 7);
  }

  /// As a pool does it: each job has a thread and a stream, and takes over the last one's memory.
  void memoryMayPassBetweenJobsAfterAHostWait() {
    constexpr int kJobs = 70;
    for (const int careless : {-1, kJobs - 2}) {
      const std::string finding = findingOf([&](const Rig& rig) {
        const std::vector<Stream> streams(kJobs);
        for (int job = 0; job < kJobs; ++job) {
          std::thread([&] {
            testing::errorOf([&] {
              rig.touch(streams[job], Write);
              if (job == careless) return;
              rig.pinned.numbers()[0] = job;
              streams[job].upload(rig.other.numbers(), rig.pinned.numbers(), kBytes);
              streams[job].synchronize();
            });
          }).join();
        }
      });
      VERIFY_CONTAINS(finding, careless < 0 ? kNoFinding : "a race between streams in global");
    }
  }

  void theSelfTestHasNoFinding() {
    for (const DeviceModel device : {DeviceModel::Small, DeviceModel::H100}) {
      configure({.device = device, .survivesFindings = true});
      QCOMPARE(testing::errorOf([] { selfTest(*openGpuBackend(), *makeReferenceBackend()); }),
               kNoFinding);
      QCOMPARE_GT(usage().checkedAccesses, usage().launches);
    }
  }

  void destroyingAStreamIsNoWait() {
    VERIFY_CONTAINS(findingOf([](const Rig& rig) {
                      rig.touch(Stream(), Write);
                      rig.touch(Stream(), Write);
                    }),
                    "between streams");
  }
};

QTEST_GUILESS_MAIN(RacesTest)
#include "races_test.moc"
