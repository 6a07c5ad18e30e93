#include "fibra/cli/outputs.hpp"

#include "fibra/base/error_text.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/replace_file.hpp"
#include "fibra/operations/data/read_operation.hpp"
#include "fibra/operations/files/export.hpp"
#include "fibra/operations/files/input_files.hpp"
#include "fibra/project/project_file.hpp"

namespace fibra::cli {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> filesRead(const Request& request) {
  std::vector<fs::path> files;
  const auto add = [&](const std::optional<std::string>& input) {
    if (input && !input->empty()) files.push_back(fileOfInput(*input));
  };
  for (const std::string& input : request.inputs()) add(input);
  add(request.data);
  add(request.recipe);
  for (const char* flag : {"labels", "init", "hostfile"})
    add(argument<std::string>(request.arguments, flag));
  return files;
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

void checkOutputs(const Request& request, std::vector<fs::path> moreInputs) {
  std::vector<fs::path> inputs = std::move(moreInputs);
  for (fs::path& file : filesRead(request)) inputs.push_back(std::move(file));
  if (request.output && !namesProject(*request.output)) checkSpares(*request.output, inputs);
  for (const auto& file : {request.traceFile, request.profileFile}) {
    if (file) checkSpares(*file, inputs);
  }
  if (request.traceFile) checkRecording(request, "trace", *request.traceFile, request.profileFile);
  if (request.profileFile) checkRecording(request, "profile", *request.profileFile, {});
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
