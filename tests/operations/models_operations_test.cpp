#include <QTest>

#include "fibra/compute/synthetic.hpp"
#include "fibra/cpu/cpu_backend.hpp"
#include "fibra/models/tucker_model.hpp"
#include "fibra/operations/cp_operation.hpp"
#include "fibra/operations/data/read_operation.hpp"
#include "fibra/operations/files/export.hpp"
#include "fibra/operations/fit/rank_sweep.hpp"
#include "fibra/operations/models/cells.hpp"
#include "fibra/project/manifest.hpp"
#include "fibra/project/project_file.hpp"
#include "fibra/testing/calls.hpp"
#include "fibra/testing/support.hpp"

using namespace fibra;
using namespace fibra::testing;

namespace {

using Whole = std::int64_t;

Mode labelled(const char* name, const std::vector<std::string>& labels) {
  return {static_cast<Index>(labels.size()), name,
          std::make_shared<const std::vector<std::string>>(labels)};
}

/// (1, 2) ∘ (1, 3) ∘ (1, 5)
Item visits() {
  const Modes modes{
      labelled("who", {"Ann", "=1+1"}), labelled("where", {"Oslo", "Washington, DC"}), {2}};
  return makeDataItem("visits", std::make_shared<const SparseTensor>(
                                    SparseTensor::full(modes, {1, 5, 3, 15, 2, 10, 6, 30})));
}

std::string proposalFor(const std::vector<double>& values, bool absentUnknown = false) {
  std::vector<std::vector<double>> rows;
  rows.reserve(values.size());
  for (const double value : values) rows.push_back({1.0 + rows.size(), 1, value});
  const Arguments arguments =
      proposeCp(makeDataItem("x", withAbsentUnknown(tensorOf({9, 9}, rows), absentUnknown)))
          .arguments;
  return std::get<std::string>(arguments.at("method")) + " " +
         std::get<std::string>(arguments.at("absent"));
}

}  // namespace

class ModelsOperationsTest : public QObject {
  Q_OBJECT

  Scratch scratch_;

 private slots:
  void theProposalFollowsTheValues() {
    QCOMPARE(proposalFor({1, 1, 2, 7}), "poisson zero");
    QCOMPARE(proposalFor({0.5, 2}), "nonneg zero");
    QCOMPARE(proposalFor({-0.5, 200}), "nonneg zero");
    QCOMPARE(proposalFor({-1, 2}), "als zero");
    QCOMPARE(proposalFor({4, 5, 3, 1}), "als unknown");
    QCOMPARE(proposalFor({0.5, 2}, true), "nonneg unknown");
  }

  void anEntryThatIsLeftOutIsPredicted() {
    const std::vector<std::string> cell{R"(=1+1, "Washington, DC", 2)"};
    const Item data = resultOf("drop-entry", {visits()}, {{"cell", cell[0]}});
    const Item model = resultOf("cp", {data}, {{"rank", Whole{1}}});
    VERIFY_NEAR(model.model()->valueAt(parseCells(model.modes(), cell)[0]), 30, 1e-3);
    VERIFY_NEAR(predictAt(model, visits()).dataFacts()->statistics.sum, 72, 1e-3);
    QCOMPARE(commandText(model.recipe, {"x"}), "fibra-cli cp x --rank 1 --absent unknown");

    const Item zeros = resultOf("cp", {data}, {{"rank", Whole{1}}, {"absent", "zero"}});
    VERIFY_CONTAINS(zeros.warnings.at(0), "counted as zeros");
    QCOMPARE(commandText(zeros.recipe, {"x"}), "fibra-cli cp x --rank 1 --absent zero");
  }

  void cellsThatTheModelLacksAreNamed() {
    const Item model = resultOf("tucker", {visits()}, {{"ranks", "1, 1, 1"}});
    const auto refusal = [&](const std::string& text) {
      return errorOf([&] { parseCells(model.modes(), std::array{text}); });
    };
    VERIFY_CONTAINS(refusal("Ann,Oslo"), "such as Ann");
    VERIFY_CONTAINS(refusal("Bob,Oslo,1"), "who has no label \"Bob\"");
    VERIFY_CONTAINS(refusal("Ann,Oslo,3"), "run from 1 to 2");
    VERIFY_CONTAINS(
        errorOf([&] { predictAt(model, makeDataItem("x", tensorOf({2, 2, 3}, {{1, 1, 3, 1}}))); }),
        "no \"3\" in mode 3");
  }

  void aCommandKeepsWhatDiffersFromItsMethodsDefaults() {
    Arguments arguments{{"rank", Whole{1}}, {"method", "poisson"}};
    QCOMPARE(commandText(resultOf("cp", {visits()}, arguments).recipe, {"x"}),
             "fibra-cli cp x --rank 1 --method poisson");
    arguments["plain"] = true;
    arguments["tol"] = 1e-6;
    arguments["ridge"] = 2.0;
    const Item model = resultOf("cp", {visits()}, arguments);
    VERIFY_CONTAINS(commandText(model.recipe, {"x"}), "--tol 1e-06");
    VERIFY_CONTAINS(model.warnings.at(0), "--ridge has no effect");
  }

  void aSweepsModelIsWhatItsRecipeGives() {
    const Item data = makeDataItem("x", randomTensor({9, 8, 7}, 400, Spread::Uniform, 1));
    const Item sweep =
        resultOf("sweep", {data}, {{"ranks", "2 – 3"}, {"absent", "unknown"}, {"iters", Whole{5}}});
    const Item opened = modelOfSweep(sweep, 2);
    QCOMPARE(commandText(opened.recipe, {"x"}),
             "fibra-cli cp x --rank 2 --absent unknown --iters 5 --holdout 0.1");
    VERIFY_NEAR(resultOf("cp", {data}, opened.recipe.arguments).modelAs<CpModel>()->weights[0],
                opened.modelAs<CpModel>()->weights[0], 1e-6);
    for (const char* ranks : {"3-2", "0-2", "1-", "1,2", "1-999", "-3"})
      QVERIFY_THROWS_EXCEPTION(UsageError, estimateOf("sweep", {data}, {{"ranks", ranks}}));
  }

  void everyKindOfModelIsSavedWhole() {
    Project project;
    const Item data = *project.find(project.add(visits()));
    const ItemId poisson = project.add(resultOf(
        "cp", {data},
        {{"rank", Whole{2}}, {"method", "poisson"}, {"starts", Whole{2}}, {"split-half", "WHO"}}));
    project.nameComponent(poisson, 1, "=Αθήνα");
    project.add(
        resultOf("cp", {data, *project.find(poisson)}, {{"rank", Whole{2}}, {"fixed", "who,2"}}));
    project.add(resultOf("sweep", {data}, {{"ranks", "1-2"}}));
    project.add(resultOf("tucker", {data}, {{"ranks", "1,2,2"}}));
    saveProject(project, scratch_.path("a.fibra"));
    // The second save copies what was never loaded.
    saveProject(openProject(scratch_.path("a.fibra")).project, scratch_.path("b.fibra"));

    const Project opened = openProject(scratch_.path("b.fibra")).project;
    QCOMPARE(printManifest(opened), printManifest(project));
    QCOMPARE(opened.items()[2].componentTitle(1), "=Αθήνα");
    QVERIFY(opened.items()[3].sweptModels()[1]->factors ==
            project.items()[3].sweptModels()[1]->factors);
    QVERIFY(opened.items()[4].modelAs<TuckerModel>()->core ==
            project.items()[4].modelAs<TuckerModel>()->core);
    QVERIFY(opened.items()[4].modelAs<TuckerModel>()->factors ==
            project.items()[4].modelAs<TuckerModel>()->factors);

    exportItem(opened.items()[1], scratch_.path("named.csv"));
    VERIFY_CONTAINS(contentsOf(scratch_.path("named.csv")), "1\",\"'=Αθήνα");
  }

  void aTuckerModelGoesToOtherTools() {
    const Item model = resultOf("tucker", {visits()}, {{"ranks", "1,2,2"}});
    for (const auto& [name, array] : {std::pair{"t.npz", "core"}, std::pair{"t.mat", "T.core"}}) {
      exportItem(model, scratch_.path(name));
      const TensorPtr core = readItem(scratch_.path(name), {{"array", array}}).tensor();
      QCOMPARE(core->shape(), (Shape{1, 2, 2}));
      QVERIFY(std::ranges::equal(core->values(), model.modelAs<TuckerModel>()->core));
    }
    exportItem(model, scratch_.path("t.csv"));
    VERIFY_CONTAINS(contentsOf(scratch_.path("t.csv")), "\n\"core\",\"(1,1,:)\",36.055512");
    VERIFY_CONTAINS(errorOf([&] { exportItem(model, scratch_.path("t.ktensor")); }),
                    "a Tucker model is written as");
    VERIFY_CONTAINS(errorOf([&] { resultOf("cp", {visits(), model}, {{"rank", Whole{1}}}); }),
                    "a CP model is needed");
  }
};

QTEST_APPLESS_MAIN(ModelsOperationsTest)
#include "models_operations_test.moc"
