#include <QTest>

#include "fibra/compute/synthetic.hpp"
#include "fibra/cpu/cpu_backend.hpp"
#include "fibra/operations/cp_operation.hpp"
#include "fibra/operations/data/read_operation.hpp"
#include "fibra/operations/files/export.hpp"
#include "fibra/project/project_file.hpp"
#include "fibra/testing/calls.hpp"
#include "fibra/testing/support.hpp"

using namespace fibra;
using namespace fibra::testing;

namespace {

using Whole = std::int64_t;

const Parameter& cpParameter(std::string_view name) {
  static const std::vector<Parameter> all = cpParameters();
  return *findParameter(all, name);
}

Item someData() { return makeDataItem("data", randomTensor({9, 8, 7}, 200, Spread::Uniform, 1)); }

BackendPtr noGpu() { throw Error("no CUDA driver found"); }

}  // namespace

class OperationsTest : public QObject {
  Q_OBJECT

 private slots:
  void valuesAreReadAsPeopleTypeThem() {
    const Parameter& limit = cpParameter("memory-limit");
    for (const char* text : {"1536M", "1.5G", " 1.5 GiB", "1.5gb", "1610612736"}) {
      QCOMPARE(valueText(limit, parseValue(limit, text)), "1536M");
    }
    for (const char* text : {"", "G", "0", "-1M", "1,5G", "4X", "1e30G", "nan"}) {
      QVERIFY_THROWS_EXCEPTION(UsageError, parseValue(limit, text));
    }
    QVERIFY(parseValue(cpParameter("device"), "GPU") == Value("gpu"));
    QVERIFY(parseValue(cpParameter("tol"), "1e-5") == Value(1e-5));
    VERIFY_CONTAINS(errorOf([] { parseValue(cpParameter("rank"), "3.5"); }),
                    "must be a whole number from 1 to 10,000");
    QVERIFY_THROWS_EXCEPTION(UsageError, parseValue(cpParameter("tol"), "nan"));
  }

  void argumentsAreCheckedAndCompleted() {
    const Arguments completed = completeArguments(cpParameters(), {{"rank", Whole{3}}});
    QCOMPARE(argument<Whole>(completed, "iters"), 500);
    QCOMPARE(argument<double>(completed, "tol"), 1e-6);
    QCOMPARE(argument<Whole>(completed, "seed"), 1);
    VERIFY_CONTAINS(errorOf([] { completeArguments(cpParameters(), {}); }), "(--rank) is required");
    VERIFY_CONTAINS(errorOf([] { completeArguments(cpParameters(), {{"rnak", Whole{3}}}); }),
                    "no parameter \"rnak\"");
    QVERIFY_THROWS_EXCEPTION(UsageError, completeArguments(cpParameters(), {{"rank", "3"}}));
  }

  void aRecipeRunsAgainAndCopiesAsACommand() {
    const Devices devices(makeCpuBackend(), noGpu);
    const Item first =
        resultOf("cp", {someData()},
                 {{"rank", Whole{2}}, {"tol", 1e-3}, {"memory-limit", Whole{1} << 30}}, devices);
    QVERIFY(resultOf("cp", {someData()}, first.recipe.arguments, devices).model()->factors ==
            first.model()->factors);
    QVERIFY(!first.modelFacts()->run->profile.empty());
    QCOMPARE(
        commandText(first.recipe, {"it's $(here).tns"}, {{"no-values", true}}),
        R"(fibra-cli cp 'it'\''s $(here).tns' --rank 2 --tol 0.001 --memory-limit 1G --no-values)");
  }

  void resultsGatherUnderOneCopyOfTheirData() {
    const Scratch scratch;
    const Devices devices(makeCpuBackend(), noGpu);
    const std::string path = scratch.path("p.fibra").string();
    const Item data = someData();
    exportItem(resultOf("cp", {data}, {{"rank", Whole{2}}}, devices), path, {data});
    const Item stored = loadInput(path, Wanted::Data);
    exportItem(resultOf("cp", {stored}, {{"rank", Whole{2}}, {"init", path}}, devices), path,
               {stored});

    const Project project = openProject(path).project;
    QCOMPARE(project.items().size(), 3U);
    QCOMPARE(project.findByName("CP, rank 2 (2)")->parent, project.findByName("data")->id);
    QCOMPARE_LT(loadInput(path + ":CP, rank 2 (2)", Wanted::Data).modelFacts()->run->iterations(),
                7U);
    VERIFY_CONTAINS(errorOf([&] { loadInput(path, Wanted::Model); }), "holds 2 models");
    VERIFY_CONTAINS(errorOf([&] { loadInput(path + ":x", Wanted::Data); }), "holds no item \"x\"");
  }

  void aStoppedJobGivesUpReadingItsDataFromTheProject() {
    const Scratch scratch;
    Project project;
    project.add(someData());
    saveProject(project, scratch.path("p.fibra"));
    const Item unread = openProject(scratch.path("p.fibra")).project.items()[0];
    std::stop_source stop;
    stop.request_stop();
    const Job stopped{stop.get_token()};
    QVERIFY_THROWS_EXCEPTION(Stopped, unread.tensor(stopped));
    QCOMPARE(textOf(*unread.tensor({})), textOf(*someData().tensor()));
    QCOMPARE(unread.tensor(stopped), unread.tensor());
  }

  void aRandomOperandFollowsItsSeed() {
    const std::string first = textOf(*loadInput("random:3x2", Wanted::Data).tensor());
    QVERIFY(first.starts_with("3x2: 1 1 "));
    QCOMPARE(textOf(*loadInput("random:3x2:1", Wanted::Data).tensor()), first);
    QVERIFY(textOf(*loadInput("random:3x2:2", Wanted::Data).tensor()) != first);
    QVERIFY_THROWS_EXCEPTION(UsageError, loadInput("random:3", Wanted::Data));
    QVERIFY_THROWS_EXCEPTION(DoesNotFit, loadInput("random:4000000000x4000000000", Wanted::Data));
  }
};

QTEST_APPLESS_MAIN(OperationsTest)
#include "operations_test.moc"
