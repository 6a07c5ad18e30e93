#include <iostream>

#include "fibra/cli/command_line.hpp"
#include "fibra/cli/commands.hpp"
#include "fibra/devices/program_devices.hpp"
#include "fibra/operations/import_operation.hpp"
#include "fibra/operations/read_operation.hpp"

namespace {

enum ExitStatus { kDone = 0, kFailed = 1, kWrongUsage = 2 };

/// The flags that settle an ambiguous file: "--complex real or --complex magnitude".
std::string flagsFor(const fibra::NeedsChoice& question) {
  const std::string flag = std::string("--") + question.parameter();
  std::string flags;
  for (const fibra::Parameters table : {fibra::readParameters(), fibra::importParameters()}) {
    for (const fibra::Parameter& parameter : table) {
      if (parameter.name != question.parameter()) continue;
      for (const fibra::Choice& choice : parameter.choices)
        flags += (flags.empty() ? "" : " or ") + flag + " " + choice.key;
    }
  }
  if (flags.empty() && !question.options().empty())
    return flag + " NAME, such as " + question.options().front().key;
  return flags;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (const auto request = fibra::cli::parseCommandLine(argc, argv)) {
      fibra::cli::runCommand(*request, *fibra::programDevices());
    }
    return kDone;
  } catch (const fibra::UsageError& error) {
    std::cerr << "Error: " << error.what()
              << "\nSee fibra-cli --help, or fibra-cli COMMAND --help.\n";
    return kWrongUsage;
  } catch (const fibra::NeedsChoice& error) {
    std::cerr << "Error: " << error.what() << " (" << flagsFor(error) << ")\n";
  } catch (const fibra::Stopped& stopped) {
    std::cerr << stopped.what() << '\n';
  } catch (const std::bad_alloc&) {
    std::cerr << "Error: There is not enough memory.\n";
  } catch (const std::exception& error) {
    std::cerr << "Error: " << error.what() << '\n';
  }
  return kFailed;
}
