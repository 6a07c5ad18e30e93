#pragma once

#include <QString>
#include <cstdint>
#include <filesystem>
#include <string_view>
#include <utility>
#include <vector>

#include "fibra/base/format.hpp"

/// Between the engine's UTF-8 and Qt's strings. Numbers do not depend on the locale.
namespace fibra::gui {

inline QString qt(std::string_view text) {
  return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}
inline std::filesystem::path pathOf(const QString& path) { return path.toStdU16String(); }

inline QString countText(std::uint64_t count) { return qt(formatCount(count)); }
QString numberText(double value, int digits = 6);
inline QString percentText(double share, int decimals = 1) {
  return QString::number(100 * share, 'f', decimals) + '%';
}

inline QString timeText(double seconds, int digits = 3) { return qt(formatTime(seconds, digits)); }

/// Qt guesses whether a tool tip is markup; this one shows `text` as it is.
inline QString toolTipOf(const QString& text) {
  return "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

/// For a button or a menu, where one ampersand marks a shortcut.
inline QString withoutMnemonics(QString text) { return text.replace('&', "&&"); }

/// Names and their values, as a read-out or a section of the side panel lists them.
using Facts = std::vector<std::pair<QString, QString>>;

}  // namespace fibra::gui
