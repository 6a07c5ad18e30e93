#pragma once

class QString;
class QWidget;

namespace fibra::gui {

/// A line about this computer that interrupts nothing. Once the user has closed it, it stays away
/// until its text changes. Without a text it is hidden.
QWidget* makeNoticeBar(const QString& name, const QString& text);

}  // namespace fibra::gui
