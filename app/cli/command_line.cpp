#include "fibra/cli/command_line.hpp"

#include <CLI/CLI.hpp>
#include <filesystem>
#include <utility>

#include "fibra/base/list_text.hpp"
#include "fibra/base/system.hpp"
#include "fibra/cli/command_help.hpp"
#include "fibra/operations/data/absent_cells.hpp"
#include "fibra/operations/data/import_operation.hpp"
#include "fibra/operations/data/prepare_operation.hpp"
#include "fibra/operations/data/read_operation.hpp"
#include "fibra/operations/fit/tucker_operation.hpp"
#include "fibra/operations/products/expression_operation.hpp"
#include "fibra/operations/products/product_operation.hpp"

namespace fibra::cli {
namespace {

const std::string kInputForms = "A file, PROJECT.fibra:ITEM, or random:ROWSxCOLUMNS[:SEED].";

const std::string kDataOutputs =
    "A .tns, .sptensor, .mtx, .npy, .npz, .mat, .h5 or .csv file, or a .fibra project to add ";

std::string placeholder(const Parameter& parameter) {
  std::string keys;
  for (const Choice& choice : parameter.choices) keys += (keys.empty() ? "" : "|") + choice.key;
  if (parameter.type == ParameterType::Integer) return "N";
  if (parameter.type == ParameterType::Real) return "X";
  if (parameter.type == ParameterType::Size) return "SIZE";
  if (parameter.type == ParameterType::Text) return "TEXT";
  if (parameter.type == ParameterType::File) return "FILE";
  if (parameter.type == ParameterType::Mode) return "NAME|N";
  return parameter.type == ParameterType::Model ? "MODEL" : keys;
}

/// A flag for each row of the table.
void addFlags(CLI::App& command, Parameters parameters, Arguments& arguments,
              const std::string& group) {
  for (const Parameter& parameter : parameters) {
    const std::string flag = "--" + parameter.name;
    if (parameter.type == ParameterType::Flag) {
      command
          .add_flag_callback(
              flag, [&arguments, name = parameter.name] { arguments[name] = true; }, parameter.help)
          ->group(group);
      continue;
    }
    const auto store = [&arguments, parameter](const std::string& text) {
      arguments[parameter.name] = parseValue(parameter, text);
    };
    CLI::Option* option = command.add_option_function<std::string>(flag, store, parameter.help);
    option->type_name(placeholder(parameter))->required(parameter.required)->group(group);
    if (parameter.defaultValue) option->default_str(valueText(parameter, *parameter.defaultValue));
  }
}

CLI::App& addCommand(CLI::App& app, const std::string& name, const std::string& help,
                     Request& request) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.callback([&request, name] { request.command = name; });
  command.add_flag("--json", request.json, "Print one JSON object.");
  return command;
}

void addRecording(CLI::App& command, Request& request) {
  command.add_option("--trace", request.traceFile, "Write the timed events as Chrome trace JSON.")
      ->type_name("FILE");
  command
      .add_option("--profile", request.profileFile, "Write each kernel's time and rates as CSV.")
      ->type_name("FILE");
}

void addOptions(CLI::App& command, Parameters own, Request& request) {
  addRecording(command, request);
  addFlags(command, own, request.arguments, "OPTIONS");
  addFlags(command, readParameters(), request.readArguments, "READING");
}

void addInput(CLI::App& command, Parameters own, Request& request) {
  command.add_option("INPUT", request.input, kInputForms)->required()->type_name("");
  addOptions(command, own, request);
}

void addOutput(CLI::App& command, const std::string& outputs, Request& request) {
  command.add_option("-o,--output", request.output, outputs)->type_name("FILE");
}

void addResult(CLI::App& command, const std::string& outputs, Request& request) {
  addOutput(command, outputs, request);
  command.add_flag("--compare", request.compare,
                   "Then run on each device, in each precision and with each kernel variant.");
}

using OperandHelp = std::initializer_list<std::pair<const char*, const char*>>;

void addProduct(CLI::App& app, ProductKind kind, const std::string& help, OperandHelp operands,
                Request& request) {
  CLI::App& command = addCommand(app, std::string(keyOf(kind)), help, request);
  for (const auto& [name, meaning] : operands) {
    command
        .add_option_function<std::string>(
            name, [&request](const std::string& input) { request.operands.push_back(input); },
            meaning + (" " + kInputForms))
        ->required()
        ->type_name("");
  }
  addOptions(command, productParameters(kind), request);
  addResult(command, kDataOutputs + "the operands and the result to.", request);
}

/// A name that has = in it goes in quotes, as in an expression.
void addNamedInput(const std::string& text, Request& request) {
  const bool quoted = text.starts_with('"');
  const expression::Token first = quoted ? expression::tokenize(text)[0] : expression::Token();
  const std::size_t equals = text.find('=', first.place.end);
  const std::string name = quoted ? first.text : std::string(trimmed(text.substr(0, equals)));
  if (equals == std::string::npos || name.empty() || equals + 1 == text.size()) {
    throw UsageError("An operand is given as NAME=INPUT, not as \"" + text +
                     "\". Put the expression before them in quotes.");
  }
  if (request.input.find('[') == std::string::npos && text.find('[') != std::string::npos &&
      !quoted && !std::filesystem::exists(text.substr(equals + 1)) &&
      text.find(".fibra:") == std::string::npos)
    throw UsageError("The expression comes first, and then NAME=INPUT for each operand.");
  std::vector<std::string>& names = request.lists["names"];
  if (std::ranges::count(names, name) > 0) throw UsageError(name + " is given twice.");
  names.push_back(name);
  request.operands.push_back(text.substr(equals + 1));
}

void addEval(CLI::App& app, Request& request) {
  CLI::App& command = addCommand(app, "eval", "Compute an expression in index notation.", request);
  command
      .add_option("EXPRESSION", request.input,
                  "Such as 'C[i,k] = A[i,j] * B[j,k]'. An index that is not on the left is summed.")
      ->required()
      ->type_name("");
  command
      .add_option("OPERANDS", request.operands,
                  "NAME=INPUT for each data set or model. " + kInputForms)
      ->type_name("");
  command.add_flag("--explain", request.explain,
                   "Also print the plan: the rewrites, and each step's kernel, size and time.");
  CLI::Option* planOnly =
      command.add_flag("--plan-only", request.planOnly, "Print the plan, and compute nothing.");
  addOptions(command, expressionParameters(), request);
  addOutput(command, kDataOutputs + "the operands and the result to.", request);
  planOnly->excludes("--output");
}

void addImport(CLI::App& app, Request& request) {
  CLI::App& command =
      addCommand(app, "import", "Make a labelled tensor of a table's rows.", request);
  const auto addList = [&](const std::string& flag, const char* name, const char* help) {
    return command.add_option_function<std::vector<std::string>>(
        flag, [&request, name](const std::vector<std::string>& all) { request.lists[name] = all; },
        help);
  };
  addList("TABLE", "table", "CSV or TSV files, plain or gzipped, or Parquet files.")->type_name("");
  addList("--mode", "mode",
          "A column, by heading or number, for each mode. BIN is year, month, week, day, hour, "
          "hour-of-day, weekday, log10 or width=N.")
      ->type_name("COLUMN[:BIN]")
      ->allow_extra_args(false);
  addList("--share", "share", "Give these modes one set of labels: sender,receiver.")
      ->type_name("MODES")
      ->allow_extra_args(false);
  addList(
      "--filter", "filter",
      "Keep only the rows that pass: 'delay>=15', 'origin=JFK,LGA'. The tests are =, !=, <, <=, "
      ">, >= and ~ (contains).")
      ->type_name("TEST")
      ->allow_extra_args(false);
  command
      .add_option("--recipe", request.recipe,
                  "Import as this item was imported. Tables and flags given here replace its own.")
      ->type_name("PROJECT.fibra[:ITEM]");
  command.add_option("-o,--output", request.output, kDataOutputs + "the data and its recipe to.")
      ->type_name("FILE");
  addRecording(command, request);
  addFlags(command, importParameters(), request.arguments, "OPTIONS");
}

void addPreparations(CLI::App& app, Request& request) {
  CLI::App& prepare = *app.add_subcommand("prepare", "Make a new data set from another.");
  prepare.require_subcommand(1)->callback([&request] { request.command = "prepare"; });
  for (const Preparation& step : preparations()) {
    CLI::App& command = addCommand(prepare, std::string(step.key), std::string(step.help), request);
    command.callback([&request, key = step.key] { request.preparation = key; });
    addInput(command, step.parameters, request);
    command.add_option("-o,--output", request.output, kDataOutputs + "the data and the result to.")
        ->type_name("FILE");
  }
}

void addFits(CLI::App& app, Request& request) {
  const std::string outputs =
      ".csv, .npz or .mat file, or a .fibra project to add the data and the model to.";
  CLI::App& cp = addCommand(app, "cp", "Fit a CP model.", request);
  addInput(cp, cpParameters(), request);
  addResult(cp, "A .ktensor, .lambda.mat, " + outputs, request);

  CLI::App& sweep = addCommand(app, "sweep", "Fit CP at several ranks, and suggest one.", request);
  addInput(sweep, sweepParametersFor({}), request);
  addOutput(sweep, "A .fibra project for every rank, or a file as for cp for the suggested one.",
            request);

  CLI::App& tucker = addCommand(app, "tucker", "Fit a Tucker model.", request);
  addInput(tucker, tuckerParameters(), request);
  addOutput(tucker, "A " + outputs, request);
}

void addModelQueries(CLI::App& app, Request& request) {
  const std::string forms = "A file, or PROJECT.fibra:ITEM.";
  CLI::App& predict = addCommand(app, "predict", "Give a model's values at chosen cells.", request);
  predict.add_option("MODEL", request.input, forms)->required()->type_name("");
  CLI::Option* cells = predict.add_option("--cell", request.cells,
                                          "A label for each mode, or an index where it has none, "
                                          "parted by commas. It can be repeated.");
  cells->type_name("LABELS")->allow_extra_args(false);
  predict.add_option("--at", request.data, "The cells where this data set has an entry.")
      ->type_name("INPUT")
      ->excludes(cells);
  addOutput(predict, kDataOutputs + "the values to.", request);
  addOptions(predict, std::array{threadsParameter()}, request);

  CLI::App& match =
      addCommand(app, "match", "Pair the components of two CP models, and score them.", request);
  match.add_option("MODELS", request.operands, forms)->required()->expected(2)->type_name("");
}

void addData(CLI::App& command, Request& request) {
  command
      .add_option("--data", request.data,
                  "Open the model beside this data set: with its labels, and the fit to it.")
      ->type_name("INPUT");
}

void addCommands(CLI::App& app, Request& request) {
  app.name("fibra-cli")->description("Sparse tensor analysis on the CPU or a GPU.");
  app.set_version_flag("--version", "Fibra " + version());
  app.require_subcommand(0, 1);
  const std::array threads{threadsParameter()};

  CLI::App& info = addCommand(app, "info", "Describe a data set or a model.", request);
  addInput(info, threads, request);
  addData(info, request);

  CLI::App& convert =
      addCommand(app, "convert", "Write a data set or a model in another format.", request);
  addInput(convert, std::array{threadsParameter(), absentParameter()}, request);
  addData(convert, request);
  convert
      .add_option(
          "OUTPUT", request.output,
          kDataOutputs + "it to. For a model: .ktensor, .csv, .npz, .mat or SPLATT's .lambda.mat.")
      ->required()
      ->type_name("");

  addImport(app, request);
  addPreparations(app, request);

  addFits(app, request);
  addModelQueries(app, request);

  addProduct(app, ProductKind::Multiply,
             "Multiply two matrices, or a tensor by a matrix or a vector.",
             {{"A", "A matrix, a vector or a tensor."}, {"B", "A matrix or a vector."}}, request);
  addProduct(app, ProductKind::Sddmm,
             "Multiply each entry (i, j) of S by the dot product of row i of X and row j of Y.",
             {{"S", "A sparse matrix."},
              {"X", "A row for each row of S."},
              {"Y", "A row for each column of S."}},
             request);

  addEval(app, request);

  addCommand(app, "doctor", "Show which devices can compute, and test them.", request);
}

void describe(const CLI::App& command, const std::string& name, std::vector<CommandHelp>& all) {
  CommandHelp& help = all.emplace_back(name, command.get_description());
  for (const CLI::Option* option : command.get_options()) {
    std::vector<std::string> flags;
    for (const std::string& letter : option->get_snames()) flags.push_back("-" + letter);
    for (const std::string& word : option->get_lnames()) flags.push_back("--" + word);
    const std::string value = option->get_items_expected_max() > 0 ? option->get_type_name() : "";
    help.arguments.push_back({flags, flags.empty() ? option->get_name() : value,
                              option->get_description(), option->get_default_str(),
                              option->get_required()});
  }
  for (const CLI::App* part : command.get_subcommands({}))
    describe(*part, (name.empty() ? name : name + " ") + part->get_name(), all);
}

}  // namespace

std::vector<CommandHelp> describeCommands() {
  Request unused;
  CLI::App app;
  addCommands(app, unused);
  std::vector<CommandHelp> all;
  describe(app, "", all);
  return all;
}

std::optional<Request> parseCommandLine(int argc, char** argv) {
  Request request;
  CLI::App app;
  addCommands(app, request);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& done) {
    app.exit(done);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    // A mistyped flag is the cause when the flag that was meant is reported missing.
    const std::vector<std::string> unknown = app.remaining(true);
    throw UsageError(unknown.empty()
                         ? error.what()
                         : "\"" + unknown.front() + "\" is not a command or a flag here.");
  }
  if (request.command.empty())
    throw UsageError(
        "Name a command: info, convert, import, prepare, cp, sweep, tucker, predict, match, "
        "multiply, sddmm, eval or doctor.");
  if (request.command == "eval") {
    for (const std::string& text : std::exchange(request.operands, {}))
      addNamedInput(text, request);
  }
  return request;
}

}  // namespace fibra::cli
