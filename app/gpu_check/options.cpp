#include "fibra/gpu_check/options.hpp"

#include <charconv>
#include <sstream>

#include "fibra/base/error.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/system.hpp"

namespace fibra::gpu {
namespace {

std::size_t countFrom(const std::string& option, const std::string& text) {
  std::size_t count = 0;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, count).ptr != end || count == 0)
    throw Error(formatted("{} takes whole numbers from 1, not \"{}\"", option, text));
  return count;
}

Precision precisionFrom(const std::string& text) {
  if (text != "f64" && text != "f32") throw Error("--precision takes f64 or f32");
  return text == "f64" ? Precision::Float64 : Precision::Float32;
}

}  // namespace

const char* usage() {
  return R"(Usage: fibra-gpu-check PART [OPTION...] [FILE...]

Runs one part of the check of this machine's first GPU. The script `check` runs them all.

  --list               name the parts
  --json FILE          also write each row to FILE, as a line of JSON
  --filter TEXT        only the cases whose names hold TEXT; may be repeated, and all must match
  --ranks R,R,...      of the decompositions
  --precision f64|f32  only that one
  --iters N            of the whole runs
  --seconds N          the time to plan for; 540 by default
  --quick              tiny inputs, few repeats, and a sample of the conformance cases
  --libraries DIR      where cuSPARSE and cuBLAS are, if the loader does not find them
  --cli PROGRAM        the fibra-cli to time; by default the one beside this program
)";
}

Options parseOptions(std::span<char* const> arguments) {
  Options options;
  options.cli = programPath().parent_path() / "fibra-cli";
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    const std::string argument = arguments[k];
    const auto value = [&]() -> std::string {
      if (++k == arguments.size()) throw Error(argument + " needs a value");
      return arguments[k];
    };
    if (argument == "--help" || argument == "-h") {
      options.help = true;
    } else if (argument == "--list") {
      options.list = true;
    } else if (argument == "--quick") {
      options.quick = true;
    } else if (argument == "--json") {
      options.json = value();
    } else if (argument == "--filter") {
      options.filters.push_back(value());
    } else if (argument == "--ranks") {
      std::istringstream list(value() + ',');
      for (std::string rank; std::getline(list, rank, ',');)
        options.ranks.push_back(countFrom(argument, rank));
    } else if (argument == "--precision") {
      options.precisions = {precisionFrom(value())};
    } else if (argument == "--iters") {
      options.iterations = countFrom(argument, value());
    } else if (argument == "--seconds") {
      options.seconds = countFrom(argument, value());
    } else if (argument == "--libraries") {
      options.libraries = value();
    } else if (argument == "--cli") {
      options.cli = std::filesystem::absolute(value());
    } else if (argument.starts_with('-')) {
      throw Error("There is no option " + argument);
    } else if (options.part.empty()) {
      options.part = argument;
    } else {
      options.files.push_back(std::filesystem::absolute(argument));
    }
  }
  return options;
}

}  // namespace fibra::gpu
