#include "fibra/gui/export/figure_files.hpp"

#include <QBuffer>
#include <QFontInfo>
#include <QPainter>
#include <QPdfWriter>
#include <QRegularExpression>
#include <QSvgGenerator>
#include <algorithm>
#include <cmath>

#include "fibra/base/system.hpp"
#include "fibra/io/table_files.hpp"

namespace fibra::gui {
namespace {

/// XML can hold no control characters.
QString printable(QString text) {
  static const QRegularExpression control(R"([\p{Cc}\x{FFFE}\x{FFFF}])");
  return text.replace(control, "\uFFFD");
}

/// Qt's writers tell of a failure only by their result. They write to memory here.
void mustSucceed(bool succeeded) {
  if (!succeeded)
    throw Error("The figure cannot be made. Memory may be short: try a smaller size.");
}

/// Viewers smooth an image as they please, so each of its cells gets many pixels.
void sharpen(Raster& raster) {
  if (raster.image.isNull()) return;
  const auto enlarged = [](int cells, double length) {
    return cells * std::max(1, static_cast<int>(std::min(2 * length, 4000.0)) / std::max(cells, 1));
  };
  raster.image = raster.image.scaled(enlarged(raster.image.width(), raster.target.width()),
                                     enlarged(raster.image.height(), raster.target.height()));
  mustSucceed(!raster.image.isNull());
}

void paintVectors(QPaintDevice& device, Picture picture, double scale) {
  checkFlat(picture);
  picture.heading = printable(picture.heading);
  for (Mark& mark : picture.figure.drawing.marks) {
    if (auto* label = std::get_if<Label>(&mark)) label->text = printable(label->text);
    if (auto* raster = std::get_if<Raster>(&mark)) sharpen(*raster);
  }
  QPainter painter(&device);
  mustSucceed(painter.isActive());
  painter.scale(scale, scale);
  paint(painter, picture);
  mustSucceed(painter.end());
}

QByteArray bytesFrom(const std::function<void(QIODevice&)>& write) {
  QBuffer buffer;
  buffer.open(QIODevice::WriteOnly);
  write(buffer);
  return buffer.data();
}

}  // namespace

void checkImageSize(QSizeF pixels) {
  if (std::max(pixels.width(), pixels.height()) <= 32'000 &&
      pixels.width() * pixels.height() <= 2e8)
    return;
  throw Error(
      QString("An image of %1 × %2 pixels is too large. Choose a smaller size, fewer dots an inch, "
              "or SVG.")
          .arg(numberText(std::round(pixels.width())), numberText(std::round(pixels.height())))
          .toStdString());
}

void checkFlat(const Picture& picture) {
  if (picture.figure.cloud)
    throw Error("A 3-D view can be saved only as PNG, or its numbers as CSV.");
}

QByteArray renderPng(const Picture& picture, double magnification) {
  checkImageSize(picture.frame.size * magnification);
  QImage image((picture.frame.size * magnification).toSize(), QImage::Format_RGB32);
  mustSucceed(!image.isNull());
  image.fill(picture.frame.theme.page);
  {
    QPainter painter(&image);
    painter.scale(magnification, magnification);
    paint(painter, picture);
  }
  const auto dotsPerMeter =
      static_cast<int>(std::lround(1000 * image.width() / picture.millimetres().width()));
  image.setDotsPerMeterX(dotsPerMeter);
  image.setDotsPerMeterY(dotsPerMeter);
  return bytesFrom([&](QIODevice& file) { mustSucceed(image.save(&file, "PNG")); });
}

QByteArray renderSvg(const Picture& picture) {
  QString svg = bytesFrom([&](QIODevice& file) {
    QSvgGenerator generator(QSvgGenerator::SvgVersion::Svg11);
    generator.setOutputDevice(&file);
    generator.setResolution(static_cast<int>(kPixelsPerInch));
    generator.setSize(picture.frame.size.toSize());
    generator.setViewBox(QRectF({}, picture.frame.size));
    generator.setTitle(printable(picture.title));
    generator.setDescription("Made with Fibra " + qt(version()));
    paintVectors(generator, picture, 1);
  });
  // Qt names the font as it was asked for, which another program would not know. It also leaves an
  // empty group for each change of state.
  static const QRegularExpression family(R"(font-family="[^"]*")");
  static const QRegularExpression emptyGroup(R"(<g [^>]*>\s*</g>\s*)");
  svg.remove(emptyGroup);
  // It also rounds the size to whole pixels.
  static const QRegularExpression size(R"(<svg width="[^"]*" height="[^"]*")");
  svg.replace(size, QString(R"(<svg width="%1mm" height="%2mm")")
                        .arg(picture.millimetres().width())
                        .arg(picture.millimetres().height()));
  return svg
      .replace(family, QString("font-family=\"'%1', Helvetica, Arial, sans-serif\"")
                           .arg(QFontInfo(QFont()).family().toHtmlEscaped()))
      .toUtf8();
}

QByteArray renderPdf(const Picture& picture) {
  return bytesFrom([&](QIODevice& file) {
    QPdfWriter writer(&file);
    writer.setPdfVersion(QPdfWriter::PdfVersion_1_6);  // Before it, a page ends at 200 inches.
    writer.setResolution(static_cast<int>(kPixelsPerInch));
    writer.setPageSize(
        QPageSize(picture.millimetres(), QPageSize::Millimeter, {}, QPageSize::ExactMatch));
    writer.setPageMargins({});
    writer.setTitle(printable(picture.title));
    writer.setCreator("Fibra " + qt(version()));
    paintVectors(writer, picture, picture.scale);
  });
}

QByteArray renderCsv(const Numbers& numbers) {
  Table table{numbers.rows.size()};
  for (const QString& heading : numbers.headings) {
    const auto at = [&numbers, c = table.columns.size()](std::size_t row) -> Datum {
      const auto& value = numbers.rows[row][c];
      if (const double* number = std::get_if<double>(&value)) return *number;
      return std::get<QString>(value).isEmpty() ? Datum() : std::get<QString>(value).toStdString();
    };
    table.add({heading.toStdString(), {}, Column::Type::Label, at});
  }
  return QByteArray::fromStdString(tableCsv(table));
}

}  // namespace fibra::gui
