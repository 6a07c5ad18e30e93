#pragma once

#include "fibra/gui/export/picture.hpp"

/// The bytes of a picture's file.
namespace fibra::gui {

inline constexpr double kPixelsPerInch = 96;

/// Throws for an image of more than 32,000 pixels a side, or 200 million in all.
void checkImageSize(QSizeF pixels);
/// Throws for a 3-D view, which has no vector form.
void checkFlat(const Picture& picture);

/// With `magnification` pixels for each of the frame's.
QByteArray renderPng(const Picture& picture, double magnification);
/// Lines stay lines and text stays text; a heat map is an image.
QByteArray renderSvg(const Picture& picture);
QByteArray renderPdf(const Picture& picture);

/// Texts are quoted and guarded, so that a spreadsheet runs none of them.
QByteArray renderCsv(const Numbers& numbers);

}  // namespace fibra::gui
