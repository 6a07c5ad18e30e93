#include "fibra/base/replace_file.hpp"

#include <grp.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <QTest>
#include <atomic>
#include <fstream>
#include <thread>

#include "fibra/testing/support.hpp"

using namespace fibra;
using namespace fibra::testing;
namespace fs = std::filesystem;

namespace {

constexpr unsigned kOwner = 4001, kColleague = 4002, kGuest = 4003, kStranger = 4004;
constexpr unsigned kLab = 5001, kStaff = 5002;

void save(const fs::path& path, const std::function<void()>& confirm = {}) {
  replaceFile(path, [](const fs::path& sibling) { std::ofstream(sibling) << "new"; }, confirm);
}

/// Whether `action` holds for a user whose own group is `kStaff`.
bool holdsFor(uid_t user, std::vector<gid_t> groups, const std::function<bool()>& action) {
  const pid_t child = fork();
  if (child == 0) {
    const bool changed =
        setgroups(groups.size(), groups.data()) == 0 && setgid(kStaff) == 0 && setuid(user) == 0;
    _exit(changed && action() ? 0 : 1);
  }
  int status = 1;
  waitpid(child, &status, 0);
  return status == 0;
}

bool canWrite(const fs::path& path, uid_t user, std::vector<gid_t> groups = {}) {
  return holdsFor(user, std::move(groups), [&] { return access(path.c_str(), R_OK | W_OK) == 0; });
}

bool saves(const fs::path& path, uid_t user, std::vector<gid_t> groups = {}) {
  return holdsFor(user, std::move(groups),
                  [&] { return errorOf([&] { save(path); }) == "(no error)"; });
}

/// Reading and writing for the owner, the group and one more user, in the kernel's form.
bool admit(const fs::path& path, std::uint32_t user, const char* list = "system.posix_acl_access") {
  constexpr std::uint32_t kBoth = 6 << 16, kNoId = UINT32_MAX;
  const std::array<std::uint32_t, 11> acl{2,     1 | kBoth,  kNoId, 2 | kBoth, user, 4 | kBoth,
                                          kNoId, 16 | kBoth, kNoId, 32,        kNoId};
  return setxattr(path.c_str(), list, acl.data(), sizeof acl, 0) == 0;
}

struct stat statusOf(const fs::path& path) {
  struct stat status{};
  stat(path.c_str(), &status);
  return status;
}

}  // namespace

class ReplaceFileTest : public QObject {
  Q_OBJECT

  /// One that its owner and the lab may change. Empty if files cannot be given away here.
  static fs::path labFile(const Scratch& scratch) {
    fs::permissions(scratch.path(), fs::perms::all);
    fs::path path = scratch.write("a", "old");
    chmod(path.c_str(), 0660);
    return chown(path.c_str(), kOwner, kLab) == 0 && canWrite(path, kOwner) ? path : fs::path();
  }

 private slots:
  void theOwnerAndTheGroupStay() {
    const Scratch scratch;
    const fs::path path = labFile(scratch);
    if (path.empty()) QSKIP("It takes root to act as other users");
    save(path);
    QCOMPARE(statusOf(path).st_uid, kOwner);
    QVERIFY(saves(path, kColleague, {kLab}));
    QCOMPARE(statusOf(path).st_gid, kLab);
    QCOMPARE(statusOf(path).st_mode & 0777, 0660U);
  }

  void whoeverSavesTheSamePeopleHaveAccess() {
    const Scratch scratch;
    const fs::path path = labFile(scratch);
    if (path.empty() || !admit(path, kGuest)) QSKIP("It takes root, and a file system with ACLs");
    save(path);
    QVERIFY(saves(path, kGuest));
    QVERIFY(canWrite(path, kOwner) && canWrite(path, kGuest) && canWrite(path, kColleague, {kLab}));
    QVERIFY(!canWrite(path, kStranger));
  }

  void theFoldersAclIsNotGained() {
    const Scratch scratch;
    const fs::path path = labFile(scratch);
    if (path.empty() || !admit(scratch.path(), kGuest, "system.posix_acl_default"))
      QSKIP("It takes root, and a file system with ACLs");
    save(path);
    QVERIFY(canWrite(path, kOwner) && !canWrite(path, kGuest));
  }

  void aFileThatTheUserMayNotChangeStays() {
    const Scratch scratch;
    const fs::path path = labFile(scratch);
    if (path.empty()) QSKIP("It takes root to act as other users");
    QVERIFY(holdsFor(kStranger, {},
                     [&] { return errorOf([&] { save(path); }).ends_with("may not change it."); }));
    QCOMPARE(contentsOf(path), "old");
  }

  void aLinkToNothingStays() {
    const Scratch scratch;
    fs::create_symlink("gone", scratch.path("link"));
    VERIFY_CONTAINS(errorOf([&] { save(scratch.path("link")); }), "link to gone, which is missing");
    QVERIFY(fs::is_symlink(scratch.path("link")));
  }

  /// The lock's folder is all that one computer sees of another.
  void anotherComputersLockIsAwaitedUnlessItIsAbandoned() {
    const Scratch scratch;
    const fs::path path = scratch.write("a", "old");
    const fs::path lock = lockOf(path);
    fs::create_directory(lock);
    std::atomic<bool> released = false;
    bool waited = false;
    {
      const std::jthread saver([&] { save(path, [&] { waited = released && fs::exists(lock); }); });
      std::this_thread::sleep_for(std::chrono::milliseconds(300));
      released = true;
      fs::remove(lock);
    }
    QVERIFY(waited);

    fs::create_directory(lock);
    fs::last_write_time(lock, fs::last_write_time(lock) - std::chrono::hours(1));
    save(path, [] {});
    QCOMPARE(std::distance(fs::directory_iterator(scratch.path()), {}), 1);
  }
};

QTEST_APPLESS_MAIN(ReplaceFileTest)
#include "replace_file_test.moc"
