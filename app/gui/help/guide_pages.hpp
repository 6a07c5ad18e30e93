#pragma once

#include <QString>
#include <QUrl>
#include <vector>

#include "fibra/gui/plots/theme.hpp"

/// The manual and the reference, which are built into the program.
namespace fibra::gui {

/// The widest that text and pictures are set.
inline constexpr int kGuideTextWidth = 780;

struct GuidePage {
  QUrl address;
  QString title;
  QString text;  ///< Without its markup.
  bool isReference = false;
};

/// In the order of reading. The manual's pages come first.
std::vector<GuidePage> guidePages();

/// Markdown, typeset in the theme's colours. Its headings get the anchors that GitHub gives them,
/// and a link to a file that the program lacks becomes plain text.
QString guideHtml(const QString& markdown, const QUrl& address, const Theme& theme);

}  // namespace fibra::gui
