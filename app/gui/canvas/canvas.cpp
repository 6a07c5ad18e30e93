#include "fibra/gui/canvas/canvas.hpp"

#include <QVTKOpenGLNativeWidget.h>
#include <vtkActor.h>
#include <vtkCamera.h>
#include <vtkCellArray.h>
#include <vtkContextActor.h>
#include <vtkContextScene.h>
#include <vtkPointData.h>
#include <vtkPoints.h>
#include <vtkPolyData.h>
#include <vtkPolyDataMapper.h>
#include <vtkProperty.h>
#include <vtkRenderWindow.h>
#include <vtkRenderer.h>
#include <vtkUnsignedCharArray.h>
#include <vtkVersion.h>

#include <QCoreApplication>
#include <algorithm>
#include <span>

#include "fibra/gui/canvas/drawing_item.hpp"
#include "fibra/gui/canvas/open_gl.hpp"

namespace fibra::gui {
namespace {

void setPoints(vtkActor& actor, std::span<const CloudPoint> cloud) {
  const vtkNew<vtkPoints> points;
  const vtkNew<vtkCellArray> vertices;
  const vtkNew<vtkUnsignedCharArray> colours;
  colours->SetNumberOfComponents(3);
  vertices->InsertNextCell(static_cast<int>(cloud.size()));
  for (const auto& [place, colour] : cloud) {
    vertices->InsertCellPoint(points->InsertNextPoint(place.x(), place.y(), place.z()));
    colours->InsertNextTuple3(qRed(colour), qGreen(colour), qBlue(colour));
  }
  const vtkNew<vtkPolyData> data;
  data->SetPoints(points);
  data->SetVerts(vertices);
  data->GetPointData()->SetScalars(colours);
  const vtkNew<vtkPolyDataMapper> mapper;
  mapper->SetInputData(data);
  actor.SetMapper(mapper);
}

/// Makes VTK's camera project as `cloud.camera` does.
void aim(vtkCamera& camera, const Cloud& cloud) {
  const Camera& wanted = cloud.camera;
  const QPointF offset = (cloud.area.center() - wanted.origin) / wanted.pixelsPerUnit;
  const QVector3D focus =
      wanted.right * static_cast<float>(offset.x()) - wanted.up * static_cast<float>(offset.y());
  const QVector3D eye = focus + 2 * wanted.towardsViewer();
  camera.ParallelProjectionOn();
  camera.SetParallelScale(cloud.area.height() / 2 / wanted.pixelsPerUnit);
  camera.SetFocalPoint(focus.x(), focus.y(), focus.z());
  camera.SetPosition(eye.x(), eye.y(), eye.z());
  camera.SetViewUp(wanted.up.x(), wanted.up.y(), wanted.up.z());
  camera.SetClippingRange(1, 3);
}

/// Other marks lie on whole pixels, so smoothing would only slow them, most of all without a card.
bool hasLines(const Drawing& drawing) {
  return std::ranges::any_of(drawing.marks,
                             [](const Mark& mark) { return std::holds_alternative<Line>(mark); });
}

class VtkCanvas : public QVTKOpenGLNativeWidget, public Canvas {
 public:
  explicit VtkCanvas(QWidget* parent) : QVTKOpenGLNativeWidget(parent) {
    setAttribute(Qt::WA_TransparentForMouseEvents);
    setFocusPolicy(Qt::NoFocus);
    const vtkNew<vtkContextActor> context;
    context->GetScene()->AddItem(drawing_);
    context->GetScene()->SetRenderer(flat_);
    flat_->AddActor(context);
    points_->GetProperty()->LightingOff();
    space_->AddActor(points_);
    space_->SetLayer(1);
    space_->DrawOff();
    renderWindow()->SetNumberOfLayers(2);
    renderWindow()->AddRenderer(flat_);
    renderWindow()->AddRenderer(space_);
  }

  QWidget* widget() override { return this; }

  void present(const Figure& figure, const QColor& page) override {
    flat_->SetBackground(page.redF(), page.greenF(), page.blueF());
    renderWindow()->SetMultiSamples(hasLines(figure.drawing) ? 4 : 0);
    drawing_->setDrawing(figure.drawing, devicePixelRatioF());
    space_->SetDraw(figure.cloud.has_value());
    if (figure.cloud) presentCloud(*figure.cloud);
    // This has VTK render at the next paint, so that a burst of changes costs one frame.
    updateSize();
    update();
  }

 private:
  void presentCloud(const Cloud& cloud) {
    setPoints(*points_, *cloud.points);
    points_->GetProperty()->SetPointSize(static_cast<float>(cloud.pointSize * devicePixelRatioF()));
    space_->SetViewport(cloud.area.left() / width(), 1 - cloud.area.bottom() / height(),
                        cloud.area.right() / width(), 1 - cloud.area.top() / height());
    aim(*space_->GetActiveCamera(), cloud);
  }

  vtkNew<vtkRenderer> flat_;
  vtkNew<DrawingItem> drawing_;
  vtkNew<vtkRenderer> space_;
  vtkNew<vtkActor> points_;
};

}  // namespace

void Canvas::prepareOpenGl() {
  // On a busy machine, Mesa's software OpenGL (22.3) frees a fence that one of its threads is still
  // signalling, which corrupts the heap. So it draws without threads.
  if (!qEnvironmentVariableIsSet("LP_NUM_THREADS")) qputenv("LP_NUM_THREADS", "0");
  QSurfaceFormat::setDefaultFormat(QVTKOpenGLNativeWidget::defaultFormat());
  QCoreApplication::setAttribute(Qt::AA_ShareOpenGLContexts);
}

QString Canvas::vtkRelease() { return vtkVersion::GetVTKVersion(); }

Canvas* Canvas::create(QWidget* parent) {
  return OpenGl::found().suitsVtk ? new VtkCanvas(parent) : createPainted(parent);
}

}  // namespace fibra::gui
