#include <QJsonArray>
#include <QTest>

#include "fibra/base/formatted.hpp"
#include "fibra/decompose/method.hpp"
#include "fibra/io/table_files.hpp"
#include "fibra/operations/files/export.hpp"
#include "fibra/operations/products/expression_operation.hpp"
#include "fibra/project/project_file.hpp"
#include "fibra/testing/calls.hpp"
#include "fibra/testing/program.hpp"
#include "fibra/testing/support.hpp"

using namespace fibra;
using namespace fibra::testing;

namespace {

using Whole = std::int64_t;

std::string visitsCsv() {
  std::string csv = "who,where,what,team\n";
  const std::array who{"Ann", "Bob's", "=Cy", "Dee", "Flo"};
  const std::array where{"Oslo", "\"Rome, IT\"", "Αθήνα"};
  for (std::size_t k = 0; k < 200; ++k)
    csv += formatted("{},{},{},{}\n", who[k % 5], where[k * k % 7 % 3], k * k * k % 11 % 3,
                     k % 5 < 2 ? "red" : "blue");
  return csv;
}

/// What an operation needs beyond its suggestions, a mode, and an item for each input.
void complete(Call& call, const Project& project) {
  const std::map<std::string, Arguments> arguments{
      {"slice", {{"drop", "Bob's"}}},
      {"reorder", {{"order", "3,1,2"}}},
      {"drop-entry", {{"cell", "Ann,Oslo,0"}}},
      {"label", {{"names", "a,b c"}}},
      {"unknown", {{"where", "who = 'Bob''s' and value > 0"}}},
      {"scatter", {{"width", 1.0}}},
      {"subset", {{"attribute", "team"}, {"keep", "red"}}},
      {"split", {{"attribute", "team"}}},
      {"parafac2", {{"rank", Whole{2}}}},
      {"parafac2-sweep", {{"ranks", "1-2"}}},
      {"groups", {{"by", "team"}}},
      {"neighbours", {{"label", "Bob's"}}},
      {"sweep", {{"ranks", "1-2"}}},
      {"tucker", {{"ranks", "2,2,2"}}}};
  const std::string& key = call.operation->key;
  const Item& visits = project.items().front();
  if (arguments.contains(key)) {
    for (const auto& [name, value] : arguments.at(key)) call.arguments[name] = value;
  }
  if (key == "import") call = Call(visits.recipe);
  if (key == "bench") call.arguments = {{"widths", "2"}, {"repeats", Whole{1}}};
  if (key == "replay") call.lists["with"] = {"visits.csv"};
  if (key == "read") call.text = "x.tns";
  if (key == "refit") call.lists["without"] = {"who==Cy"};
  if (key == "predict") call.lists["cell"] = {"Dee,Αθήνα,1"};
  if (key == "log10") call.arguments["floor"] = 1.0;
  if (key == "scatter") call.inputs[0].operand = project.items()[2];
  if (key == "profiles") call.inputs[0].operand = project.items()[4];
  if (key == "append") call.inputs[1].operand = project.items()[3];
  if (key == "multiply") call = Call(key, {visits, RandomOperand{3, 2}});
  if (key == "sddmm")
    call = Call(key, {RandomOperand{3, 4}, RandomOperand{3, 2}, RandomOperand{4, 2}});
  if (key == "eval") {
    call.text = "Y[i] = X[i,j,k] * X[i,j,k]";
    call.inputs = {namedOperand("X", visits)};
  }
}

Call exampleOf(const Operation& operation, const Project& project) {
  Call call(operation.key);
  for (const Input& input : operation.inputs) {
    if (input.flag.empty())
      call.inputs.push_back({input.role, project.items()[input.accepts == Accepts::Model ? 1 : 0]});
  }
  for (const Parameter& parameter : operation.parameters({})) {
    if (parameter.required) call.arguments[parameter.name] = parameter.suggestion.value_or("1");
  }
  complete(call, project);
  call.project = std::make_shared<const Project>(project);
  return call;
}

/// Every number of its bulk data, with all its bits.
std::string bitsOf(const Item& item) {
  if (item.dataFacts() != nullptr) return textOf(*item.tensor());
  std::vector<std::span<const double>> arrays = item.model()->partValues();
  for (const Matrix& factor : item.model()->factors) arrays.push_back(factor.values());
  std::string text;
  for (const std::span<const double> values : arrays) {
    for (const double value : values) text += formatted("{} ", value);
  }
  return text;
}

bool isDocumented(const QString& key, const Operation& operation) {
  const auto has = [&](std::span<const Key> keys) {
    return std::ranges::any_of(
        keys, [&](const Key& each) { return QString(each.name).split(", ").contains(key); });
  };
  return has(operation.keys) || has(sharedKeys());
}

}  // namespace

/// Every operation runs, is saved, reopens, is copied as a command, and gives the same again.
class TableWalkTest : public QObject {
  Q_OBJECT

  Scratch scratch_;
  Project project_;

  /// Runs the call's command in the shell, with its inputs from `file`.
  Ending runAsCommand(const Call& call, const std::string& file, const std::string& more) const {
    std::vector<std::string> inputs;
    for (const Operand& operand : call.operands()) {
      const auto* item = std::get_if<Item>(&operand);
      inputs.push_back(item != nullptr ? file + ':' + item->name
                                       : std::get<RandomOperand>(operand).name());
    }
    QProcess shell;
    shell.start("/bin/sh",
                {"-c", QString::fromStdString("PATH='" FIBRA_BIN "'; " + commandFor(call, inputs) +
                                              " --json " + more)});
    return finish(shell);
  }

 private slots:
  void initTestCase() {
    if (!std::filesystem::exists("/bin/sh")) QSKIP("There is no POSIX shell");
    std::filesystem::current_path(scratch_.path());
    scratch_.write("x.tns", "1 1 1 2\n2 2 2 3\n");
    Call import("import");
    import.lists = {{"table", {scratch_.write("visits.csv", visitsCsv()).string()}},
                    {"mode", {"who", "where", "what"}},
                    {"attribute", {"who=team"}}};
    const ItemId data = project_.add(run(import, {cpuDevices()}).items.back());
    project_.add(resultOf("cp", {*project_.find(data)}, {{"rank", Whole{2}}, {"iters", Whole{3}}}));
    Call light("import", {}, {{"columns-as", "excitation"}, {"rows-as", "emission"}});
    light.lists = {{"table", {scratch_.write("eem.csv", ",300,310\n300,1,2\n450,3,4\n").string()}}};
    project_.add(run(light, {cpuDevices()}).items.back());
    import.lists.erase("attribute");
    import.lists["table"] = {scratch_.write("more.csv", "who,where,what\nEd,Oslo,1\n").string()};
    project_.add(run(import, {cpuDevices()}).items.back());
    project_.add(
        resultOf("parafac2", {*project_.find(data)}, {{"rank", Whole{2}}, {"iters", Whole{3}}}));
    saveProject(project_, "start.fibra");
  }

  void everyOperation_data() {
    QTest::addColumn<QString>("key");
    for (const Operation& operation : operations())
      QTest::newRow(operation.key.c_str()) << operation.key.c_str();
  }

  void everyOperation() {
    QFETCH(QString, key);
    const Operation& operation = operationFor(key.toStdString());
    const Call call = exampleOf(operation, project_);
    const Outcome outcome = run(call, {cpuDevices()});
    const std::string again =
        operation.key + (outcome.table && outcome.tree.empty() ? " again.csv" : " again.fibra");
    const std::string output = operation.yield == Yield::Nothing
                                   ? ""
                                   : (operation.needsOutput ? "'" : "-o '") + again + "'";
    const Ending ending = runAsCommand(call, "start.fibra", output);
    QVERIFY2(ending.status == 0, ending.errors.c_str());
    QVERIFY(!ending.json().isEmpty());
    for (const QString& name : ending.json().keys())
      QVERIFY2(isDocumented(name, operation), qPrintable(name));
    // Times never come out the same again.
    if (!outcome.items.empty() && outcome.items.back().record.bench) {
      QCOMPARE(ending.json()["rows"].toArray().size(), qsizetype(outcome.table.value().rows));
      return;
    }
    if (!outcome.tree.empty()) {
      QCOMPARE(bitsOf(openProject(again).project.items().back()), bitsOf(project_.items().back()));
      return;
    }
    if (outcome.table) {
      QCOMPARE_GT(outcome.table->rows, 0U);
      QCOMPARE(contentsOf(again), tableCsv(inReadingOrder(*outcome.table)));
    }
    if (outcome.amended && !outcome.table)
      QCOMPARE(openProject(again).project.items()[0].attributes()[0].back()->codes,
               outcome.amended->attributes()[0].back()->codes);
    if (outcome.items.empty()) return;

    const Item& result = outcome.items.back();
    QCOMPARE(bitsOf(openProject(again).project.items().back()), bitsOf(result));
    if (findOperation(result.recipe.operation) == nullptr || operation.yield == Yield::ItsInput)
      return;
    const std::string saved = operation.key + ".fibra";
    exportItem(result, saved, outcome.origins, {},
               std::span(outcome.items).first(outcome.items.size() - 1));
    const Project reopened = openProject(saved).project;
    QCOMPARE(bitsOf(reopened.items().back()), bitsOf(result));
    const Ending repeated = runAsCommand(callOf(reopened.items().back(), reopened), saved,
                                         "-o " + operation.key + "-2.fibra");
    QVERIFY2(repeated.status == 0, repeated.errors.c_str());
    QCOMPARE(bitsOf(openProject(operation.key + "-2.fibra").project.items().back()),
             bitsOf(result));
  }

  void anUnknownKeyIsAnError() {
    VERIFY_CONTAINS(errorOf([] { operationFor("cq"); }), "no operation \"cq\"");
    VERIFY_CONTAINS(errorOf([] { findModelKind("cq"); }), "cq");
    VERIFY_CONTAINS(errorOf([] { findMethod("cq"); }), "cq");
  }
};

QTEST_APPLESS_MAIN(TableWalkTest)
#include "table_walk_test.moc"
