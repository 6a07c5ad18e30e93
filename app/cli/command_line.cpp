#include "fibra/cli/command_line.hpp"

#include <CLI/CLI.hpp>
#include <filesystem>
#include <utility>

#include "fibra/base/list_text.hpp"
#include "fibra/base/system.hpp"
#include "fibra/cli/command_help.hpp"
#include "fibra/expression/language/tokens.hpp"
#include "fibra/operations/data/read_operation.hpp"
#include "fibra/operations/files/export.hpp"

namespace fibra::cli {
namespace {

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
    if (parameter.repeats)
      option->delimiter(',')->multi_option_policy(CLI::MultiOptionPolicy::Join);
    if (parameter.defaultValue) option->default_str(valueText(parameter, *parameter.defaultValue));
  }
}

/// A name that has = in it goes in quotes, as in an expression.
InputText splitNamed(const std::string& role, const std::string& text, const Request& request) {
  const bool quoted = text.starts_with('"');
  const expression::Token first = quoted ? expression::tokenize(text)[0] : expression::Token();
  const std::size_t equals = text.find('=', first.place.end);
  const std::string name = quoted ? first.text : std::string(trimmed(text.substr(0, equals)));
  if (equals == std::string::npos || name.empty() || equals + 1 == text.size()) {
    throw UsageError("An operand is given as NAME=INPUT, not as \"" + text +
                     "\". Put the expression before them in quotes.");
  }
  if (request.call.text.find('[') == std::string::npos && text.find('[') != std::string::npos &&
      !quoted && !std::filesystem::exists(text.substr(equals + 1)) &&
      text.find(".fibra:") == std::string::npos)
    throw UsageError("The expression comes first, and then NAME=INPUT for each operand.");
  if (std::ranges::count(request.inputs, name, &InputText::name) > 0)
    throw UsageError(name + " is given twice.");
  return {role, text.substr(equals + 1), name};
}

void addInput(CLI::App& command, const Input& input, Request& request) {
  const char* forms = input.accepts == Accepts::Recipe ? ""
                      : input.accepts == Accepts::Model
                          ? "A file, PROJECT.fibra:ITEM, or a project with one model."
                          : "A file, PROJECT.fibra:ITEM, or random:ROWSxCOLUMNS[:SEED].";
  const auto take = [&input, &request](const std::vector<std::string>& texts) {
    for (const std::string& text : texts)
      request.inputs.push_back(input.named ? splitNamed(input.role, text, request)
                                           : InputText{input.role, text});
  };
  const bool flagged = !input.flag.empty();
  const std::string name = flagged ? "--" + input.flag : input.role;
  const std::string help = flagged ? input.help : std::string(trimmed(input.help + " " + forms));
  CLI::Option* option =
      input.named || input.many
          ? command.add_option_function<std::vector<std::string>>(name, take, help)
          : command.add_option_function<std::string>(
                name, [take](const std::string& text) { take({text}); }, help);
  if (flagged) option->allow_extra_args(false);
  option->required(!flagged && !input.named)
      ->type_name(!flagged                           ? ""
                  : input.accepts == Accepts::Recipe ? "PROJECT.fibra[:ITEM]"
                                                     : "INPUT");
}

void addWords(CLI::App& command, const Words& list, Request& request) {
  const auto take = [&list, &request](const std::vector<std::string>& all) {
    request.call.lists[list.name] = all;
  };
  command
      .add_option_function<std::vector<std::string>>(
          list.areFiles ? list.placeholder : "--" + list.name, take, list.help)
      ->type_name(list.areFiles ? "" : list.placeholder)
      ->allow_extra_args(list.areFiles || list.several);
}

std::string outputHelp(const Operation& operation) {
  if (operation.yield == Yield::Table)
    return std::string("A .csv, .tsv, .xlsx or .parquet file for all the rows") +
           (operation.made.empty() ? "." : ", or a .fibra project to add to.");
  if (operation.yield == Yield::Annotations || operation.yield == Yield::Tree)
    return "The .fibra project that keeps them: the input's own, or another.";
  const auto extensions = [](const ModelKind* kind) {
    std::string list;
    for (const OutputFormat& format : outputFormats(kind)) list += format.extension + ", ";
    return list;
  };
  const ModelKind* kind = operation.model != nullptr ? operation.model : &CpModel::kKind;
  return "A " + extensions(operation.yield == Yield::Model ? kind : nullptr) +
         (operation.yield == Yield::ItsInput ? "for a model a " + extensions(kind) : "") +
         "or a .fibra project to add to.";
}

void addOutputs(CLI::App& command, const Operation& operation, Request& request) {
  command.add_flag("--json", request.json, "Print one JSON object.");
  if (operation.yield != Yield::Nothing) {
    command
        .add_option(operation.needsOutput ? "OUTPUT" : "-o,--output", request.output,
                    outputHelp(operation))
        ->required(operation.needsOutput)
        ->type_name(operation.needsOutput ? "" : "FILE");
  }
  if (operation.yield != Yield::Nothing && operation.yield != Yield::Tree &&
      operation.yield != Yield::Annotations &&
      (operation.yield != Yield::Table || !operation.made.empty()))
    command.add_option("--result-name", request.name, "The result's name in a project.")
        ->type_name("TEXT");
  if (operation.yield == Yield::Table) {
    command
        .add_option("--top", request.top,
                    "Only the first rows. Unless set: 20 on the screen, and all in a file or JSON.")
        ->type_name("N")
        ->check(CLI::PositiveNumber.description(""));
  }
  if (operation.comparable)
    command.add_flag("--compare", request.compare,
                     "Then run on each device, in each precision and with each kernel variant.");
  command.add_option("--trace", request.traceFile, "Write the timed events as Chrome trace JSON.")
      ->type_name("FILE");
  command
      .add_option("--profile", request.profileFile, "Write each kernel's time and rates as CSV.")
      ->type_name("FILE");
}

void addCommand(CLI::App& parent, const Operation& operation, Request& request) {
  CLI::App& command = *parent.add_subcommand(operation.key, operation.help);
  command.callback([&] { request.call.operation = &operation; });
  if (const auto& text = operation.text)
    command.add_option(text->placeholder, request.call.text, text->help)->required()->type_name("");
  bool readsData = false;
  for (const Input& input : operation.inputs) {
    // A parameter of that name keeps the file's name in the recipe.
    if (!operation.has(input.flag)) addInput(command, input, request);
    readsData = readsData || input.accepts == Accepts::Data || input.accepts == Accepts::Any;
  }
  for (const Words& list : operation.lists) addWords(command, list, request);
  addOutputs(command, operation, request);
  addFlags(command, operation.parameters({}), request.call.arguments, "OPTIONS");
  if (readsData) addFlags(command, readParameters(), request.reading, "READING");
}

void addCommands(CLI::App& app, Request& request) {
  app.name("fibra-cli")->description("Sparse tensor analysis on the CPU or a GPU.");
  app.set_version_flag("--version", "Fibra " + version());
  app.require_subcommand(0, 1);
  std::map<std::string, CLI::App*> parents{{"", &app}};
  for (const Operation& operation : operations()) {
    if (!operation.spelledAs.empty()) continue;
    CLI::App*& parent = parents[operation.group];
    if (parent == nullptr)
      parent = app.add_subcommand(operation.group, "Make a new data set from another.")
                   ->require_subcommand(1);
    addCommand(*parent, operation, request);
  }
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
  } catch (const std::exception& error) {
    // A mistyped flag is the cause when its value is taken for an input, or the flag that was meant
    // is reported missing.
    const std::vector<std::string> unknown = app.remaining(true);
    throw UsageError(unknown.empty()
                         ? error.what()
                         : "\"" + unknown.front() + "\" is not a command or a flag here.");
  }
  if (request.call.operation == nullptr) {
    std::string names;
    for (const CLI::App* command : app.get_subcommands({}))
      names += (names.empty() ? "" : ", ") + command->get_name();
    throw UsageError("Name a command: " + names + ".");
  }
  if (request.output && request.call.arguments.contains("plan-only"))
    throw UsageError("--plan-only excludes --output");
  return request;
}

}  // namespace fibra::cli
