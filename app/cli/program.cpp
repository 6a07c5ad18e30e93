#include "fibra/cli/program.hpp"

#include <algorithm>
#include <iostream>

#include "fibra/base/error_text.hpp"
#include "fibra/base/platform/platform.hpp"
#include "fibra/cli/commands.hpp"
#include "fibra/devices/program_devices.hpp"
#include "fibra/operations/data/import_operation.hpp"
#include "fibra/operations/data/read_operation.hpp"

namespace fibra::cli {
namespace {

enum ExitStatus { kDone = 0, kFailed = 1, kWrongUsage = 2 };

/// The flags that settle an ambiguous file: "--complex real or --complex magnitude".
std::string flagsFor(const NeedsChoice& question) {
  const std::string flag = std::string("--") + question.parameter();
  std::string flags;
  // An import's few options are all its answers. Longer lists, and a file's arrays, are examples.
  if (question.options().size() <= 3 &&
      std::ranges::count(importParameters(), question.parameter(), &Parameter::name) > 0) {
    for (const NeedsChoice::Option& option : question.options())
      flags += (flags.empty() ? "" : " or ") + flag + " " + option.key;
    if (!flags.empty()) return flags;
  }
  for (const Parameters table : {readParameters(), importParameters()}) {
    for (const Parameter& parameter : table) {
      if (parameter.name != question.parameter()) continue;
      for (const Choice& choice : parameter.choices)
        flags += (flags.empty() ? "" : " or ") + flag + " " + choice.key;
    }
  }
  if (flags.empty() && question.options().size() == 1)
    return flag + " " + question.options().front().key;
  if (flags.empty() && !question.options().empty())
    return flag + " NAME, such as " + question.options().front().key;
  return flags.empty() ? flag : flags;
}

}  // namespace

int runProgram(int argc, char** argv, const std::function<Launch(Request&)>& adapt) {
  platform::prepareStandardStreams();
  try {
    if (auto request = parseCommandLine(argc, argv)) {
      const Launch launch = adapt ? adapt(*request) : Launch();
      runCommand(*request, *programDevices(), launch);
    }
    return kDone;
  } catch (const UsageError& error) {
    std::cerr << "Error: " << error.what()
              << "\nSee fibra-cli --help, or fibra-cli COMMAND --help.\n";
    return kWrongUsage;
  } catch (const NeedsChoice& error) {
    std::cerr << "Error: " << error.what() << " (" << flagsFor(error) << ")\n";
  } catch (const Stopped& stopped) {
    std::cerr << stopped.what() << '\n';
  } catch (const std::exception& error) {
    std::cerr << "Error: " << errorText(error) << '\n';
  }
  return kFailed;
}

}  // namespace fibra::cli
