#ifndef _WIN32
#include <sys/resource.h>
#endif

#include <QTest>
#include <csignal>

#include "fibra/compute/synthetic.hpp"
#include "fibra/io/hdf5/file.hpp"
#include "fibra/models/tucker_model.hpp"
#include "fibra/project/project_file.hpp"
#include "fibra/records/cluster_run.hpp"
#include "fibra/records/expression_run.hpp"
#include "fibra/testing/support.hpp"

using namespace fibra;
using namespace fibra::testing;

namespace fs = std::filesystem;

namespace {

Item smallData(const std::string& name) {
  return makeDataItem(name, tensorOf({2, 2}, {{1, 2, 0.1}}));
}

Project parseManifest(Item item) {
  Project project;
  project.add(std::move(item));
  return project;
}

/// A labelled data set with a model beneath it.
Project richProject(std::size_t labelCount) {
  std::vector<std::string> labels{"007", "NA", "", "Αθήνα 東京 ", "<b>=1+1</b>"};
  while (labels.size() < labelCount) labels.push_back("label " + std::to_string(labels.size()));
  const auto length = static_cast<Index>(labels.size());
  const Modes modes{{length, "où", std::make_shared<const std::vector<std::string>>(labels)},
                    {256},
                    {257, "third"}};
  Coordinates entries(3);
  entries.add(std::array<Index, 3>{0, 255, 256}, 1e-310);
  entries.add(std::array<Index, 3>{length - 1, 0, 1}, -0.1);

  Item data = makeDataItem("data \"1\"", std::make_shared<const SparseTensor>(modes, entries),
                           {"FROSTT", 3, 1, 0});
  data.recipe = {"read", "a.tns", {{"no-values", false}}};
  data.warnings = {"A warning."};
  data.annotations.credit = "A credit";
  data.viewState = R"({"across":2})";
  Project project = parseManifest(data);
  project.viewState = R"({"selected":2})";

  FitRun run;
  run.fits = {0.1, 1.0 / 3};
  run.fit = run.fits.back();
  run.stop = StopReason::StoppedByUser;
  run.profile = {{"MTTKRP", 6, 0.25, 1 << 20, 7}};
  Item model = makeModelItem(
      "model",
      std::make_shared<const CpModel>(
          CpModel{modes,
                  {2, 1},
                  {randomMatrix(length, 2, 1), randomMatrix(256, 2, 2), randomMatrix(257, 2, 3)}}),
      run);
  model.parent = 1;
  model.recipe = {"cp", "", {{"rank", std::int64_t{2}}, {"tol", 0.0}, {"device", "cpu"}}};
  project.add(model);
  return project;
}

/// All the numbers and labels of a `richProject`.
std::string bulkOf(const Project& project) {
  const TensorPtr tensor = project.items().at(0).tensor();
  const CpPtr model = project.items().at(1).modelAs<CpModel>();
  std::string text = textOf(*tensor);
  for (const Modes& modes : {tensor->modes(), model->modes}) {
    for (const Mode& mode : modes) {
      text += "|" + mode.name;
      for (Index index = 0; index < mode.length; ++index) text += "|" + mode.label(index);
    }
  }
  for (const Matrix& factor : model->factors) {
    text.append(reinterpret_cast<const char*>(factor.values().data()),
                factor.values().size_bytes());
  }
  return text + std::to_string(model->weights.at(1)) + project.items()[0].name;
}

}  // namespace

class ProjectTest : public QObject {
  Q_OBJECT

 private slots:
  void namesStayUniqueAndRemovalCanBeUndone() {
    Project project = richProject(0);
    const ItemId other = project.add(smallData("model"));
    QCOMPARE(project.find(other)->name, "model (2)");
    VERIFY_CONTAINS(errorOf([&] { project.rename(other, "model"); }), "already named");
    VERIFY_CONTAINS(errorOf([&] { project.rename(other, " "); }), "blank");

    const std::vector<Item> removed = project.remove(1);
    QCOMPARE(removed.size(), 2U);
    QCOMPARE(project.items().size(), 1U);
    for (const Item& item : removed) project.restore(item);
    QCOMPARE(project.items()[1].name, "model");
    QCOMPARE(project.items()[1].parent, 1U);
  }

  void everythingSurvivesASave() {
    const Scratch scratch;
    const Project saved = richProject(100'000);
    saveProject(saved, scratch.path("проект.fibra"));
    const Project opened = openProject(scratch.path("проект.fibra")).project;
    QVERIFY(bulkOf(opened) == bulkOf(saved));
    QCOMPARE(opened.viewState, saved.viewState);
    for (const Item& item : saved.items()) {
      const Item& back = *opened.find(item.id);
      QVERIFY(std::tie(back.parent, back.name, back.shape, back.recipe, back.warnings,
                       back.annotations.credit, back.viewState) ==
              std::tie(item.parent, item.name, item.shape, item.recipe, item.warnings,
                       item.annotations.credit, item.viewState));
    }
    QCOMPARE(opened.items()[0].dataFacts()->report.duplicates, 1U);
    const FitRun& run = opened.items()[1].modelFacts()->run.value();
    QCOMPARE(run.fits, (std::vector{0.1, 1.0 / 3}));
    QCOMPARE(run.stop, StopReason::StoppedByUser);
    QCOMPARE(run.profile.at(0).bytes, 1U << 20);
  }

  void emptyAndExtremeItemsSurviveASave() {
    const Scratch scratch;
    Project project = parseManifest(makeDataItem("empty", tensorOf({0, 3}, {})));
    project.add(makeDataItem("huge", tensorOf({2}, {{1, 1.5e308}, {2, 1.5e308}})));
    saveProject(project, scratch.path("a.fibra"));
    const Project opened = openProject(scratch.path("a.fibra")).project;
    QCOMPARE(textOf(*opened.items()[0].tensor()), "0x3");
    QVERIFY(std::isinf(opened.items()[1].dataFacts()->statistics.sum));
    saveProject({}, scratch.path("a.fibra"));
    QVERIFY(openProject(scratch.path("a.fibra")).project.items().empty());
  }

  void itemsNeverLoadedOutliveTheirFile() {
    const Scratch scratch;
    const auto path = scratch.path("a.fibra");
    saveProject(richProject(0), path);
    const OpenedProject first = openProject(path);
    saveProject(first.project, path, saveProject(first.project, path, first.stamp).stamp);
    const Project copied = openProject(path).project;
    saveProject({}, path);
    QVERIFY(bulkOf(copied) == bulkOf(richProject(0)));
    QVERIFY(bulkOf(first.project) == bulkOf(copied));
  }

  void aSecondWindowDoesNotOverwriteTheFirstsSave() {
    const Scratch scratch;
    const auto path = scratch.path("a.fibra");
    const FileStamp opened = saveProject({}, path).stamp;
    saveProject(parseManifest(smallData("first")), path, opened);
    QVERIFY_THROWS_EXCEPTION(ChangedOnDisk,
                             saveProject(parseManifest(smallData("second")), path, opened));
    QCOMPARE(openProject(path).project.items().at(0).name, "first");
  }

  void aSaveThatRunsOutOfRoomLeavesTheLastGoodProject() {
#ifdef _WIN32
    QSKIP("There is no limit on the size of a file to set here");
#else
    const Scratch scratch;
    const auto path = scratch.path("a.fibra");
    const Project large = richProject(20'000);
    const std::uintmax_t needed = saveProject(large, path).stamp.size;
    saveProject(parseManifest(smallData("good")), path);

    std::signal(SIGXFSZ, SIG_IGN);
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    for (const std::uintmax_t room :
         {std::uintmax_t{0}, std::uintmax_t{3000}, needed / 2, needed - 1}) {
      const rlimit tight{room, usual.rlim_max};
      setrlimit(RLIMIT_FSIZE, &tight);
      const std::string error = errorOf([&] { saveProject(large, path); });
      setrlimit(RLIMIT_FSIZE, &usual);
      VERIFY_CONTAINS(error, "a.fibra: File too large");
      QCOMPARE(openProject(path).project.items().at(0).name, "good");
      QCOMPARE(std::distance(fs::directory_iterator(scratch.path()), {}), 1);
    }
    saveProject(large, path);
    QVERIFY(bulkOf(openProject(path).project) == bulkOf(large));
#endif
  }

  void aSaveKeepsLinksAndPermissions() {
#ifdef _WIN32
    QSKIP("Links take a privilege here, and there are no permission bits");
#endif
    const Scratch scratch;
    const auto path = scratch.path("a.fibra");
    saveProject({}, path);
    fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
    fs::create_symlink(path, scratch.path("link.fibra"));
    saveProject(parseManifest(smallData("new")), scratch.path("link.fibra"));
    QCOMPARE(openProject(path).project.items().size(), 1U);
    QVERIFY(fs::status(path).permissions() == (fs::perms::owner_read | fs::perms::owner_write));

    fs::permissions(path, fs::perms::owner_read);
    VERIFY_CONTAINS(errorOf([&] { saveProject({}, path); }), "read-only");
    VERIFY_CONTAINS(errorOf([&] { saveProject({}, scratch.path("absent/a.fibra")); }),
                    "there is no folder");
  }

  void damageIsNeverReadAsData_data() {
    QTest::addColumn<std::size_t>("length");
    QTest::addColumn<char>("fill");
    QTest::newRow("a flipped bit") << std::size_t{0} << '\0';
    for (const int length : {2, 24, 512, 8192}) {
      QTest::addRow("%d zeros", length) << std::size_t(length) << '\0';
      QTest::addRow("%d bytes of ones", length) << std::size_t(length) << '\xff';
    }
  }
  void damageIsNeverReadAsData() {
    QFETCH(std::size_t, length);
    QFETCH(char, fill);
    const Scratch scratch;
    saveProject(richProject(0), scratch.path("a.fibra"));
    const std::string good = contentsOf(scratch.path("a.fibra"));
    const std::string expected = bulkOf(richProject(0));
    int reported = 0;
    for (std::size_t position = 0; position < good.size(); position += length == 0 ? 61 : 122) {
      std::string bytes = good;
      bytes[position] ^= 0x10;
      std::fill_n(&bytes[position], std::min(length, good.size() - position), fill);
      std::string found = expected;
      const std::string error =
          errorOf([&] { found = bulkOf(openProject(scratch.write("b.fibra", bytes)).project); });
      QVERIFY2(found == expected, std::to_string(position).c_str());
      if (error != "(no error)") VERIFY_CONTAINS(error, "b.fibra");
      reported += error != "(no error)" ? 1 : 0;
      fs::remove(scratch.path("b.fibra"));
    }
    QCOMPARE_GT(reported, length == 0 ? 100 : 50);
  }

  void aFileThatIsCutShortAnywhereSaysSo() {
    const Scratch scratch;
    saveProject(richProject(0), scratch.path("a.fibra"));
    const std::string good = contentsOf(scratch.path("a.fibra"));
    for (std::size_t size = 8; size < good.size(); size += 97) {
      VERIFY_CONTAINS(errorOf([&] { openProject(scratch.write("c.fibra", good.substr(0, size))); }),
                      "damaged or cut short");
    }
  }

  void aSaveClearsWhatAKilledOneLeftLongAgo() {
    const Scratch scratch;
    const auto left = [&](const char* name, int hoursAgo) {
      const fs::path path = scratch.write(name, "x");
      fs::last_write_time(path, fs::file_time_type::clock::now() - std::chrono::hours(hoursAgo));
      return path;
    };
    const std::array files{left(".fibra-0123abcd.partial", 30), left(".fibra-4567abcd.partial", 1),
                           left(".fibra-my-notes.partial", 30)};
    saveProject({}, scratch.path("a.fibra"));
    QVERIFY(!fs::exists(files[0]) && fs::exists(files[1]) && fs::exists(files[2]));
  }

  void otherFilesGetAClearMessage() {
    const Scratch scratch;
    const auto path = scratch.path("a.fibra");
    VERIFY_CONTAINS(errorOf([&] { openProject(path); }), "No such file");
    VERIFY_CONTAINS(errorOf([&] { openProject(scratch.write("a.fibra", "1 1 1")); }),
                    "not a Fibra project");
    io::Hdf5File(path, io::Hdf5File::Access::Create).writeAttribute("/", "other", 1);
    VERIFY_CONTAINS(errorOf([&] { openProject(path); }), "an HDF5 file, but not a Fibra project");
    io::Hdf5File(path, io::Hdf5File::Access::Create)
        .writeAttribute("/", "fibra_format_version", kProjectFormatVersion + 1);
    VERIFY_CONTAINS(errorOf([&] { openProject(path); }), "saved by a newer Fibra");
  }

  /// The fixture is never written again: every later build must open it as it is.
  void aVersion1ProjectOpensWhole() {
    const Project project = openProject(QFINDTESTDATA("version-1.fibra").toStdString()).project;
    QCOMPARE(project.items().size(), 2U);
    QCOMPARE(project.viewState, R"({"selected":2})");

    const Item& data = project.items()[0];
    QCOMPARE(data.name, "visits");
    QCOMPARE(textOf(*data.tensor()), "2x2x3: 1 1 1 4; 1 2 3 0.5; 2 2 2 3");
    QCOMPARE(data.tensor()->modes()[2].name, "place");
    QCOMPARE(*data.tensor()->modes()[2].labels, (std::vector<std::string>{"007", "NA", "Αθήνα"}));
    QCOMPARE(data.dataFacts()->statistics.sum, 7.5);
    QCOMPARE(data.recipe.input, "visits.tns");
    QCOMPARE(data.warnings.size(), 1U);

    const Item& result = project.items()[1];
    QCOMPARE(result.parent, data.id);
    QCOMPARE(std::get<std::int64_t>(result.recipe.arguments.at("rank")), 2);
    QCOMPARE(result.modelFacts()->run->stop, StopReason::Converged);
    VERIFY_NEAR(result.modelFacts()->run->fit, 1 - 0.5 / std::sqrt(25.25), 1e-6);
    VERIFY_NEAR(result.model()->valueAt(std::array<Index, 3>{1, 1, 1}), 3, 1e-3);
    QCOMPARE(result.model()->modes[0].label(1), "2013-01-02");
    QCOMPARE(result.record.profile.value_or(Profile()).kernels.size(),
             result.modelFacts()->run->profile.size());
    QVERIFY(result.record.profile && !result.timeline() && !data.record.profile);
  }

  /// Nor is this one.
  void aVersion2ProjectOpensWhole() {
    const Project project = openProject(QFINDTESTDATA("version-2.fibra").toStdString()).project;
    QCOMPARE(project.items().size(), 3U);
    QCOMPARE(textOf(*project.items()[0].tensor()), "2x2: 1 2 2; 2 1 3");
    QCOMPARE(project.items()[1].dataFacts()->statistics.nonFinite, 1U);

    const Item& product = project.items()[2];
    QCOMPARE(textOf(*product.tensor()), "2x2: 1 1 6; 1 2 inf; 2 1 3; 2 2 6");
    QCOMPARE(product.dataFacts()->statistics.sum, INFINITY);
    QCOMPARE(product.recipe.operands.at(1).id, project.items()[1].id);
    QCOMPARE(product.record.product.value_or(ProductRun()).kernel, "SpMM");
    QVERIFY(product.record.profile && product.record.profile->cpu);
    QCOMPARE(std::ranges::count(product.timeline()->names, "SpMM"), 1);
    QCOMPARE(product.timeline()->memory.at(0).name, kMainMemory);
  }

  /// Nor this one.
  void aVersion3ProjectOpensWhole() {
    const Project project = openProject(QFINDTESTDATA("version-3.fibra").toStdString()).project;
    QCOMPARE(project.items().size(), 4U);
    const Item& visits = project.items()[0];
    QCOMPARE(textOf(*visits.tensor()), "3x2x2: 1 1 2 3; 3 2 1 4");
    QCOMPARE(visits.recipe.lists.at("mode"), (std::vector<std::string>{"when:day", "from", "to"}));
    QCOMPARE(visits.recipe.lists.at("share").at(0), "from,to");
    QCOMPARE(visits.recipe.lists.at("filter").at(0), "amount<100");
    QCOMPARE(visits.record.table.value().rows, 4U);
    QCOMPARE(visits.record.table.value().dropped.at(1).reason, "to is empty");
    QCOMPARE(visits.record.table.value().files.at(0).bytes, 94U);
    QCOMPARE(visits.record.table.value().timeZone, "Europe/Oslo");

    const Item& summed = project.items()[1];
    QCOMPARE(summed.parent, visits.id);
    QCOMPARE(summed.recipe.operation, "sum");
    QCOMPARE(textOf(*summed.tensor()), "2x2: 1 2 3; 2 1 4");
    VERIFY_NEAR(project.items()[2].modelFacts()->fitToData.value(), 0.4, 1e-6);
    QVERIFY(project.items()[3].dataFacts()->absentUnknown);
    QCOMPARE(textOf(*project.items()[3].tensor()), "2x2: 1 1 0; 2 2 1");
  }

  void aVersion4ProjectOpensWhole() {
    const Project project = openProject(QFINDTESTDATA("version-4.fibra").toStdString()).project;
    QCOMPARE(project.items().size(), 4U);
    const Item& poisson = project.items()[1];
    const FitRun run = poisson.modelFacts()->run.value();
    QCOMPARE(poisson.componentTitle(1), "Αθήνα");
    QCOMPARE(run.method, "poisson");
    VERIFY_NEAR(run.logLikelihood.value(), -2.007871, 1e-6);
    VERIFY_NEAR(run.splitHalf.value(), 0.475, 1e-3);

    const Item& sweep = project.items()[2];
    QCOMPARE(sweep.record.sweep->suggestedRank, 1U);
    QCOMPARE(sweep.sweptModels().at(1)->ranks().front(), 2U);
    VERIFY_NEAR(sweep.record.sweep->ranks.at(1).run.heldOut.value().error, 2.01, 0.01);
    QCOMPARE(project.items()[3].modelAs<TuckerModel>()->ranks(), (Shape{1, 2, 2}));
    VERIFY_NEAR(statisticsOf(project.items()[3].modelAs<TuckerModel>()->core).norm,
                std::sqrt(35 * 0.7236), 1e-3);
  }

  void aVersion5ProjectOpensWhole() {
    const Project project = openProject(QFINDTESTDATA("version-5.fibra").toStdString()).project;
    QCOMPARE(project.items().size(), 3U);
    const Item& trace = project.items()[1];
    QCOMPARE(textOf(*trace.tensor()), "1: 1 12");
    QCOMPARE(trace.recipe.input, "t = A[i,j] * A[j,i]");
    QCOMPARE(trace.recipe.lists.at("names").at(0), "A");
    QVERIFY(trace.record.expression && trace.record.expression->isNumber());
    QCOMPARE(trace.record.expression->steps.at(1).formula, "t = Σ_{j,i} A[i,j] · A[j,i]");
    QCOMPARE(trace.record.expression->steps.at(1).real.value().entries, 1.0);

    const Item& square = project.items()[2];
    QCOMPARE(textOf(*square.tensor()), "2x2: 1 1 6; 2 2 6");
    QVERIFY(square.record.cluster && square.record.cluster->processes.size() == 2);
    QCOMPARE(square.record.cluster->schedule, "stationary-a");
    QCOMPARE(square.record.cluster->bytesMoved(), 56U);
    QCOMPARE(std::ranges::count(square.timeline()->lanes, "Process 2", &Lane::name), 1);
  }

  void aVersion6ProjectOpensWhole() {
    const fs::path path = fs::canonical(QFINDTESTDATA("version-6.fibra").toStdString());
    const Item words = openProject(path).project.items().at(0);
    QVERIFY(words.recipe.input == path.parent_path() / "data" / "words.tns");
    QCOMPARE(textOf(*words.tensor()), "9000: 1 2; 9000 3");
    QCOMPARE(words.tensor()->modes()[0].label(0), std::string(4000, 'x'));
    QCOMPARE(words.tensor()->modes()[0].label(8999), "9000");
  }
};

QTEST_APPLESS_MAIN(ProjectTest)
#include "project_test.moc"
