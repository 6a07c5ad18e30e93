#include "fibra/io/write.hpp"

#include <QTest>

#include "fibra/compute/synthetic.hpp"
#include "fibra/io/read.hpp"
#include "fibra/testing/support.hpp"

using namespace fibra;
using namespace fibra::testing;

namespace {

TensorPtr readBack(const std::filesystem::path& path) {
  return std::get<TensorPtr>(readFile(path).content);
}

}  // namespace

class WriteTest : public QObject {
  Q_OBJECT

 private slots:
  void everyFormatReadsBackExactly() {
    const Scratch scratch;
    const TensorPtr tensor = randomTensor({300, 400}, 90'000, Spread::Uniform, 1);
    for (const TensorFormat format :
         {TensorFormat::Frostt, TensorFormat::Sptensor, TensorFormat::MatrixMarket}) {
      for (const char* name : {"plain", "packed.gz"}) {
        QVERIFY(writeTensor(*tensor, format, scratch.path(name)).empty());
        QVERIFY(textOf(*readBack(scratch.path(name))) == textOf(*tensor));
      }
    }
    const std::string packed = contentsOf(scratch.path("packed.gz"));
    QVERIFY(packed.starts_with("\x1F\x8B"));
    VERIFY_CONTAINS(
        errorOf([&] { readFile(scratch.write("cut.gz", packed.substr(0, packed.size() - 3))); }),
        "cut short");
  }

  void frosttOutputIsTheBareFormThatEveryToolReads() {
    const Scratch scratch;
    const auto warnings = writeTensor(*tensorOf({2, 5}, {{1, 1, 0.5}, {2, 3, 7}}),
                                      TensorFormat::Frostt, scratch.path("a.tns"));
    QCOMPARE(contentsOf(scratch.path("a.tns")), "1 1 0.5\n2 3 7\n");
    VERIFY_CONTAINS(warnings.at(0), "mode 2 will be read back with 3 indices, not 5");
  }

  void labelsTravelWithTheirFileAlone() {
    const Scratch scratch;
    const auto labels = std::make_shared<const std::vector<std::string>>(
        std::vector<std::string>{"007", "", "東京"});
    Coordinates entries(2);
    entries.add(std::array<Index, 2>{0, 0}, 1);
    writeTensor(SparseTensor({{3, "a/b", labels}, {1}}, entries), TensorFormat::Frostt,
                scratch.path("a.tns"));
    QCOMPARE(*readBack(scratch.path("a.tns"))->modes()[0].labels, *labels);

    const TensorPtr unlabelled = tensorOf({1, 1}, {{1, 1, 2}});
    for (const char* name : {"b.tns", "a.tns"}) {
      writeTensor(*unlabelled, TensorFormat::Frostt, scratch.path(name));
      QCOMPARE(textOf(*readBack(scratch.path(name))), "1x1: 1 1 2");
    }
  }

  void noLabelFileIsLostOrLeftHalfReplaced() {
    const Scratch scratch;
    const auto path = scratch.write("a.tns", "1 1 1\n");
    const auto labels = scratch.write("a.tns.mode-1-x.map", "old\n");
    const TensorPtr labelled = readBack(path);
    const TensorPtr unlabelled = tensorOf({1, 1}, {{1, 1, 2}});
    writeTensor(*unlabelled, TensorFormat::Frostt, scratch.path("a.tns.gz"));
    QVERIFY(!readBack(scratch.path("a.tns.gz"))->modes()[0].labels);
    QCOMPARE(contentsOf(labels), "old\n");

    std::filesystem::permissions(labels, std::filesystem::perms::owner_read);
    VERIFY_CONTAINS(errorOf([&] { writeTensor(*labelled, TensorFormat::Sptensor, path); }),
                    "read-only");
    QCOMPARE(contentsOf(path), "1 1 1\n");

    VERIFY_CONTAINS(writeTensor(*unlabelled, TensorFormat::Frostt, path).at(0), "is now");
    QCOMPARE(contentsOf(labels.string() + ".unused"), "old\n");
  }

  void aModelReadsBackExactly() {
    const Scratch scratch;
    const CpModel model{unlabelledModes({20'000, 2}),
                        {2.5, 1e-300, 0},
                        {randomMatrix(20'000, 3, 1), randomMatrix(2, 3, 2)}};
    writeModel(model, scratch.path("m.ktensor"));
    const auto back = std::get<CpPtr>(readFile(scratch.path("m.ktensor")).content);
    QCOMPARE(back->weights, model.weights);
    QVERIFY(back->factors == model.factors);
  }

  void aFailedWriteLeavesTheOldFile() {
    const Scratch scratch;
    const auto path = scratch.write("a.mtx", "old");
    const TensorPtr cube = tensorOf({1, 1, 1}, {{1, 1, 1, 1}});
    VERIFY_CONTAINS(errorOf([&] { writeTensor(*cube, TensorFormat::MatrixMarket, path); }),
                    "has 3 modes");
    std::stop_source stop;
    stop.request_stop();
    QVERIFY_THROWS_EXCEPTION(
        Stopped, writeTensor(*cube, TensorFormat::Frostt, path, {.stop = stop.get_token()}));
    QCOMPARE(contentsOf(path), "old");
    QCOMPARE(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 1);
  }
};

QTEST_APPLESS_MAIN(WriteTest)
#include "write_test.moc"
