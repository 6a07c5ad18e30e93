#pragma once

#include <QStringList>

#include "fibra/gui/plots/theme.hpp"

/// What holds for the whole program: its name, its look and what it remembers.
namespace fibra::gui {

/// Call before the `QApplication` is made.
void prepareApplication();

/// Keeps the settings and autosaves here, and not among the user's own. Call once there is a
/// `QApplication`.
void keepUserFilesIn(const QString& folder);
/// The folder of all autosaves.
QString autosaveRoot();

enum class ThemeChoice { System, Light, Dark };

ThemeChoice themeChoice();
void setThemeChoice(ThemeChoice choice);
/// Styles all widgets as chosen, and returns the theme for the plots.
Theme applyTheme();

/// The newest first.
QStringList recentFiles();
void addRecentFile(const QString& path);
void clearRecentFiles();

}  // namespace fibra::gui
