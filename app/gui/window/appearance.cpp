#include <QApplication>
#include <QFile>
#include <QIcon>
#include <QPalette>
#include <QSettings>
#include <QStyleHints>

#include "fibra/gui/window/application.hpp"

namespace fibra::gui {
namespace {

QPalette paletteOf(const Theme& theme) {
  QPalette palette(theme.panel, theme.panel);
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText,
                          QPalette::HighlightedText, QPalette::ToolTipText}) {
    palette.setColor(role, theme.text);
    palette.setColor(QPalette::Disabled, role, theme.muted);
  }
  palette.setColor(QPalette::Base, theme.page);
  palette.setColor(QPalette::AlternateBase, theme.panel);
  palette.setColor(QPalette::ToolTipBase, theme.panel);
  palette.setColor(QPalette::PlaceholderText, theme.muted);
  palette.setColor(QPalette::Highlight, theme.selection);
  palette.setColor(QPalette::Accent, theme.accent);
  palette.setColor(QPalette::Link, theme.accent);
  return palette;
}

QString styleSheetOf(const Theme& theme) {
  QFile file(":/theme.qss");
  QString sheet = file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
  const std::pair<const char*, QColor> colours[] = {
      {"@page", theme.page},      {"@panel", theme.panel},       {"@text", theme.text},
      {"@muted", theme.muted},    {"@rule", theme.rule},         {"@accent", theme.accent},
      {"@quiet", theme.quiet},    {"@onAccent", theme.onAccent}, {"@selection", theme.selection},
      {"@warning", theme.warning}};
  for (const auto& [name, colour] : colours) sheet.replace(name, colour.name());
  return sheet;
}

}  // namespace

ThemeChoice themeChoice() {
  const QString name = QSettings().value("theme").toString();
  return name == "light"  ? ThemeChoice::Light
         : name == "dark" ? ThemeChoice::Dark
                          : ThemeChoice::System;
}

void setThemeChoice(ThemeChoice choice) {
  QSettings().setValue("theme", choice == ThemeChoice::Light  ? "light"
                                : choice == ThemeChoice::Dark ? "dark"
                                                              : "system");
}

Theme applyTheme() {
  const bool systemIsDark = QApplication::styleHints()->colorScheme() == Qt::ColorScheme::Dark;
  const Theme theme = Theme::of(
      themeChoice() == ThemeChoice::System ? systemIsDark : themeChoice() == ThemeChoice::Dark);
  QApplication::setWindowIcon(QIcon(":/icons/fibra.svg"));
  QApplication::setPalette(paletteOf(theme));
  qApp->setStyleSheet(styleSheetOf(theme));
  return theme;
}

}  // namespace fibra::gui
