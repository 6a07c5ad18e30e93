#include <QTest>

#include "fibra/compute/synthetic.hpp"
#include "fibra/cpu/cpu_backend.hpp"
#include "fibra/multiply/multiply.hpp"
#include "fibra/operations/cp_operation.hpp"
#include "fibra/operations/data/absent_cells.hpp"
#include "fibra/operations/data/read_operation.hpp"
#include "fibra/operations/files/export.hpp"
#include "fibra/operations/products/comparison.hpp"
#include "fibra/project/project_file.hpp"
#include "fibra/reference/reference_backend.hpp"
#include "fibra/testing/calls.hpp"
#include "fibra/testing/labelled.hpp"

using namespace fibra;
using namespace fibra::testing;

namespace {

using Operands = std::vector<Operand>;
using Whole = std::int64_t;

constexpr const char* kMultiply = "multiply";

Item sparse(const Shape& shape, std::size_t draws = 60) {
  return makeDataItem("sparse", randomTensor(shape, draws, Spread::Uniform, 1));
}

Mode named(const std::string& name, const std::vector<std::string>& labels) {
  return {static_cast<Index>(labels.size()), name,
          std::make_shared<const std::vector<std::string>>(labels)};
}

Item full(const Modes& modes, const Buffer<double>& values) {
  return makeDataItem("full",
                      std::make_shared<const SparseTensor>(SparseTensor::full(modes, values)));
}

/// The CPU, with one variant that is right and one that fits twice the data.
class Unreliable final : public Backend {
 public:
  explicit Unreliable(bool wrong) : wrong_(wrong) {}
  DeviceKind kind() const override { return DeviceKind::Cpu; }
  std::string description() const override { return {}; }
  MemoryPlan planCp(const Shape&, std::uint64_t, const CpSetup&) const override { return {}; }
  std::unique_ptr<CpWorkspace> prepareCp(TensorPtr tensor, const CpSetup& setup,
                                         const Job& job) const override {
    return makeCpuBackend()->prepareCp(
        tensor, {setup.rank, setup.precision, setup.valueScale * (wrong_ ? 2 : 1)}, job);
  }
  std::vector<BackendVariant> variants(Kernel) const override {
    return {{"right", makeReferenceBackend()}, {"wrong", std::make_shared<const Unreliable>(true)}};
  }

 private:
  bool wrong_;
};

BackendPtr noGpu() { throw Error("no CUDA driver found"); }

}  // namespace

class ProductsTest : public QObject {
  Q_OBJECT

  Item multiply(const Operands& operands, const Arguments& arguments = {}) const {
    return resultOf(kMultiply, operands, arguments, devices_);
  }

  std::string refusal(const Operands& operands, const Arguments& arguments = {}) const {
    const char* kind = operands.size() == 2 ? kMultiply : "sddmm";
    const std::string early = errorOf([&] { estimateOf(kind, operands, arguments, devices_); });
    const std::string late = errorOf([&] { resultOf(kind, operands, arguments, devices_); });
    // What is free of main memory changes from one moment to the next.
    const auto fixedPart = [](const std::string& text) {
      return text.substr(0, text.rfind(", and"));
    };
    return fixedPart(early) == fixedPart(late) ? early : "the estimate and the run differ";
  }

  Devices devices_{makeCpuBackend(), noGpu};
  Scratch scratch_;

 private slots:
  void theSquaresOfPublicMatricesMatchTheirReferences() {
    SKIP_WITHOUT_TEST_DATA();
    const auto read = [](const char* name) { return readItem(testData() / "matrices" / name); };
    const Item enron = read("email-Enron.mtx.gz");
    const Item paths = multiply({enron, enron});
    QCOMPARE(paths.dataFacts()->statistics.entries, 30'492'154U);
    QCOMPARE(paths.dataFacts()->statistics.sum, 51'501'448.0);
    const SparseTensor& square = *paths.tensor();
    double closed = 0;
    for (std::size_t e = 0; e < enron.tensor()->entryCount(); ++e) {
      const auto offsets = square.sliceOffsets().subspan(enron.tensor()->indices(0)[e]);
      const auto row = square.indices(1).subspan(offsets[0], offsets[1] - offsets[0]);
      for (const Index& found : std::ranges::equal_range(row, enron.tensor()->indices(1)[e])) {
        closed += square.values()[&found - square.indices(1).data()];
      }
    }
    QCOMPARE(closed, 6 * 727'044.0);

    const Item dblp = read("dblp-2010.mtx.gz");
    const Statistics authors = multiply({dblp, dblp}).dataFacts()->statistics;
    QCOMPARE(authors.entries, 14'650'843U);
    QCOMPARE(authors.sum, 27'188'862.0);

    const Item west = read("west0479.mtx");
    const Statistics plant = multiply({west, west}).dataFacts()->statistics;
    VERIFY_NEAR(plant.sum, -13'843'252.3242, 1e-4);
    VERIFY_NEAR(plant.norm, 317'099'515.752, 1e-3);
  }

  void theEstimateIsWhatTheRunGives() {
    const std::vector<std::tuple<Operands, Arguments, std::string>> products{
        {{sparse({20, 30}), RandomOperand{30, 4}}, {}, "SpMM"},
        {{RandomOperand{4, 20}, sparse({20, 30})}, {}, "SpMM"},
        {{sparse({20, 30}), sparse({20, 9})}, {{"transpose-a", true}}, "SpGEMM"},
        {{sparse({4'000'000'000, 30}), sparse({30, 4'000'000'000})}, {}, "SpGEMM"},
        {{sparse({20, 30}, 0), sparse({30, 0}, 0)}, {}, "SpGEMM"},
        {{RandomOperand{500, 8}, RandomOperand{8, 8}}, {}, "TSM2L"},
        {{RandomOperand{500, 300}, RandomOperand{300, 8}}, {}, "TSM2"},
        {{RandomOperand{500, 8}, RandomOperand{500, 9}}, {{"transpose-a", true}}, "Gram"},
        {{RandomOperand{90, 80}, RandomOperand{80, 70}}, {}, "Dense product"},
        {{sparse({5, 6, 7}), RandomOperand{6, 3}},
         {{"mode", Whole{2}}},
         "Tensor times matrix, by SpMM"},
        {{sparse({5, 6, 7}), sparse({7}, 3)}, {}, "Tensor times vector, by SpGEMM"}};
    for (const auto& [operands, arguments, kernel] : products) {
      const Estimate estimate = estimateOf(kMultiply, operands, arguments, devices_);
      const Item result = multiply(operands, arguments);
      QCOMPARE(estimate.kernel, kernel);
      QCOMPARE(result.record.product.value_or(ProductRun()).kernel, kernel);
      QCOMPARE(estimate.shape, result.shape);
      QCOMPARE(estimate.entries, result.tensor()->entryCount());
    }
  }

  void mismatchedShapesAreExplainedBeforeAnythingRuns() {
    VERIFY_CONTAINS(refusal({sparse({20, 30}), RandomOperand{20, 4}}),
                    "A (20 × 30) has 30 columns, but B (20 × 4) has 20 rows. They would match with "
                    "A transposed.");
    VERIFY_CONTAINS(refusal({sparse({20, 30}), RandomOperand{4, 30}}), "with B transposed");
    VERIFY_CONTAINS(refusal({sparse({5, 6, 7}), sparse({6}, 2)}), "would match along mode 2");
    VERIFY_CONTAINS(refusal({sparse({5, 6}), sparse({6, 2, 2})}), "B must be a matrix or a vector");
    VERIFY_CONTAINS(refusal({sparse({5, 6}), sparse({6, 2})}, {{"mode", Whole{3}}}), "no mode 3");
    VERIFY_CONTAINS(refusal({sparse({5, 6}), RandomOperand{5, 2}, RandomOperand{2, 6}}),
                    "S (5 × 6) has 6 columns, but Y (2 × 6) has 2 rows");
    VERIFY_CONTAINS(refusal({sparse({5, 6}), RandomOperand{5, 2}, RandomOperand{6, 3}}),
                    "the same number of columns");
  }

  void aResultThatCannotFitIsRefusedWithItsSize() {
    const Item a = sparse({300, 300}, 9000);
    const std::string entries = std::to_string(multiply({a, a}).tensor()->entryCount());
    const std::string message = refusal({a, a}, {{"memory-limit", Whole{100 << 10}}});
    VERIFY_CONTAINS(message, "300 × 300 with " + entries.substr(0, 2) + "," + entries.substr(2));
    VERIFY_CONTAINS(message, "the memory limit is 100 KiB");
    VERIFY_CONTAINS(refusal({RandomOperand{4'000'000'000, 1}, RandomOperand{1, 4'000'000'000}}),
                    "16,000,000,000,000,000,000 entries");
  }

  void labelsAreCarriedOver() {
    const Mode city = named("city", {"Oslo", "Rome"});
    const Item visits = full({named("day", {"Mon"}), city, named("age", {"old"})}, {1, 2});
    const Item result =
        multiply({visits, full({city, named("zone", {"north", "all"})}, {1, 1, 0, 1})},
                 {{"mode", Whole{2}}});
    QCOMPARE(textOf(*result.tensor()), "1x2x1: 1 1 1 1; 1 2 1 3");
    const Modes& modes = result.tensor()->modes();
    QCOMPARE(modes[0].label(0) + modes[1].name + modes[1].label(1) + modes[2].name,
             "Monzoneallage");
    QVERIFY(result.warnings.empty());
  }

  void modesAreMatchedByLabel() {
    const auto data = [](const std::vector<Labels>& labels,
                         const std::vector<std::vector<double>>& rows) {
      return makeDataItem(labels[0][0], labelledTensor(labels, rows));
    };
    const Item bought = data({{"u1"}, {"apple", "pear"}}, {{1, 1, 1}, {1, 2, 10}});
    const Item prices = data({{"pear", "plum"}, {"s1"}}, {{1, 1, 2}, {2, 1, 300}});
    const Item cost = multiply({bought, prices});
    QCOMPARE(textOf(*cost.tensor()), "1x1: 1 1 20");
    VERIFY_CONTAINS(cost.warnings.at(0), "lacks 1 label of \"u1\", such as \"apple\"");
    QCOMPARE(textOf(*fibra::multiply(*devices_.cpu(), *bought.tensor(), *prices.tensor()).tensor),
             "1x1: 1 1 20");

    const Item longer = data({{"s1"}, {"fig", "pear", "apple"}}, {{1, 1, 7}, {1, 3, 5}});
    QCOMPARE(textOf(*multiply({bought, longer}, {{"transpose-b", true}}).tensor()), "1x1: 1 1 5");
    VERIFY_CONTAINS(refusal({bought, longer}), "none in common");

    const Item users = data({{"u2", "u1"}, {"a", "b"}}, {{1, 1, 9}, {2, 1, 2}, {2, 2, 3}});
    const Item fruit = data({{"pear", "plum"}, {"b", "c"}}, {{1, 1, 5}, {1, 2, 7}, {2, 1, 9}});
    const Item sampled = resultOf("sddmm", Operands{bought, users, fruit}, {}, devices_);
    QCOMPARE(textOf(*sampled.tensor()), "1x2: 1 1 0; 1 2 150");

    const Item means = makeDataItem("means", withAbsentUnknown(prices.tensor()));
    VERIFY_CONTAINS(errorOf([&] { multiply({bought, means}); }), "\"means\" has unknown cells");
  }

  void aSumOverAnUnknownCellIsUnknown() {
    const Item gaps = makeDataItem("gaps", withAbsentUnknown(tensorOf({2, 2}, {{1, 2, 3}})));
    const Item ones = full(unlabelledModes({2, 1}), {1, 1});
    VERIFY_CONTAINS(errorOf([&] { multiply({gaps, ones}); }), "--absent zero");
    const Item partly = multiply({makeDataItem("first", tensorOf({2, 2}, {{1, 1, 2}})), gaps});
    QCOMPARE(textOf(*partly.tensor()), "2x2: 1 2 6; 2 1 0; 2 2 0");
    QVERIFY(partly.hasUnknownCells());
    QCOMPARE(textOf(*multiply({full(unlabelledModes({2, 2}), {2, 0, 0, 0}), gaps}).tensor()),
             textOf(*partly.tensor()));
    VERIFY_CONTAINS(partly.warnings.at(0), "1 cell of the result is unknown");
    VERIFY_CONTAINS(refusal({sparse({3, 3, 2}, 2), gaps}), "\"gaps\" has unknown cells");
    const Item vast = withAbsentCells(sparse({2, 4'000'000}), true);
    VERIFY_CONTAINS(refusal({RandomOperand{1, 2}, vast}), "has unknown cells");
    VERIFY_CONTAINS(refusal({sparse({2, 2}), gaps, gaps}), "\"gaps\" has unknown cells");
    VERIFY_CONTAINS(
        errorOf([&] { fibra::multiply(*devices_.cpu(), *gaps.tensor(), *ones.tensor()); }),
        "A has unknown cells");
    const Item asZeros = multiply({gaps, ones}, {{"absent", "zero"}});
    QCOMPARE(textOf(*asZeros.tensor()), "2x1: 1 1 3; 2 1 0");
    QVERIFY(resultOf("sddmm", Operands{gaps, ones, ones}, {}, devices_).hasUnknownCells());
  }

  void overflowIsNoted() {
    const Item large = full(unlabelledModes({1, 1}), {1e30});
    QVERIFY(multiply({large, large}).warnings.empty());
    VERIFY_CONTAINS(multiply({large, large}, {{"precision", "f32"}}).warnings.at(0), "overflowed");
    const Item tiny = full(unlabelledModes({1, 1}), {1e-60});
    VERIFY_CONTAINS(multiply({large, tiny}, {{"precision", "f32"}}).warnings.at(0), "too small");
  }

  void aSavedProductKeepsItsOperandsProfileAndTimeline() {
    const std::vector operands{sparse({3, 2}, 1),
                               full(unlabelledModes({2, 2}), {NAN, 1, -INFINITY, 2})};
    Item result = multiply({operands[0], operands[1]});
    QVERIFY(result.record.profile);
    Profile profile = result.record.profile.value_or(Profile());
    devices_.addCeilings(profile);
    result.record.profile = profile;
    const auto path = scratch_.path("product.fibra");
    exportItem(result, path, {{}, {operands[0], operands[1]}});
    // The second save copies what the first wrote without reading it.
    exportItem(result, path, {{}, {operands[0], operands[1]}});

    const Project project = openProject(path).project;
    const Item& saved = *project.findByName("sparse times full");
    QCOMPARE(textOf(*saved.tensor()), textOf(*result.tensor()));
    QVERIFY(saved.tensor()->isArray());
    QCOMPARE(saved.parent, project.findByName("sparse")->id);
    const Statistics facts =
        std::get<Item>(callOf(saved, project).operands()[1]).dataFacts()->statistics;
    QVERIFY(facts.nonFinite == 2 && std::isnan(facts.sum) && facts.minimum == 1);
    const Profile kept = saved.record.profile.value_or(Profile());
    QCOMPARE(kept.cpu.value_or(Ceilings()).doubleFlops,
             profile.cpu.value_or(Ceilings{0, -1}).doubleFlops);
    QCOMPARE(kept.kernels.size(), profile.kernels.size());
    QVERIFY(*saved.timeline() == *result.timeline());
    QVERIFY(std::ranges::count(saved.timeline()->names, "SpMM") == 1);
    QCOMPARE(project.items().size(), 4U);
  }

  void aProductCanBeMadeAgain() {
    Project project;
    const ItemId id = project.add(sparse({20, 30}));
    const Item result =
        multiply({*project.find(id), RandomOperand{20, 4, 7}}, {{"transpose-a", true}});
    QCOMPARE(result.parent, id);
    QCOMPARE(
        textOf(*multiply(callOf(result, project).operands(), result.recipe.arguments).tensor()),
        textOf(*result.tensor()));
    QCOMPARE(commandText(result.recipe, {"my a.mtx", "random:20x4:7"}),
             "fibra-cli multiply 'my a.mtx' random:20x4:7 --transpose-a");
    project.remove(id);
    VERIFY_CONTAINS(errorOf([&] { callOf(result, project).operands(); }), "not in the project");
  }

  void aComparisonRunsEachPrecisionAndVariant() {
    const Operands operands{sparse({20, 20}), sparse({20, 20})};
    const auto runs = compareRuns(Call(kMultiply, operands), devices_);
    QCOMPARE(runs.size(), 6U);
    QCOMPARE(runs.back().title(), "CPU, FP32, sorted terms");
    QVERIFY(runs.back().difference > 0 && runs.back().profile.singlePrecision);
    QVERIFY(std::ranges::all_of(runs, &BenchedRun::agrees));
  }

  void sumsThatCancelStillAgree() {
    const Operands operands{full(unlabelledModes({1, 3}), {0.1, 0.2, -0.3}),
                            full(unlabelledModes({3}), {1, 1, 1})};
    const auto runs = compareRuns(Call(kMultiply, operands), devices_);
    QVERIFY(runs.back().difference > 0 && std::ranges::all_of(runs, &BenchedRun::agrees));
  }

  void copiesOfTheOperandsCountAgainstTheLimit() {
    const Arguments limit{{"memory-limit", Whole{100 << 10}}};
    VERIFY_CONTAINS(refusal({RandomOperand{100, 1000}, sparse({1000, 2})}, limit),
                    "of rearranged copies");
    QCOMPARE(refusal({RandomOperand{100, 1000}, RandomOperand{1000, 1}}, limit), "(no error)");
  }

  void aVectorResultIsWrittenAsAColumn() {
    const Item result =
        multiply({full(unlabelledModes({2, 1}), {1, 2}), full(unlabelledModes({1}), {3})});
    exportItem(result, scratch_.path("y.mtx"));
    QCOMPARE(contentsOf(scratch_.path("y.mtx")),
             "%%MatrixMarket matrix coordinate real general\n2 1 2\n1 1 3\n2 1 6\n");
  }

  void aComparisonSeesAWrongVariant() {
    const Devices devices(std::make_shared<const Unreliable>(false), noGpu);
    const Item data = sparse({5, 6, 7});
    for (const BenchedRun& run : compareRuns(Call("cp", {data}, {{"rank", Whole{2}}}), devices)) {
      QCOMPARE(run.agrees, run.variant != "wrong");
    }
  }
};

QTEST_APPLESS_MAIN(ProductsTest)
#include "products_test.moc"
