#pragma once

#include <QTextBrowser>

namespace fibra::gui {

/// Shows the guide's pages in a column that is easy to read, in the colours of the theme.
class GuideBrowser : public QTextBrowser {
 public:
  GuideBrowser();

  QVariant loadResource(int type, const QUrl& name) override;

 protected:
  void doSetSource(const QUrl& name, QTextDocument::ResourceType type) override;
  void resizeEvent(QResizeEvent* event) override;
  void changeEvent(QEvent* event) override;

 private:
  QImage picture(const QUrl& name) const;

  QColor typesetOn_;  ///< The colour of the page that is shown.
};

}  // namespace fibra::gui
