#include <QPainter>
#include <QRegularExpression>
#include <QSvgRenderer>
#include <QTest>
#include <QXmlStreamReader>
#include <set>

#include "fibra/base/system.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/cpu/cpu_backend.hpp"
#include "fibra/gui/export/figure_files.hpp"
#include "fibra/gui/export/report.hpp"
#include "fibra/gui/views/tabs.hpp"
#include "fibra/operations/fit/tucker_operation.hpp"
#include "fibra/project/project.hpp"
#include "fibra/tensor/subset.hpp"
#include "fibra/testing/calls.hpp"
#include "fibra/testing/support.hpp"

using namespace fibra;
using namespace fibra::gui;
using namespace fibra::testing;

namespace {

const std::vector<std::string> kLabels{"Αθήνα", "東京", "<b>&amp;", "=1+1", "bell\a"};

/// The texts of a well-formed SVG, joined.
QString textsOf(const QByteArray& svg) {
  QString texts;
  QXmlStreamReader reader(svg);
  while (!reader.atEnd()) {
    if (reader.readNext() == QXmlStreamReader::StartElement && reader.name() == u"text")
      texts += reader.readElementText();
  }
  return reader.hasError() ? "not XML: " + reader.errorString() : texts;
}

/// The mean difference of two images' grey, from 0 to 255, seen from afar.
double differenceOf(const QImage& first, const QImage& second) {
  const auto small = [](const QImage& image) {
    return image.scaled(60, 40, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
  };
  const QImage a = small(first);
  const QImage b = small(second);
  double sum = 0;
  for (int k = 0; k < 60 * 40; ++k)
    sum += std::abs(qGray(a.pixel(k % 60, k / 60)) - qGray(b.pixel(k % 60, k / 60)));
  return sum / (60 * 40);
}

}  // namespace

class ExportTest : public QObject {
  Q_OBJECT

  SubjectPtr subjectOf(std::size_t position) const {
    const Item& item = project_.items()[position];
    return Subject::load(item, Relatives::of(item, project_));
  }

  Picture pictureOfTab(std::size_t position, const QString& name, QSizeF size = {900, 500}) const {
    const std::vector<Tab> tabs =
        tabsOf(project_.items()[position], subjectOf(position)->relatives);
    const auto view = std::ranges::find(tabs, name, &Tab::name)->make(subjectOf(position), {});
    return drawPicture(*view, name, {size, Theme::of(false)}, true);
  }

  Project project_;

 private slots:
  void initTestCase() {
    const TensorPtr values = randomTensor({5, 60, 7}, 900, Spread::Uniform, 1);
    Modes modes = values->modes();
    modes[0] = {5, "city", std::make_shared<const std::vector<std::string>>(kLabels)};
    const Item data = *project_.find(project_.add(makeDataItem(
        "<script>trips", std::make_shared<const SparseTensor>(
                             modes, entriesWhere(*values, [](std::size_t) { return true; })))));
    const Devices devices(makeCpuBackend(), {});
    const Value few = std::int64_t{5};
    const ItemId model = project_.add(resultOf(
        "cp", {data}, {{"rank", std::int64_t{9}}, {"iters", few}, {"seed", std::int64_t{4711}}},
        devices));
    project_.nameComponent(model, 8, "Утро <i>");
    project_.add(resultOf("sweep", {data}, {{"ranks", "1-2"}, {"iters", few}}, devices));
    project_.add(resultOf("tucker", {data}, {{"ranks", "2,3,2"}, {"iters", few}}, devices));
  }

  void anSvgHoldsEveryComponentWithRealText() {
    const QByteArray svg = renderSvg(pictureOfTab(1, "Components"));
    for (const char* text : {"Αθήνα", "東京", "<b>&amp;", "bell\uFFFD", "Утро <i>"})
      VERIFY_CONTAINS(textsOf(svg).toStdString(), text);
    QVERIFY(svg.contains("<polyline") && !svg.contains("<image"));
  }

  void everyFlatViewLooksTheSameAsSvgAndAsPng() {
    for (std::size_t position = 0; position < project_.items().size(); ++position) {
      for (const Tab& tab : tabsOf(project_.items()[position], subjectOf(position)->relatives)) {
        if (tab.make == nullptr || tab.name == "3-D") continue;
        const Picture picture = pictureOfTab(position, tab.name);
        const QImage png = QImage::fromData(renderPng(picture, 1));
        QImage drawn(png.size(), QImage::Format_RGB32);
        drawn.fill(Qt::magenta);
        QPainter painter(&drawn);
        QSvgRenderer(renderSvg(picture)).render(&painter);
        QVERIFY2(differenceOf(png, drawn) < 3, qPrintable(tab.name));
      }
    }
  }

  void aPngHasTheChosenSizeAndThePointsOfA3dView() {
    Picture picture = pictureOfTab(0, "3-D", {400, 300});
    const QImage image = QImage::fromData(renderPng(picture, 3));
    QCOMPARE(image.size(), QSize(1200, 900));

    VERIFY_CONTAINS(errorOf([&] { renderPng(picture, 100); }),
                    "40,000 × 30,000 pixels is too large");
    std::erase_if(picture.figure.drawing.marks,
                  [](const Mark& mark) { return std::holds_alternative<Raster>(mark); });
    picture.figure.cloud.reset();
    QCOMPARE_GT(differenceOf(image, QImage::fromData(renderPng(picture, 3))), 1);
    picture.figure.cloud.emplace();
    VERIFY_CONTAINS(errorOf([&] { renderSvg(picture); }), "only as PNG");
  }

  void aPdfHasTheSizeAndFontsThatMapToText() {
    const QByteArray pdf = renderPdf(pictureOfTab(1, "Fit", {960, 480}));
    QVERIFY(pdf.startsWith("%PDF") && pdf.contains("/ToUnicode") &&
            !pdf.contains("/Subtype /Image"));
    QVERIFY(QString::fromLatin1(pdf).contains(QRegularExpression("MediaBox .0 0 720[.0]* 360")));
  }

  void numbersAreExactAndTextsStayText() {
    const QByteArray csv = renderCsv(
        {{"a,b", "n"}, {{QString("=1+1"), -0.1}, {QString("Ω"), 3e6}, {QString(), 1.0 / 3}}});
    QCOMPARE(csv, "\xEF\xBB\xBF\"a,b\",n\n\"'=1+1\",-0.1\n\"Ω\",3000000\n,0.3333333333333333\n");
  }

  void aReportStandsAloneAndRunsNoUsersText() {
    for (const std::size_t position : {1, 2, 3}) {
      const QString html =
          renderReport(subjectOf(position),
                       {{{"Name", "<img src=x>"}}, {{"Seed", "4711"}}, {}, "fibra-cli cp '<x>'"});
      QCOMPARE_GE(html.count("<svg"), 3);
      VERIFY_CONTAINS(html.toStdString(), "<th>Residual</th>");
      VERIFY_CONTAINS(html.toStdString(), "<td>4711</td>");
      VERIFY_CONTAINS(html.toStdString(), "Fibra " + version());
      for (const char* markup : {"<script", "<img", "<b>", "<i>", "<x>", "href=\"http"})
        QVERIFY2(!html.contains(markup), markup);
      std::set<QString> ids;
      for (const auto& id : QRegularExpression(" id=\"[^\"]*").globalMatch(html))
        QVERIFY(ids.insert(id.captured()).second);
    }
  }
};

QTEST_MAIN(ExportTest)
#include "export_test.moc"
