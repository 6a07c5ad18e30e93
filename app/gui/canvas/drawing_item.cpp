#include "fibra/gui/canvas/drawing_item.hpp"

#include <vtkBrush.h>
#include <vtkContext2D.h>
#include <vtkContextDevice2D.h>
#include <vtkContextScene.h>
#include <vtkNew.h>
#include <vtkObjectFactory.h>
#include <vtkPen.h>
#include <vtkTransform2D.h>

#include <QPainter>
#include <algorithm>
#include <cstring>

namespace fibra::gui {
namespace {

/// VTK uploads an image as it is. No screen shows more, and cards take at least as much.
constexpr QSize kLargestTexture(8192, 8192);

constexpr qsizetype kMostTypesetLabels = 3000;

vtkSmartPointer<vtkImageData> imageDataOf(const QImage& image) {
  const QImage bytes = image.convertToFormat(QImage::Format_RGBA8888);
  auto data = vtkSmartPointer<vtkImageData>::New();
  data->SetDimensions(bytes.width(), bytes.height(), 1);
  data->AllocateScalars(VTK_UNSIGNED_CHAR, 4);
  std::memcpy(data->GetScalarPointer(), bytes.constBits(), bytes.sizeInBytes());
  return data;
}

vtkColor4ub colourOf(const QColor& colour) {
  return vtkColor4ub(colour.red(), colour.green(), colour.blue(), colour.alpha());
}

QImage typeset(const Label& label, double pixelRatio) {
  const QRectF bounds = label.bounds();
  QImage image((bounds.size() * pixelRatio).toSize() + QSize(2, 2),
               QImage::Format_ARGB32_Premultiplied);
  image.fill(Qt::transparent);
  image.setDevicePixelRatio(pixelRatio);
  QPainter painter(&image);
  painter.translate(-bounds.topLeft());
  paint(painter, label);
  return image;
}

}  // namespace

vtkStandardNewMacro(DrawingItem);

void DrawingItem::setDrawing(Drawing drawing, double pixelRatio) {
  if (pixelRatio != pixelRatio_ || typeset_.size() > kMostTypesetLabels) typeset_.clear();
  drawing_ = std::move(drawing);
  pixelRatio_ = pixelRatio;
}

bool DrawingItem::Paint(vtkContext2D* context) {
  // VTK's view runs from the middle of the bottom left pixel to that of the top right one. This
  // puts whole numbers on the pixels' edges, and y downwards.
  const double width = GetScene()->GetViewWidth();
  const double height = GetScene()->GetViewHeight();
  if (width < 2 || height < 2) return true;
  const vtkNew<vtkTransform2D> toPixels;
  toPixels->Translate(0.5, height - 0.5);
  toPixels->Scale((width - 1) / width, -(height - 1) / height);
  context->PushMatrix();
  context->AppendTransform(toPixels);
  for (const Mark& mark : drawing_.marks) {
    std::visit([&](const auto& shape) { draw(*context, shape); }, mark);
  }
  context->PopMatrix();
  return true;
}

QRect DrawingItem::snapped(const QRectF& rectangle) const {
  const QPoint from = (rectangle.topLeft() * pixelRatio_).toPoint();
  const QPoint to = (rectangle.bottomRight() * pixelRatio_).toPoint();
  // A hairline has the same thickness wherever it falls.
  const auto side = [&](double wanted, int pixels) {
    return std::max(wanted == 1 ? static_cast<int>(pixelRatio_) : pixels, 1);
  };
  return {from, QSize(side(rectangle.width(), to.x() - from.x()),
                      side(rectangle.height(), to.y() - from.y()))};
}

void DrawingItem::draw(vtkContext2D& context, const Boxes& boxes) const {
  std::vector<float> corners;
  for (const QRectF& rectangle : boxes.rectangles) {
    const QRectF box = snapped(rectangle);
    for (const QPointF corner :
         {box.topLeft(), box.topRight(), box.bottomRight(), box.bottomLeft()}) {
      corners.insert(corners.end(),
                     {static_cast<float>(corner.x()), static_cast<float>(corner.y())});
    }
  }
  if (corners.empty()) return;
  context.GetBrush()->SetColor(colourOf(boxes.colour));
  context.GetDevice()->DrawQuad(corners.data(), static_cast<int>(corners.size() / 2));
}

void DrawingItem::draw(vtkContext2D& context, const Line& line) const {
  if (line.points.size() < 2) return;
  std::vector<float> points;
  for (const QPointF point : line.points) {
    points.insert(points.end(), {static_cast<float>(point.x() * pixelRatio_),
                                 static_cast<float>(point.y() * pixelRatio_)});
  }
  context.GetPen()->SetColor(colourOf(line.colour));
  // Lines wider than one pixel become triangles, which every driver smooths alike.
  context.GetPen()->SetWidth(static_cast<float>(std::max(line.width * pixelRatio_, 1.01)));
  context.DrawPoly(points.data(), static_cast<int>(line.points.size()));
}

void DrawingItem::draw(vtkContext2D& context, const Label& label) {
  if (label.text.isEmpty()) return;
  const QString key = label.colour.name() +
                      QString::number(2 * static_cast<int>(label.style) + (label.upwards ? 1 : 0)) +
                      label.text;
  vtkSmartPointer<vtkImageData>& image = typeset_[key];
  if (image == nullptr) image = imageDataOf(typeset(label, pixelRatio_));
  const QPoint corner = snapped(label.bounds()).topLeft();
  const int* size = image->GetDimensions();
  context.DrawImage(vtkRectf(corner.x(), corner.y(), size[0], size[1]), image);
}

void DrawingItem::draw(vtkContext2D& context, const Raster& raster) const {
  if (raster.image.isNull()) return;
  const QRect clip = snapped(raster.clip);
  int fromBelow[] = {clip.x(), Scene->GetViewHeight() - clip.y() - clip.height(), clip.width(),
                     clip.height()};
  vtkContextDevice2D* device = context.GetDevice();
  device->SetClipping(fromBelow);
  device->EnableClipping(true);
  const QRectF target(raster.target.topLeft() * pixelRatio_, raster.target.size() * pixelRatio_);
  context.DrawImage(
      vtkRectf(target.x(), target.y(), target.width(), target.height()),
      imageDataOf(raster.image.scaled(raster.image.size().boundedTo(kLargestTexture))));
  device->EnableClipping(false);
}

}  // namespace fibra::gui
