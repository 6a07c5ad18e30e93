#include "fibra/gui/widgets/notice_bar.hpp"

#include <QBoxLayout>
#include <QPushButton>
#include <QSettings>

#include "fibra/gui/widgets/widgets.hpp"

namespace fibra::gui {

QWidget* makeNoticeBar(const QString& name, const QString& text) {
  auto* bar = new QFrame;
  bar->setObjectName("noticeBar");
  const QString key = "closedNotices/" + name;
  if (text.isEmpty() || QSettings().value(key).toString() == text) {
    bar->hide();
    return bar;
  }
  auto* close = new QPushButton("Got it");
  QBoxLayout* row = rowIn(bar, 16);
  row->setContentsMargins(14, 6, 12, 6);
  row->addWidget(paragraph(text, "warning"), 1);
  row->addWidget(close);
  QObject::connect(close, &QPushButton::clicked, bar, [bar, key, text] {
    QSettings().setValue(key, text);
    bar->hide();
  });
  return bar;
}

}  // namespace fibra::gui
