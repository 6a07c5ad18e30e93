#include "fibra/base/platform/control_groups.hpp"

#include <QTest>

#include "fibra/testing/support.hpp"

using namespace fibra::testing;

namespace {

std::uint64_t roomWith(const std::map<std::string, std::string>& files) {
  const Scratch root;
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories(root.path(name).parent_path());
    root.write(name, text);
  }
  return fibra::platform::roomInControlGroups(root.path());
}

}  // namespace

class ControlGroupsTest : public QObject {
  Q_OBJECT

 private slots:
  void version2CountsSharedMemoryAndTheSoftLimit() {
    QCOMPARE(roomWith({{"proc/self/cgroup", "0::/job/step\n"},
                       {"sys/fs/cgroup/job/memory.max", "1000\n"},
                       {"sys/fs/cgroup/job/memory.high", "800\n"},
                       {"sys/fs/cgroup/job/memory.stat", "anon 100\nfile 600\nshmem 200\n"},
                       {"sys/fs/cgroup/job/step/memory.max", "max\n"}}),
             500U);
  }

  /// A container sees its own group at the mount's root, under whatever name.
  void version1IsHeeded() {
    QCOMPARE(roomWith({{"proc/self/cgroup", "5:cpu,cpuacct:/\n4:memory:/docker/a\n0::/\n"},
                       {"sys/fs/cgroup/memory/memory.limit_in_bytes", "1000\n"},
                       {"sys/fs/cgroup/memory/memory.stat",
                        "rss 1\ntotal_cache 700\ntotal_rss 100\ntotal_shmem 200\n"}}),
             700U);
  }

  void withoutALimitThereIsNone() {
    QCOMPARE(roomWith({{"proc/self/cgroup", "0::/\n"}}), UINT64_MAX);
  }
};

QTEST_APPLESS_MAIN(ControlGroupsTest)
#include "control_groups_test.moc"
