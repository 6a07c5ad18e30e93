#include <QApplication>
#include <QClipboard>
#include <QDir>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QRegularExpression>
#include <QScopeGuard>
#include <QScrollBar>
#include <QTest>
#include <QTextBlock>
#include <QTextBrowser>
#include <latch>

#include "fibra/cpu/cpu_backend.hpp"
#include "fibra/gui/help/about_dialog.hpp"
#include "fibra/gui/help/guide_window.hpp"
#include "window_case.hpp"
#include "window_driver.hpp"

using namespace fibra;
using namespace fibra::gui;
using namespace fibra::testing;

namespace {

QWidget* guideWindow() {
  for (QWidget* window : QApplication::topLevelWidgets()) {
    if (window->objectName() == "guide") return window;
  }
  return nullptr;
}

QPushButton* buttonIn(const QWidget& parent, const QString& text) {
  for (auto* button : parent.findChildren<QPushButton*>()) {
    if (button->text().remove('&') == text) return button;
  }
  return nullptr;
}

QList<QTextCharFormat> formatsIn(const QTextDocument& document) {
  QList<QTextCharFormat> formats;
  for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
    for (const QTextLayout::FormatRange& range : block.textFormats()) formats << range.format;
  }
  return formats;
}

void clickOn(QTextBrowser& browser, const QString& text) {
  QTextCursor within = browser.document()->find(text);
  within.setPosition(within.selectionStart() + 2);
  browser.setTextCursor(within);
  browser.ensureCursorVisible();
  QTest::mouseClick(browser.viewport(), Qt::LeftButton, {}, browser.cursorRect().center());
}

}  // namespace

class HelpWindowTest : public WindowCase {
  Q_OBJECT

 private slots:
  void theAboutBoxDoesNotWaitForTheGpuAndIsCopiedWhole() {
    std::latch answered(1);
    const WindowDriver user(std::make_shared<const Devices>(makeCpuBackend(), [&]() -> BackendPtr {
      answered.wait();
      throw Error("none in this test");
    }));
    {
      const QScopeGuard answer([&] { answered.count_down(); });
      user.choose("About Fibra");
      user.waitForText("about", "Looking for a GPU…");
      user.click("Close");
      QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
      user.choose("About Fibra");
    }
    user.waitForText("about", "LGPL");
    user.click("Copy");
    const QString text = '\n' + QApplication::clipboard()->text();
    for (const char* line : {R"(Fibra: \d)", R"(Qt: 6\.)", R"(VTK: 9\.)", R"(HDF5: \d+\.\d+)",
                             R"(CUDA: (\d|none))", R"(System: \w)", R"(OpenGL: \d.*, on \w)",
                             "Processor: CPU", "GPU: none: none in this test", "Computing on: CPU"})
      QVERIFY2(text.contains(QRegularExpression(QString("\n") + line)), line);
    QCOMPARE(buttonIn(user.find<QDialog>("about"), "Third-party Notices"), nullptr);
  }

  void anInstalledCopyShowsItsNotices() {
    const QDir root(scratch().path("installed"));
    for (const char* folder : {"bin", "share/doc/fibra", "Resources"}) root.mkpath(folder);
    QCOMPARE(noticesBeside(root.filePath("bin")), "");
    scratch().write("installed/share/doc/fibra/NOTICES.txt", "© <b>Others");
    scratch().write("installed/Resources/NOTICES.txt", "© <b>Others");
    WindowDriver user;
    (new AboutDialog(&user.window(), noticesBeside(root.filePath("bin"))))->open();
    user.click("Third-party Notices");
    QCOMPARE(user.find<QPlainTextEdit>("notices").toPlainText(), "© <b>Others");
  }

  void theGuideOpensOnRequestAndFollowsTheTheme() {
    const WindowDriver user;
    QCOMPARE(guideWindow(), nullptr);
    user.choose("User Guide");
    const auto& browser = *guideWindow()->findChild<QTextBrowser*>();
    QCOMPARE(browser.source(), QUrl("qrc:/docs/manual/introduction.md"));
    const auto linkColour = [&] {
      return browser.document()->find("Find the Rank").charFormat().foreground().color();
    };
    QCOMPARE(linkColour(), Theme::of(false).accent);
    user.choose("Dark");
    QTRY_COMPARE(linkColour(), Theme::of(true).accent);
    QCOMPARE(browser.viewport()->grab().toImage().pixelColor(2, 2), Theme::of(true).page);
  }

  void everyPageIsThereWithItsPicturesAndEveryLinkLeadsToAHeading() {
    const std::vector<GuidePage> pages = guidePages();
    QCOMPARE(std::ssize(pages), QDir(FIBRA_DOCS "/manual").entryList({"*.md"}).size() +
                                    QDir(FIBRA_DOCS "/reference").entryList({"*.md"}).size());
    GuideWindow guide;
    guide.show();
    auto& browser = *guide.findChild<QTextBrowser*>();
    QStringList places;
    QStringList links;
    int pictures = 0;
    for (const GuidePage& page : pages) {
      browser.setSource(page.address);
      QCOMPARE(guide.findChild<QListWidget*>()->currentItem()->text(), page.title);
      places << page.address.toString();
      for (const QTextCharFormat& format : formatsIn(*browser.document())) {
        for (const QString& name : format.anchorNames())
          places << page.address.toString() + '#' + name;
        if (format.anchorHref().startsWith("qrc:")) links << format.anchorHref();
        if (!format.isImageFormat()) continue;
        const QUrl name(format.toImageFormat().name());
        const auto image = browser.loadResource(QTextDocument::ImageResource, name).value<QImage>();
        QVERIFY2(!image.isNull(), qPrintable(name.toString()));
        ++pictures;
      }
    }
    QVERIFY(pictures > 0 && !links.isEmpty());
    for (const QString& link : links) QVERIFY2(places.contains(link), qPrintable(link));
  }

  void aLinkToAFileThatTheProgramLacksIsPlainText() {
    QTextDocument document;
    document.setHtml(guideHtml("[code](../core/a.cpp), [page](models.md), `<b>`",
                               QUrl("qrc:/docs/manual/guide.md"), {}));
    QCOMPARE(document.toPlainText(), "code, page, <b>");
    QCOMPARE(document.find("code").charFormat().anchorHref(), "");
    QCOMPARE(document.find("page").charFormat().anchorHref(), "qrc:/docs/manual/models.md");
  }

  void anEscapedBarInATableLosesItsBackslash() {
    QTextDocument document;
    document.setHtml(guideHtml("| Flag |\n|---|\n| `a\\|b` |\n", {}, {}));
    QCOMPARE(document.toPlainText().simplified(), "Flag a|b");
  }

  void aLinkGoesToItsHeadingAndBackAndForwardRetraceIt() {
    GuideWindow guide;
    guide.show();
    QVERIFY(QTest::qWaitForWindowExposed(&guide, kPatienceMilliseconds));
    auto& browser = *guide.findChild<QTextBrowser*>();
    clickOn(browser, "Pattern, 3-D");
    const auto topLine = [&] { return browser.cursorForPosition({60, 12}).block().text(); };
    QCOMPARE(topLine(), "Views of a data set");
    buttonIn(guide, "Back")->click();
    QCOMPARE(browser.source(), QUrl("qrc:/docs/manual/introduction.md"));
    QCOMPARE_GT(browser.verticalScrollBar()->value(), 0);
    buttonIn(guide, "Forward")->click();
    QCOMPARE(topLine(), "Views of a data set");
  }

  void findGoesThroughEveryMatchOfEveryPageAndComesRound() {
    qsizetype matches = 0;
    for (const GuidePage& page : guidePages())
      matches += page.text.count("sddmm", Qt::CaseInsensitive);
    GuideWindow guide;
    guide.show();
    const auto& browser = *guide.findChild<QTextBrowser*>();
    auto* field = guide.findChild<QLineEdit*>("find");
    const auto place = [&] {
      return browser.source().path() + QString::number(browser.textCursor().position());
    };
    field->setText("sddmm");
    QSet<QString> seen;
    while (!seen.contains(place())) {
      QCOMPARE(browser.textCursor().selectedText().toLower(), "sddmm");
      seen << place();
      QTest::keyClick(field, Qt::Key_Return);
    }
    QCOMPARE_GT(matches, 1);
    QCOMPARE(seen.size(), matches);
    field->setText("no such words");
    QCOMPARE(guide.findChild<QLabel*>("matches")->text(), "No page has this");
  }
};

int main(int argc, char** argv) { return WindowCase::run<HelpWindowTest>(argc, argv); }

#include "help_window_test.moc"
