#include <QAbstractItemModelTester>
#include <QPointer>
#include <QSemaphore>
#include <QSignalSpy>
#include <QTest>

#include "fibra/gui/session/latest_task.hpp"
#include "fibra/gui/session/project_model.hpp"
#include "fibra/gui/session/run_catalog.hpp"
#include "fibra/gui/widgets/table_view.hpp"
#include "fibra/testing/support.hpp"

using namespace fibra;
using namespace fibra::gui;
using fibra::testing::tensorOf;

namespace {

Item itemNamed(const std::string& name, ItemId parent = kNoItem) {
  Item item = makeDataItem(name, tensorOf({2, 2}, {{1, 1, 1}}));
  item.parent = parent;
  return item;
}

/// "a(b c) d"
QString outline(const QAbstractItemModel& model, const QModelIndex& branch = {}) {
  QStringList rows;
  for (int row = 0; row < model.rowCount(branch); ++row) {
    const QModelIndex index = model.index(row, 0, branch);
    const QString beneath = outline(model, index);
    rows << index.data().toString() + (beneath.isEmpty() ? "" : '(' + beneath + ')');
  }
  return rows.join(' ');
}

void waitForStop(const Job& job) {
  QSemaphore stopped;
  const std::stop_callback release(job.stop, [&] { stopped.release(); });
  stopped.acquire();
}

}  // namespace

class ModelsTest : public QObject {
  Q_OBJECT

 private slots:
  void theTreeFollowsEditsAndTheirUndoing() {
    Document document;
    const Jobs jobs;
    ProjectModel model(document, jobs);
    const QAbstractItemModelTester tester(&model);
    const ItemId first = document.add(itemNamed("a"));
    const QPersistentModelIndex kept = model.indexOf({document.add(itemNamed("d"))});
    document.add(itemNamed("b", first));
    QVERIFY(model.setData(model.indexOf({first}), " <i>x ", Qt::EditRole));
    QCOMPARE(outline(model), "<i>x(b) d");

    document.remove(first);
    QCOMPARE(outline(model), "d");
    document.history().undo();
    document.history().undo();
    QCOMPARE(outline(model), "a(b) d");
    document.history().redo();
    QCOMPARE(outline(model), "<i>x(b) d");
    QCOMPARE(kept.data().toString(), "d");

    const QSignalSpy refused(&model, &ProjectModel::renameRefused);
    QVERIFY(!model.setData(kept, "b", Qt::EditRole));
    QCOMPARE(refused.count(), 1);
    QCOMPARE(outline(model), "<i>x(b) d");
  }

  void aChangeMadeDuringASaveIsStillUnsaved() {
    Document document;
    document.add(itemNamed("a"));
    const Document::Snapshot snapshot = document.snapshot();
    const ItemId late = document.add(itemNamed("b"));
    document.markSaved(snapshot, "x.fibra", {});
    QVERIFY(document.modified());
    QVERIFY(!document.savedName(late));
    document.history().undo();
    QVERIFY(!document.modified());
  }

  void aRunningJobShowsInTheTreeWithItsProgressUntilItIsStopped() {
    Document document;
    Jobs jobs;
    ProjectModel model(document, jobs);
    const QAbstractItemModelTester tester(&model);
    const ItemId data = document.add(itemNamed("a"));
    const JobId id =
        jobs.start({JobKind::Compute, "run", data, std::make_shared<Shared<FitHistory>>()},
                   [](const Job& job) -> JobOutcome {
                     job.report({"Iteration 3", 0.25, 65});
                     waitForStop(job);
                     throw Stopped();
                   });
    QCOMPARE(outline(model), "a(run)");
    QTRY_COMPARE(jobs.all().at(id).detail, "Iteration 3 · about 1 min 5 s left");
    document.remove(data);
    QCOMPARE(outline(model), "run");
    jobs.stop(id);
    QCOMPARE(jobs.all().at(id).state, JobState::Stopping);
    QTRY_COMPARE(jobs.all().at(id).state, JobState::Stopped);
    QCOMPARE(outline(model), "");
  }

  void aResultThatCannotBeAppliedFailsItsJob() {
    Jobs jobs;
    const JobId id =
        jobs.start({}, [](const Job&) { return JobOutcome{{}, [] { throw std::bad_alloc(); }}; });
    QTRY_COMPARE(jobs.all().at(id).state, JobState::Failed);
    QCOMPARE(jobs.all().at(id).detail, "Failed: There is not enough memory.");
  }

  void aFailedJobSaysWhyAndAnAbandonedOneChangesNothing() {
    Jobs jobs;
    bool applied = false;
    QSemaphore returning;
    jobs.start({}, [&](const Job& job) {
      waitForStop(job);
      returning.release();
      return JobOutcome{{}, [&] { applied = true; }};
    });
    jobs.abandonAll();
    returning.acquire();
    const JobId failing = jobs.start({}, [](const Job&) -> JobOutcome { throw Error("No room."); });
    QTRY_COMPARE(jobs.all().at(failing).state, JobState::Failed);
    QCOMPARE(jobs.all().at(failing).detail, "Failed: No room.");
    QVERIFY(!QTest::qWaitFor([&] { return applied; }, 200));
  }

  void theNewestTaskWinsEvenIfAnOlderOneEndsLater() {
    QStringList done;
    QSemaphore started;
    QSemaphore mayEnd;
    LatestTask tasks;
    tasks.run([&](const Job&) -> Completion {
      started.release();
      mayEnd.tryAcquire(1, 10'000);
      return [&] { done << "old"; };
    });
    started.acquire();
    tasks.run([&](const Job&) -> Completion { return [&] { done << "new"; }; });
    QTRY_VERIFY(!tasks.busy());
    mayEnd.release();
    QTRY_VERIFY(!tasks.running());
    QCoreApplication::sendPostedEvents();
    QCOMPARE(done, QStringList{"new"});
  }

  void aCompletionThatRunsOutOfMemoryIsReportedAndTheNextTaskRuns() {
    LatestTask tasks;
    const QSignalSpy failed(&tasks, &LatestTask::failed);
    const QSignalSpy completed(&tasks, &LatestTask::completed);
    tasks.run([](const Job&) -> Completion { return [] { throw std::bad_alloc(); }; });
    QTRY_COMPARE(failed.size(), 1);
    QCOMPARE(failed[0][0].toString(), "There is not enough memory.");
    tasks.run([](const Job&) -> Completion { return [] {}; });
    QTRY_COMPARE(completed.size(), 1);
  }

  void anOwnerOutlivesATaskThatCannotStopWithoutWaitingForIt() {
    QSemaphore started;
    QSemaphore mayEnd;
    bool applied = false;
    QObject window;
    const QPointer dialog = new QObject(&window);
    (new LatestTask(dialog))->run([&](const Job&) -> Completion {
      started.release();
      mayEnd.tryAcquire(1, 10'000);
      return [&] { applied = true; };
    });
    started.acquire();
    deleteOnceIdle(dialog);
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    QVERIFY(dialog);
    mayEnd.release();
    QTRY_VERIFY(!dialog);
    QVERIFY(!applied);
  }

  void theCatalogHasItemsOldModelsAndExportsButNoItemWithoutAProfile() {
    Document document;
    Jobs jobs;
    const RunCatalog catalog(document, jobs);
    const ItemId data = document.add(itemNamed("a"));
    document.add(itemNamed("b", data));
    Item old = itemNamed("old");
    old.recipe.operation = "cp";
    old.facts = ModelFacts{&CpModel::kKind, {1}, {1}, FitRun()};
    old.record.profile = Profile();  // Totals without a timeline, as a version-1 project opens.
    document.add(old);
    document.markSaved(document.snapshot(), "x.fibra", {});
    document.setProfile(data, {});
    QVERIFY(!document.modified());
    QCOMPARE(document.project().items().at(1).parent, data);

    jobs.start({JobKind::Export, "Export a"}, [](const Job& job) {
      const TraceScope scope(job.trace, {.name = "export"});
      return JobOutcome();
    });
    QTRY_VERIFY(!jobs.anyActive());
    QStringList titles;
    for (const RunCatalog::Entry& entry : catalog.entries()) titles << entry.run.title;
    QCOMPARE(titles, (QStringList{"Reading a", "old", "Export a"}));
    QCOMPARE(catalog.entries().back().run.timeline()->names.at(0), "export");
  }
};

QTEST_GUILESS_MAIN(ModelsTest)
#include "models_test.moc"
