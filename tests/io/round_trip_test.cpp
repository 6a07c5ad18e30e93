#include <QTest>
#include <algorithm>
#include <random>

#include "fibra/operations/data/read_operation.hpp"
#include "fibra/operations/files/export.hpp"
#include "fibra/testing/support.hpp"

using namespace fibra;
using namespace fibra::testing;

namespace {

using Texts = std::vector<std::string>;

/// Label files hold a line for each label, and name only the modes that have labels.
bool usesLabelFiles(const std::string& extension) {
  return extension.starts_with(".tns") || extension.ends_with("tensor") ||
         extension == ".lambda.mat";
}

class Maker {
 public:
  Maker(unsigned seed, const std::string& extension)
      : random_(seed), plainTexts_(usesLabelFiles(extension)) {}

  std::size_t below(std::size_t count) { return random_() % count; }

  double value() {
    const double magnitude =
        std::ldexp(static_cast<double>(random_() >> 11), static_cast<int>(below(1900)) - 1000);
    return std::array{0.0, 1.0, magnitude, -magnitude}[below(4)];
  }

  Modes modes(std::size_t mostModes, bool allLabelled) {
    Modes modes(1 + below(mostModes));
    for (Mode& mode : modes) {
      mode.length = 1 + below(5);
      if (allLabelled || below(3) > 0) {
        Texts labels;
        while (labels.size() < mode.length) {
          if (const std::string label = text(); std::ranges::count(labels, label) == 0)
            labels.push_back(label);
        }
        mode.labels = std::make_shared<const Texts>(std::move(labels));
      }
      if (mode.labels || !plainTexts_) mode.name = text();
    }
    return modes;
  }

  /// From no entries to all, as coordinates or as an array.
  TensorPtr tensor(const Modes& modes, std::size_t leastEntries) {
    Buffer<double> values(cellsOf(shapeOf(modes)));
    std::ranges::generate(values, [&] { return value(); });
    TensorPtr full = std::make_shared<const SparseTensor>(SparseTensor::full(modes, values));
    const std::size_t share = below(6);
    if (share == 5) return full;
    Coordinates entries(modes.size());
    for (std::size_t e = 0; e < values.size(); ++e) {
      if (e >= leastEntries && below(4) >= share) continue;
      for (std::size_t n = 0; n < modes.size(); ++n)
        entries.indices[n].push_back(full->indices(n)[e]);
      entries.values.push_back(values[e]);
    }
    return std::make_shared<const SparseTensor>(modes, std::move(entries));
  }

 private:
  std::string text() {
    static const Texts kWords{"007",     "NA",  "",  "Αθήνα", "東京😀", "=1+1", "-3",
                              "\"a\",b", "<b>", "#", " x ",   "a\nb",   "c/d"};
    return kWords[below(kWords.size() - (plainTexts_ ? 3 : 0))];
  }

  std::mt19937_64 random_;
  bool plainTexts_;
};

Texts textsOf(const Modes& modes) {
  Texts texts;
  for (const Mode& mode : modes) {
    texts.push_back(mode.name + (mode.labels ? " has labels" : " has none"));
    if (mode.labels) texts.insert(texts.end(), mode.labels->begin(), mode.labels->end());
  }
  return texts;
}

Item passedThrough(const Item& item, const std::string& extension) {
  const Scratch scratch;
  exportItem(item, scratch.path("x" + extension));
  return readItem(scratch.path("x" + extension));
}

void addExtensions(std::initializer_list<const char*> extensions) {
  QTest::addColumn<std::string>("extension");
  for (const char* extension : extensions) QTest::newRow(extension) << std::string(extension);
}

}  // namespace

/// Random tensors and models, from fixed seeds, through each writer and its reader.
class RoundTripTest : public QObject {
  Q_OBJECT

 private slots:
  void tensorsComeBackExactly_data() {
    addExtensions({".npz", ".mat", ".h5", ".sptensor", ".tns.gz", ".mtx", ".npy"});
  }

  void tensorsComeBackExactly() {
    QFETCH(std::string, extension);
    const bool frostt = extension == ".tns.gz";
    const bool keepsLabels = extension != ".mtx" && extension != ".npy";
    for (unsigned seed = 1; seed <= 60; ++seed) {
      Maker maker(seed, extension);
      Modes modes = maker.modes(extension == ".mtx" ? 2 : 5, frostt);
      // A .tns file has its shape from its labels, of which blank ones at the end do not count.
      if (frostt &&
          std::ranges::any_of(modes, [](const Mode& mode) { return mode.labels->back().empty(); }))
        continue;
      const TensorPtr tensor = maker.tensor(modes, frostt ? 1 : 0);
      // Only a fill value can say so of data without a gap.
      const bool canSay = !tensor->isFull() || extension == ".npz" || extension == ".h5";
      const bool unknown =
          !usesLabelFiles(extension) && canSay && (extension == ".npy" || seed % 2 == 0);
      const Item back =
          passedThrough(makeDataItem("x", withAbsentUnknown(tensor, unknown)), extension);
      QCOMPARE(textOf(*back.tensor()), textOf(*tensor));
      QVERIFY(std::ranges::equal(back.tensor()->values(), tensor->values()));
      QCOMPARE(back.dataFacts()->absentUnknown, unknown);
      if (keepsLabels) QCOMPARE(textsOf(back.tensor()->modes()), textsOf(modes));
    }
  }

  void modelsComeBackExactly_data() { addExtensions({".npz", ".mat", ".ktensor", ".lambda.mat"}); }

  void modelsComeBackExactly() {
    QFETCH(std::string, extension);
    for (unsigned seed = 1; seed <= 40; ++seed) {
      Maker maker(seed, extension);
      CpModel model{maker.modes(5, false), std::vector<double>(1 + maker.below(4)), {}};
      std::ranges::generate(model.weights, [&] { return maker.value(); });
      for (const Mode& mode : model.modes) {
        std::ranges::generate(model.factors.emplace_back(mode.length, model.rank()).values(),
                              [&] { return maker.value(); });
      }
      const Item back =
          passedThrough(makeModelItem("x", std::make_shared<const CpModel>(model)), extension);
      QCOMPARE(back.modelAs<CpModel>()->weights, model.weights);
      QVERIFY(back.model()->factors == model.factors);
      QCOMPARE(textsOf(back.model()->modes), textsOf(model.modes));
      QCOMPARE(back.warnings, Texts());
    }
  }

  void manyLabelsAndHugeShapesComeBack_data() { addExtensions({".npz", ".mat", ".hdf5"}); }

  void manyLabelsAndHugeShapesComeBack() {
    QFETCH(std::string, extension);
    Texts labels{"007", "NA", ""};
    while (labels.size() < 100'000) labels.push_back("Ωμέγα " + std::to_string(labels.size()));
    const Mode labelled{100'000, "word", std::make_shared<const Texts>(labels)};
    const Mode longest{UINT32_MAX};
    for (const Modes& modes : {Modes{labelled, longest}, Modes{longest, labelled}}) {
      Coordinates entries(2);
      entries.add(std::array{modes[0].length - 1, modes[1].length - 1}, 2.5);
      const auto tensor = std::make_shared<const SparseTensor>(modes, entries);
      const Item back = passedThrough(
          makeDataItem("x", withAbsentUnknown(tensor, modes[0].name.empty())), extension);
      QCOMPARE(textOf(*back.tensor()), textOf(*tensor));
      QVERIFY(textsOf(back.tensor()->modes()) == textsOf(modes));
      QCOMPARE(back.dataFacts()->absentUnknown, modes[0].name.empty());
    }
  }

  void longReadsAndWritesReportProgressAndStop_data() {
    addExtensions({".npz", ".mat", ".bsp", ".npy"});
  }

  void longReadsAndWritesReportProgressAndStop() {
    QFETCH(std::string, extension);
    const Scratch scratch;
    const auto path = scratch.path("x" + extension);
    const Item item = loadInput("random:1200x1000", Wanted::Data);
    exportItem(item, path);
    std::vector<double> fractions;
    readItem(path, {}, {.onProgress = [&](const Progress& progress) {
               if (progress.fraction) fractions.push_back(*progress.fraction);
             }});
    QVERIFY(fractions.size() > 1 && std::ranges::is_sorted(fractions) && fractions.back() > 0.9);

    const std::string before = contentsOf(path);
    for (const bool writing : {false, true}) {
      std::stop_source stop;
      const Job job{stop.get_token(), [&](const Progress& progress) {
                      if (writing || progress.fraction) stop.request_stop();
                    }};
      if (writing) {
        QVERIFY_THROWS_EXCEPTION(
            Stopped, exportItem(loadInput("random:1200x1000:2", Wanted::Data), path, {}, job));
      } else {
        QVERIFY_THROWS_EXCEPTION(Stopped, readItem(path, {}, job));
      }
    }
    QVERIFY(contentsOf(path) == before);
    QCOMPARE(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 1);
  }
};

QTEST_APPLESS_MAIN(RoundTripTest)
#include "round_trip_test.moc"
