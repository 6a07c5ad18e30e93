#include <QTest>

#include "fibra/conformance/suite.hpp"
#include "fibra/gpu/variants.hpp"
#include "fibra/testing/support.hpp"

using namespace fibra;

/// Built with the CUDA back end, with the emulated one, and with that under the race detector.
/// FIBRA_TEST_VARIANTS=automatic keeps to the back end's own choices, and =forced to the others.
class GpuConformanceTest : public QObject {
  Q_OBJECT

 private slots:
  void theBackEndAgreesWithTheReference_data() { addRows(gpu::kVariants, cases_); }
  void theBackEndAgreesWithTheReference() { checkRow(gpu::kVariants, cases_); }

  void theOtherMethodsAgreeWithTheReference_data() { addRows(gpu::kMethodVariants, methods_); }
  void theOtherMethodsAgreeWithTheReference() { checkRow(gpu::kMethodVariants, methods_); }

  void theProductsAgreeWithTheReference_data() { addRows(gpu::kProductVariants, products_); }
  void theProductsAgreeWithTheReference() { checkRow(gpu::kProductVariants, products_); }

 private:
  using Cases = std::vector<conformance::Case>;

  static void addRows(std::span<const gpu::Variant> variants, const Cases& cases) {
    try {
      openGpuBackend();
    } catch (const NoGpu& error) {
      QSKIP(error.what());
    }
    QTest::addColumn<std::size_t>("variant");
    QTest::addColumn<std::size_t>("number");
    const QByteArray wanted = qgetenv("FIBRA_TEST_VARIANTS");
    QVERIFY2(wanted.isEmpty() || wanted == "automatic" || wanted == "forced", wanted.constData());
    for (std::size_t v = 0; v < variants.size(); ++v) {
      const bool automatic = std::string_view(variants[v].name) == "automatic";
      if (wanted == (automatic ? "forced" : "automatic")) continue;
      for (std::size_t n = 0; n < cases.size(); ++n) {
        QTest::addRow("%s; %s", variants[v].name, cases[n].name.c_str()) << v << n;
      }
    }
  }

  static void checkRow(std::span<const gpu::Variant> variants, const Cases& cases) {
    QFETCH(std::size_t, variant);
    QFETCH(std::size_t, number);
    // After a kernel's fault, opening fails too.
    const auto check = [&] { cases[number].check(*openGpuBackend(variants[variant].options)); };
    QCOMPARE(testing::errorOf(check), "(no error)");
  }

  Cases cases_ = conformance::suite();
  Cases methods_ = conformance::methodSuite();
  Cases products_ = conformance::productSuite();
};

QTEST_GUILESS_MAIN(GpuConformanceTest)
#include "conformance_test.moc"
