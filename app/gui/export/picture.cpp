#include "fibra/gui/export/picture.hpp"

#include <QPainter>
#include <cmath>
#include <utility>

#include "fibra/gui/plots/cloud.hpp"

namespace fibra::gui {
namespace {

constexpr double kHeadingHeight = 24;
/// Of ordinary text, at a scale of 1.
constexpr double kTextPoints = 9;

}  // namespace

Picture drawPicture(View& view, const QString& title, Frame frame, bool whole, const Job& job) {
  const auto draw = [&] {
    while (const Task task = view.prepare(frame)) task(job)();
    return view.figure(frame);
  };
  Figure figure = draw();
  // A wider frame can change the height that is needed.
  for (int round = 0; whole && round < 2; ++round) {
    const QSizeF needed = frame.size.expandedTo(
        {std::ceil(figure.extent.width()), std::ceil(figure.extent.height())});
    if (std::exchange(frame.size, needed) != needed) figure = draw();
  }
  return {title, frame, std::move(figure)};
}

Picture drawPage(View& view, const QString& title, Frame frame, const Page& page, const Job& job) {
  constexpr double kUsualShape = 0.62;
  constexpr double kMostPixels = 2e8;
  const double above = page.heading.isEmpty() ? 0 : kHeadingHeight;
  double width = page.width / kMillimetresPerPixel * kTextPoints / page.points;
  const double shape = page.height ? *page.height / page.width : kUsualShape;
  frame.forPrint = true;
  Picture picture;
  for (int round = 0; round < 40; ++round) {
    frame.size = {width, page.height ? width * shape - above : std::max(width * shape, 300.0)};
    if (frame.size.width() < 240 || frame.size.height() < 120)
      throw Error(
          "That leaves too little room for the labels. Choose a larger page or smaller text.");
    // A view bins its data for each pixel, whatever the format.
    if (frame.size.width() * frame.size.height() > kMostPixels)
      throw Error("That page is too large to draw. Choose a smaller one, or larger text.");
    picture = drawPicture(view, title, frame, true, job);
    const double wider = picture.frame.size.width() / width;
    const double higher = page.height ? picture.frame.size.height() / frame.size.height() : 1;
    if (std::max(wider, higher) < 1.003) break;
    // A wider frame may take more tiles in a row, so it grows by steps.
    width *= std::max({wider, std::sqrt(higher), 1.02});
  }
  picture.frame.size = {width, page.height ? width * shape : picture.frame.size.height() + above};
  picture.scale = page.width / kMillimetresPerPixel / width;
  picture.heading = page.heading;
  for (const auto& [before, after] : page.renamed) {
    bool found = false;
    for (Mark& mark : picture.figure.drawing.marks) {
      auto* label = std::get_if<Label>(&mark);
      if (label == nullptr || label->text.compare(before, Qt::CaseInsensitive) != 0) continue;
      label->text = after;
      found = true;
    }
    if (!found) throw Error("The figure has no text “" + before.toStdString() + "” to rename.");
  }
  return picture;
}

double pointsOf(const Picture& picture) { return kTextPoints * picture.scale; }

void paint(QPainter& painter, const Picture& picture) {
  painter.fillRect(QRectF({}, picture.frame.size), picture.frame.theme.page);
  if (!picture.heading.isEmpty()) {
    paint(
        painter,
        Drawing{{Label{fitted(picture.heading, picture.frame.size.width() - 20, TextStyle::Heading),
                       {10, kHeadingHeight / 2},
                       kRightOf,
                       picture.frame.theme.text,
                       TextStyle::Heading}}});
    painter.translate(0, kHeadingHeight);
  }
  paint(painter, picture.figure.drawing);
  if (picture.figure.cloud) paint(painter, *picture.figure.cloud);
}

}  // namespace fibra::gui
