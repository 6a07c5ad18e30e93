#include <QRegularExpression>
#include <QTest>

#include "fibra/testing/program.hpp"
#include "fibra/testing/support.hpp"

using namespace fibra::testing;

class RacesProgramTest : public QObject {
  Q_OBJECT

  Scratch scratch_;

  Ending decompose(const QString& device, const QStringList& environment) const {
    const auto tensor = scratch_.write("small.tns", "1 1 1 2\n2 1 2 3\n1 2 2 5\n2 2 1 7\n");
    QProcess process;
    process.setEnvironment(environment);
    process.start(FIBRA_RACES_CLI,
                  {"cp", tensor.c_str(), "--rank", "2", "--device", device, "--json"});
    return finish(process, -1);
  }

 private slots:
  void aSoundRunTellsWhatWasChecked() {
    const Ending outcome = decompose("gpu", {"LC_ALL=C"});
    QVERIFY2(outcome.status == 0, outcome.errors.c_str());
    QVERIFY(!outcome.json().isEmpty());
    const QRegularExpression summary(
        "checked [1-9]\\d* accesses in [1-9]\\d* kernels.*: 0 findings");
    QVERIFY2(summary.match(outcome.errors.c_str()).hasMatch(), outcome.errors.c_str());
  }

  /// So the product's own kernels are instrumented, and their lines are known.
  void aFindingEndsTheProgramWithItsReport() {
    const Ending outcome = decompose("gpu", {"FIBRA_EMULATOR_FAULT=weak-barriers"});
    QCOMPARE(outcome.status, 66);
    VERIFY_CONTAINS(outcome.errors, "The race detector found a race between ");
    const QRegularExpression place(R"(of the kernel [a-z].* ".+"\n +at \w+\.cuh?:[1-9])");
    QVERIFY2(place.match(outcome.errors.c_str()).hasMatch(), outcome.errors.c_str());
  }
};

QTEST_GUILESS_MAIN(RacesProgramTest)
#include "program_test.moc"
