#include <algorithm>

#include "fibra/base/formatted.hpp"
#include "fibra/base/system.hpp"
#include "reference.hpp"

namespace fibra::cli {
namespace {

constexpr std::string_view kStart = R"(.SH NAME
fibra\-cli \- sparse tensor analysis on the CPU or a GPU
.SH SYNOPSIS
.B fibra\-cli
.I COMMAND
.RI [ ARGUMENT ...]
.SH DESCRIPTION
Runs the operations of Fibra's window without a display.
Results go to the standard output, and progress, warnings and errors to the standard error.
The extension of an output file picks its format.
.B fibra\-cli
.I COMMAND
.B \-\-help
lists the options of one command.
)";

constexpr std::string_view kEnd = R"(.SH EXIT STATUS
0 when done, 1 for bad input or a failure, and 2 for wrong usage.
.SH EXAMPLE
.nf
fibra\-cli cp /usr/share/fibra/sample/nycflights13.tns.gz \-\-rank 8 \-o flights.fibra
.fi
.SH SEE ALSO
.BR fibra (1),
and the manual in
.IR /usr/share/doc/fibra/docs .
)";

/// As text, whatever it starts with.
std::string roff(std::string_view text) { return "\\&" + escaped(text, "\\-"); }

std::string paragraph(const ArgumentHelp& argument) {
  std::string text =
      formatted(".TP\n\\fB{}\\fR{}\\fI{}\\fR\n{}\n", roff(joined(argument.flags, ", ")),
                argument.flags.empty() ? "" : " ", roff(argument.placeholder), roff(argument.help));
  if (!argument.defaultText.empty()) text += "Default: " + roff(argument.defaultText) + ".\n";
  return text;
}

}  // namespace

std::string manualPage(Commands commands) {
  std::string text = formatted(
      ".TH FIBRA\\-CLI 1 \"\" \"Fibra {}\" \"User Commands\"\n.ad l\n.nh\n{}.SH COMMANDS\n",
      version(), kStart);
  std::string common;
  for (const CommandHelp& command : commands.subspan(1)) {
    text += formatted(".SS {}\n{}\n", roff(synopsis(command)), roff(command.help));
    std::vector<std::string> named;
    for (const ArgumentHelp& argument : command.arguments) {
      const std::string explained = paragraph(argument);
      if (!isCommon(argument, commands)) {
        text += explained;
        continue;
      }
      named.push_back(argument.flags.back());
      if (common.find(explained) == std::string::npos) common += explained;
    }
    text += formatted(".PP\nCommon options: {}.\n", roff(joined(named, ", ")));
  }
  return formatted("{}.SH COMMON OPTIONS\n{}{}", text, common, kEnd);
}

}  // namespace fibra::cli
