#pragma once

#include <filesystem>

#include "fibra/operations/call.hpp"
#include "fibra/operations/context.hpp"
#include "fibra/operations/devices/placement.hpp"
#include "fibra/operations/report.hpp"
#include "fibra/records/table.hpp"

namespace fibra {

enum class Accepts {
  Data,
  Model,
  Any,
  Recipe,  ///< An item of which only the recipe is read.
};

/// How a result remembers an input.
enum class Kept { AsParent, AsOperand, Not };

struct Input {
  std::string role;  ///< "INPUT", "A", "start"
  std::string help{};
  Accepts accepts = Accepts::Data;
  Kept kept = Kept::AsParent;
  std::string flag{};   ///< Set for an input that is optional, and given by this flag.
  std::string label{};  ///< Among a result's facts, if not its role.
  bool named = false;   ///< Any number of them, each as NAME=INPUT.
  bool many = false;    ///< Any number of them, and without a flag at least one.
};

/// Texts that an operation takes beside its parameters. Files are given by position.
struct Words {
  std::string name;  ///< The flag, and the key in `Lists`.
  std::string placeholder;
  std::string help;
  bool areFiles = false;
  bool several = false;  ///< One flag can be followed by many.
};

/// What `-o` writes. A table that is `made` is also an item, which a project takes.
enum class Yield { Nothing, Data, Model, Table, ItsInput, Annotations, Tree };

/// What a run would take and give, as far as its operation can tell.
struct Estimate : Placement {
  std::optional<Shape> shape{};  ///< Of a data set that it makes.
  bool dense = false;
  std::optional<std::uint64_t> entries{};
  std::uint64_t resultBytes = 0;
  std::string kernel{};            ///< "SpMM"
  std::string kernelReason{};      ///< A phrase: "sparse times dense".
  Kernel method = Kernel::Mttkrp;  ///< Whose variants a comparison runs.
  std::shared_ptr<const ExpressionRun> plan{};
};

/// What an outcome's items were made from.
struct Origins {
  std::optional<Item> parent{};
  std::vector<Operand> operands{};  ///< Those of the last item's recipe.
};

struct Seconds {
  double read = 0;
  double prepare = 0;
  double compute = 0;
};

/// An operation fills in its result and what only it can tell; `run` adds the rest.
struct Outcome {
  /// The last is the result, and each lies beneath the one before. A query has none.
  std::vector<Item> items{};
  Report report{};
  std::optional<Table> table{};
  Origins origins{};
  std::optional<Seconds> seconds{};
  bool describesResult = true;
  std::string shortfall{};        ///< Why it counts as failed, though what it made is to be kept.
  std::string refusal{};          ///< Why the work that the report describes cannot be done.
  std::optional<Item> amended{};  ///< An input, or its data, with more annotations.
  /// A data set and all beneath it, parents first. Their ids go on from those of the call's
  /// project.
  std::vector<Item> tree{};
  std::string text{};  ///< That people get as it is, in place of the report.
  /// Further models that came with the result, each with the input that it describes.
  std::vector<std::pair<Item, Item>> companions{};
};

/// One thing that a user can run. Its command, flags, menu entry, dialog, recipe and page in the
/// reference all follow from this.
struct Operation {
  std::string key;    ///< In recipes, and on the command line.
  std::string title;  ///< "Sum over a mode"
  std::string help;
  std::string advice{};  ///< On when to choose it.
  /// The word before its key on the command line, and its menu in the window: "prepare".
  std::string group{};
  std::string spelledAs{};  ///< Set if it is no command, and this one does the same.
  std::string made{};       ///< "fitted". Only a result that is made in some way keeps a recipe.

  std::vector<Input> inputs{};
  std::optional<Words> text{};
  std::vector<Words> lists{};
  /// With the defaults that suit the other arguments.
  std::function<std::vector<Parameter>(const Arguments&)> parameters = [](const Arguments&) {
    return std::vector{threadsParameter()};
  };

  Yield yield = Yield::Nothing;
  const ModelKind* model = nullptr;  ///< That it fits.
  std::string sweepOf{};             ///< The key of the fit that it runs at each of several ranks.
  std::vector<Key> keys{};           ///< Beside those of the item that it describes.
  bool needsOutput = false;          ///< The file follows its inputs, in place of `-o`.
  bool takesNonFinite = false;       ///< NaN and infinity in its inputs' files are values.
  bool comparable = false;           ///< Its devices, precisions and kernels can be compared.
  bool isAmendment = false;          ///< The item that it amends keeps the call, for a replay.
  bool keepsLabels = false;          ///< Its result's labels still lead to the imported rows.

  /// All of these are optional, but for one of `resolve` and `run`.
  std::function<std::string(const Call&)> jobTitle{};
  /// For a call whose inputs, of so many bytes, are yet to be read: checks or starts what it can.
  std::function<void(const Call&, std::uint64_t bytes, const Devices&)> beforeReading{};
  /// Settles what depends on the inputs. It may give a call of another operation.
  std::function<Call(Call, const Job&)> resolve{};
  std::function<Estimate(const Call&, const Context&)> estimate{};
  std::function<Outcome(const Call&, const Context&)> run{};
  /// Takes the place of `exportItem`.
  std::function<std::vector<std::string>(const Item&, const std::filesystem::path&, const Job&)>
      write{};

  /// The words after fibra-cli.
  std::string command() const {
    return !spelledAs.empty() ? spelledAs : group.empty() ? key : group + ' ' + key;
  }
  const Input& input(std::string_view role) const;
  /// Whether a dialog would have anything to ask.
  bool hasChoices() const { return parameters({}).size() > (has("threads") ? 1 : 0); }
  bool has(std::string_view parameter) const {
    return findParameter(parameters({}), parameter) != nullptr;
  }
};

std::span<const Operation> operations();
/// Null if there is none.
const Operation* findOperation(std::string_view key);
/// Throws `UsageError` if there is none.
const Operation& operationFor(std::string_view key);

/// The call that would run, with its inputs checked and its arguments completed.
Call resolve(Call call, const Job& job = {});
/// Throws what `run` would throw before it starts. May load the data, and open the GPU.
Estimate estimate(const Call& call, const Context& context);
/// A stopped fit gives its model so far. Any other stop throws `Stopped`.
Outcome run(const Call& call, const Context& context);
/// "Poisson CP, rank 8"
std::string jobTitle(const Call& call);

}  // namespace fibra
