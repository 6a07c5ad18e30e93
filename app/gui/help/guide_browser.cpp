#include "fibra/gui/help/guide_browser.hpp"

#include <QApplication>
#include <QImageReader>
#include <QScrollBar>
#include <algorithm>

#include "fibra/gui/help/guide_pages.hpp"

namespace fibra::gui {
namespace {

constexpr int kMargin = 24;

}  // namespace

GuideBrowser::GuideBrowser() {
  setObjectName("guideText");
  setAccessibleName("Page");
  setFrameShape(QFrame::NoFrame);
  setOpenExternalLinks(true);
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
  document()->setDocumentMargin(kMargin);
}

void GuideBrowser::doSetSource(const QUrl& name, QTextDocument::ResourceType /*type*/) {
  QTextBrowser::doSetSource(name, QTextDocument::HtmlResource);
}

QVariant GuideBrowser::loadResource(int type, const QUrl& name) {
  const QUrl address = QUrl("qrc:/docs/manual/").resolved(name);
  if (type == QTextDocument::ImageResource) return picture(address);
  typesetOn_ = QApplication::palette().base().color();
  const QByteArray markdown = QTextBrowser::loadResource(type, address).toByteArray();
  return guideHtml(QString::fromUtf8(markdown), address, Theme::of(typesetOn_.lightnessF() < 0.5));
}

// Scaled here, as the text's own scaling drops pixels.
QImage GuideBrowser::picture(const QUrl& name) const {
  QImageReader reader(':' + name.path());
  const QSize whole = reader.size();
  if (whole.isEmpty()) return {};
  const double scale = std::min(1.0, static_cast<double>(kGuideTextWidth) / whole.width());
  reader.setScaledSize(whole * (scale * devicePixelRatioF()));
  QImage image = reader.read();
  image.setDevicePixelRatio(devicePixelRatioF());
  return image;
}

void GuideBrowser::resizeEvent(QResizeEvent* event) {
  const int spare = width() - verticalScrollBar()->sizeHint().width() - kGuideTextWidth;
  const int side = std::max(spare / 2 - kMargin, 0);
  if (viewportMargins().left() != side) setViewportMargins(side, 0, side, 0);
  QTextBrowser::resizeEvent(event);
}

void GuideBrowser::changeEvent(QEvent* event) {
  QTextBrowser::changeEvent(event);
  if (event->type() != QEvent::PaletteChange && event->type() != QEvent::StyleChange) return;
  const auto typesetAgain = [this] {
    if (source().isEmpty() || typesetOn_ == QApplication::palette().base().color()) return;
    const int place = verticalScrollBar()->value();
    reload();
    verticalScrollBar()->setValue(place);
  };
  QMetaObject::invokeMethod(this, typesetAgain, Qt::QueuedConnection);
}

}  // namespace fibra::gui
