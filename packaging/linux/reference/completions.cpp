#include <algorithm>
#include <ranges>

#include "fibra/base/formatted.hpp"
#include "reference.hpp"

namespace fibra::cli {
namespace {

/// "f64 f32" for "f64|f32". Capitals stand for what the user must supply.
std::string choicesOf(const ArgumentHelp& flag) {
  std::string words = flag.placeholder;
  if (std::ranges::any_of(words, [](char letter) { return letter >= 'A' && letter <= 'Z'; }))
    return {};
  std::ranges::replace(words, '|', ' ');
  return words;
}

bool takesFile(const ArgumentHelp& flag) {
  return flag.placeholder == "FILE" || flag.placeholder == "MODEL" || flag.placeholder == "INPUT" ||
         flag.placeholder.starts_with("PROJECT");
}

auto flagsOf(const CommandHelp& command) {
  return std::views::filter(command.arguments,
                            [](const ArgumentHelp& argument) { return !argument.flags.empty(); });
}

/// Those that can follow `parent`, each named by its last word.
std::vector<CommandHelp> commandsAfter(const CommandHelp& parent, Commands commands) {
  const std::string start = parent.name.empty() ? "" : parent.name + " ";
  std::vector<CommandHelp> next;
  for (const CommandHelp& command : commands.subspan(1)) {
    if (command.name.starts_with(start) &&
        command.name.find(' ', start.size()) == std::string::npos)
      next.emplace_back(command.name.substr(start.size()), command.help);
  }
  return next;
}

/// Matches the words that were typed, each with a space after it.
std::string patternOf(const CommandHelp& command) {
  return command.name.empty() ? "*" : formatted("\"{} \"*", command.name);
}

std::string summaryOf(const std::string& help) {
  const std::string sentence = help.substr(0, help.find(". "));
  return sentence.ends_with('.') ? sentence.substr(0, sentence.size() - 1) : sentence;
}

std::string doubleQuoted(std::string_view text, std::string_view special) {
  return '"' + escaped(text, special) + '"';
}

}  // namespace

std::string bashCompletion(Commands commands) {
  std::string cases;
  for (const CommandHelp& command : std::views::reverse(commands)) {
    std::vector<std::string> flags;
    std::vector<std::string> names;
    for (const CommandHelp& next : commandsAfter(command, commands)) names.push_back(next.name);
    cases += formatted("    {})\n      case $3 in\n", patternOf(command));
    for (const ArgumentHelp& flag : flagsOf(command)) {
      flags.push_back(flag.flags.back());
      if (flag.placeholder.empty()) continue;
      cases += formatted("        {}) {} ;;\n", joined(flag.flags, "|"),
                         takesFile(flag) ? "return" : formatted("words='{}'", choicesOf(flag)));
    }
    cases += formatted(
        "        *) if [[ $2 == -* ]]; then words='{}'; else {}; fi ;;\n      esac ;;\n",
        joined(flags, " "), names.empty() ? "return" : formatted("words='{}'", joined(names, " ")));
  }
  return formatted(R"sh(# With no reply, bash completes the name of a file.
_fibra_cli() {{
  local words
  case "${{COMP_WORDS[*]:1:COMP_CWORD-1}} " in
{}  esac
  compopt +o default 2>/dev/null
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _fibra_cli fibra-cli
)sh",
                   cases);
}

std::string zshCompletion(Commands commands) {
  const auto quoted = [](std::string_view text) { return doubleQuoted(text, "\\\"$`"); };
  std::string cases;
  for (const CommandHelp& command : std::views::reverse(commands)) {
    std::string body;
    if (const auto next = commandsAfter(command, commands); !next.empty()) {
      for (const CommandHelp& one : next)
        body += " " + quoted(one.name + ":" + summaryOf(one.help));
      body = formatted("local -a next=({} ); _describe command next", body);
    } else {
      body = "_arguments '*:file:_files'";
      for (const ArgumentHelp& flag : flagsOf(command)) {
        const std::string choices = choicesOf(flag);
        const std::string action = takesFile(flag)   ? "_files"
                                   : choices.empty() ? " "
                                                     : "(" + choices + ")";
        const std::string value = flag.placeholder.empty()
                                      ? ""
                                      : formatted(":{}:{}", escaped(flag.placeholder, ":"), action);
        for (const std::string& name : flag.flags)
          body += " \\\n      " +
                  quoted(formatted("*{}[{}]{}", name, escaped(summaryOf(flag.help), "[]"), value));
      }
    }
    cases += formatted("  {})\n    {} ;;\n", patternOf(command), body);
  }
  return formatted("#compdef fibra-cli\ncase \"${{words[2,CURRENT-1]}} \" in\n{}esac\n", cases);
}

std::string fishCompletion(Commands commands) {
  const auto quoted = [](std::string_view text) { return doubleQuoted(text, "\\\"$"); };
  std::string text = R"sh(function __fibra_cli_typed
  string match -q -- $argv[1] (string join ' ' -- (commandline -opc)[2..] '')
end
)sh";
  for (const CommandHelp& command : commands) {
    const std::string typed = command.name.empty() ? "" : command.name + " ";
    const std::vector<CommandHelp> next = commandsAfter(command, commands);
    const std::string start = formatted("complete -c fibra-cli -n '__fibra_cli_typed \"{}{}\"'",
                                        typed, next.empty() ? "*" : "");
    for (const CommandHelp& one : next)
      text += formatted("{} -f -a {} -d {}\n", start, one.name, quoted(summaryOf(one.help)));
    for (const ArgumentHelp& flag : flagsOf(command)) {
      text += start;
      for (const std::string& name : flag.flags)
        text += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
      if (!flag.placeholder.empty())
        text += takesFile(flag) ? " -r" : " -x -a " + quoted(choicesOf(flag));
      text += " -d " + quoted(summaryOf(flag.help)) + "\n";
    }
  }
  return text;
}

}  // namespace fibra::cli
