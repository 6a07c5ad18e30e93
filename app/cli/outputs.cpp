#include "fibra/cli/outputs.hpp"

#include "fibra/base/error_text.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/replace_file.hpp"
#include "fibra/operations/data/read_operation.hpp"
#include "fibra/operations/files/export.hpp"
#include "fibra/operations/files/input_files.hpp"
#include "fibra/project/project_file.hpp"
#include "fibra/table/output/table_writer.hpp"

namespace fibra::cli {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> filesRead(const Request& request, const Call& call) {
  std::vector<fs::path> files;
  files.reserve(request.inputs.size());
  for (const InputText& input : request.inputs) files.push_back(fileOfInput(input.text));
  for (const Words& list : call.operation->lists) {
    if (list.areFiles)
      files.insert(files.end(), call.list(list.name).begin(), call.list(list.name).end());
  }
  for (const Parameter& parameter : call.operation->parameters(call.arguments)) {
    const auto file = argument<std::string>(call.arguments, parameter.name);
    if (file && (parameter.type == ParameterType::File || parameter.type == ParameterType::Model))
      files.push_back(fileOfInput(*file));
  }
  return files;
}

/// What some operations give is known only once their inputs have been read.
void checkFormat(const fs::path& output, const Operation& operation) {
  if (operation.yield == Yield::Data || operation.model != nullptr)
    checkOutput(output, operation.model);
  if (operation.yield == Yield::Annotations || operation.yield == Yield::Tree) {
    if (!namesProject(output))
      throw UsageError(operation.yield == Yield::Tree
                           ? "Only a project keeps all the results. Name a .fibra file."
                           : "Only a project keeps attributes. Name a .fibra file.");
    checkOutput(output, nullptr);
  }
  if (operation.yield != Yield::Table) return;
  if (!operation.made.empty() && namesProject(output)) return checkOutput(output, nullptr);
  if (const auto failure = failureOf([&] { checkTableFile(output); })) throw UsageError(*failure);
  checkReplaceable(output);
}

/// `other` is the file of the other such flag.
void checkRecording(const Request& request, const char* flag, const fs::path& path,
                    const std::optional<std::string>& other) {
  if (looksLikeProject(path) || (request.output && isSameFile(*request.output, path)) ||
      (other && isSameFile(*other, path))) {
    throw UsageError(formatted("--{0} would overwrite {1}. Give the {0} a file of its own.", flag,
                               path.string()));
  }
  checkReplaceable(path);
}

}  // namespace

void checkOutputs(const Request& request, const Call& call) {
  const std::vector<fs::path> inputs = filesRead(request, call);
  if (request.output && !namesProject(*request.output)) checkSpares(*request.output, inputs);
  for (std::size_t k = 0; const InputText& input : request.inputs) {
    if (input.role == "couple" && request.output && !namesProject(*request.output))
      checkSpares(besideOutput(*request.output, ++k), inputs);
  }
  for (const auto& file : {request.traceFile, request.profileFile}) {
    if (file) checkSpares(*file, inputs);
  }
  if (request.traceFile) checkRecording(request, "trace", *request.traceFile, request.profileFile);
  if (request.profileFile) checkRecording(request, "profile", *request.profileFile, {});
  if (request.output) checkFormat(*request.output, *call.operation);
}

fs::path besideOutput(const fs::path& output, std::size_t number) {
  std::string name = output.filename().string();
  const fs::path plain = output.extension() == ".gz" ? output.stem() : output.filename();
  return output.parent_path() /
         name.insert(plain.stem().string().size(), formatted("-coupled{}", number));
}

std::vector<std::string> writeOrRescue(const fs::path& output, const ResultWriter& write) {
  std::vector<std::string> warnings;
  const auto failure = failureOf([&] { warnings = write(output); });
  if (!failure) return warnings;
  std::error_code unknown;
  for (const fs::path& folder :
       {output.parent_path(), fs::path(), fs::temp_directory_path(unknown)}) {
    const fs::path rescue = unusedName(folder, output.stem().string() + "-rescued", ".fibra");
    if (!failureOf([&] { write(rescue); }))
      throw Error(formatted("{} The result is in {} instead.", *failure, rescue.string()));
  }
  throw Error(*failure);
}

}  // namespace fibra::cli
