#include <QDirIterator>
#include <QProcess>
#include <QStandardPaths>
#include <QTest>

#include "fibra/gui/session/autosave_folder.hpp"
#include "fibra/testing/support.hpp"

using namespace fibra;
using namespace fibra::gui;
using namespace fibra::testing;

namespace {

/// A process that ends with the object.
class Child : public QProcess {
 public:
  ~Child() override {
    terminate();
    waitForFinished(kPatienceMilliseconds);
  }
};

/// An X server of the test's own.
class XServer {
 public:
  explicit XServer(const QStringList& options = {}) {
    server_.start("Xvfb", QStringList{"-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen",
                                      "0", "1280x720x24"} +
                              options);
    while (!server_.canReadLine()) {
      if (!server_.waitForReadyRead(kPatienceMilliseconds))
        throw Error("Xvfb did not start: " + server_.readAllStandardError().toStdString());
    }
    name_ = ':' + QString::fromUtf8(server_.readLine()).trimmed();
  }

  const QString& name() const { return name_; }

 private:
  Child server_;
  QString name_;
};

/// The real program, with a home of its own and nothing of the user's desktop.
class Fibra : public Child {
 public:
  Fibra(const Scratch& home, const QStringList& arguments, const QMap<QString, QString>& more) {
    QProcessEnvironment environment;
    for (const char* name : {"PATH", "LD_LIBRARY_PATH", "QT_PLUGIN_PATH"}) {
      if (qEnvironmentVariableIsSet(name)) environment.insert(name, qEnvironmentVariable(name));
    }
    for (const char* name : {"HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"})
      environment.insert(name, QString::fromStdU16String(home.path().u16string()));
    environment.insert("LANG", "C.UTF-8");
    environment.insert("DBUS_SESSION_BUS_ADDRESS", "disabled:");
    for (const auto& [name, value] : more.asKeyValueRange()) environment.insert(name, value);
    setProcessEnvironment(environment);
    start(FIBRA_PROGRAM, arguments);
  }

  /// −1 for a crash, or if it does not end.
  int status() {
    return waitForFinished(kPatienceMilliseconds) && exitStatus() == NormalExit ? exitCode() : -1;
  }
  /// On stderr, so far.
  const std::string& said() { return said_ += readAllStandardError().toStdString(); }

 private:
  std::string said_;
};

QString rootIn(const Scratch& home) { return QDir(home.path()).filePath("Fibra/Fibra/autosave"); }

QString dataIn(const Scratch& home) {
  return QString::fromStdU16String(home.write("m.tns", "1 1 1\n2 3 5\n").u16string());
}

/// By then the program has opened its window, and has read and drawn the data.
bool autosaves(Fibra& program, const Scratch& home) {
  const auto over = [&] {
    return program.state() == QProcess::NotRunning ||
           QDirIterator(rootIn(home), {"note.json"}, QDir::Files, QDirIterator::Subdirectories)
               .hasNext();
  };
  if (QTest::qWaitFor(over, kPatienceMilliseconds) && program.state() == QProcess::Running)
    return true;
  qWarning("%s", program.said().c_str());
  return false;
}

}  // namespace

#define SKIP_WITHOUT_XVFB() \
  if (QStandardPaths::findExecutable("Xvfb").isEmpty()) QSKIP("Xvfb is not installed")

class ProgramTest : public QObject {
  Q_OBJECT

 private slots:
  void versionAndHelpNeedNoDisplay() {
    const Scratch home;
    for (const auto& [flag, text] :
         {std::pair{"--version", "Fibra " FIBRA_VERSION}, {"--help", "[FILE...]"}}) {
      Fibra program(home, {flag}, {});
      QCOMPARE(program.status(), 0);
      VERIFY_CONTAINS(program.readAllStandardOutput().toStdString(), text);
    }
  }

  void withoutADisplayItSaysSoAndPointsToTheCommandLine_data() {
    QTest::addColumn<QString>("variable");
    QTest::addColumn<QString>("cause");
    QTest::newRow("unset") << "UNRELATED" << "Neither DISPLAY nor WAYLAND_DISPLAY is set";
    QTest::newRow("X11") << "DISPLAY" << "is not running, or refuses Fibra (DISPLAY=";
    QTest::newRow("Wayland") << "WAYLAND_DISPLAY" << "or refuses Fibra (WAYLAND_DISPLAY=";
  }

  void withoutADisplayItSaysSoAndPointsToTheCommandLine() {
    QFETCH(const QString, variable);
    QFETCH(const QString, cause);
    const Scratch home;
    Fibra program(home, {}, {{variable, QDir(home.path()).filePath("no-server")}});
    QCOMPARE(program.status(), 1);
    VERIFY_CONTAINS(program.said(), cause.toStdString());
    VERIFY_CONTAINS(program.said(), "fibra-cli");
  }

  void withAnOldOpenGlItSaysWhatItFoundAndWorks() {
    SKIP_WITHOUT_XVFB();
    const Scratch home;
    const XServer display;
    Fibra program(home, {dataIn(home)},
                  {{"DISPLAY", display.name()}, {"MESA_GL_VERSION_OVERRIDE", "2.1"}});
    QVERIFY(autosaves(program, home));
    VERIFY_CONTAINS(program.said(), "needs OpenGL 3.2, and this display has OpenGL 2.1");
  }

  void withoutOpenGlItSaysSoAndWorks() {
    SKIP_WITHOUT_XVFB();
    const Scratch home;
    const XServer display({"-extension", "GLX"});
    // Mesa could otherwise stand in through EGL.
    Fibra program(home, {dataIn(home)},
                  {{"DISPLAY", display.name()}, {"__EGL_VENDOR_LIBRARY_FILENAMES", ""}});
    QVERIFY(autosaves(program, home));
    VERIFY_CONTAINS(program.said(), "needs OpenGL 3.2, and this display has none");
  }

  void anAutosaveIsHeldWhileTheProgramRunsAndFreeOnceItIsKilled() {
    SKIP_WITHOUT_XVFB();
    const Scratch home;
    const XServer display;
    Fibra program(home, {dataIn(home)}, {{"DISPLAY", display.name()}});
    QVERIFY(autosaves(program, home));
    QVERIFY(program.said().find("needs OpenGL") == std::string::npos);
    QVERIFY(AutosaveFolder::takeAbandoned(rootIn(home)).empty());

    program.kill();
    QVERIFY(program.waitForFinished(kPatienceMilliseconds));
    const auto found = AutosaveFolder::takeAbandoned(rootIn(home));
    QCOMPARE(found.size(), 1U);
    QCOMPARE(textOf(*found[0]->open().items().at(0).tensor()), "2x3: 1 1 1; 2 3 5");
  }
};

QTEST_GUILESS_MAIN(ProgramTest)

#include "program_test.moc"
