#include <cstdlib>
#include <thread>

#include "fibra/base/child_process.hpp"
#include "fibra/base/platform/platform.hpp"
#include "fibra/base/system.hpp"
#include "platform_checks.hpp"

namespace fibra::portability {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

Words self(Words words) {
  words.insert(words.begin(), programPath().string());
  return words;
}

/// Until it has ended, or has printed `end`.
std::string outputOf(ChildProcess& child, std::string_view end = {}) {
  std::string text;
  while (end.empty() || !text.ends_with(end)) {
    const std::optional<std::string> more = child.read();
    if (!more) break;
    text += *more;
  }
  return text;
}

std::string outputOf(const Words& words, const Words& defaults = {}) {
  ChildProcess child(words, defaults);
  return outputOf(child);
}

void wordsArriveAsTheyAre() {
  const Words words{"",  "two words", R"(a"b)", R"(\)",     R"(C:\a b\)", R"(\\"\\)",
                    "*", "a\tb",      "a\nb",   "%PATH% &", "$HOME `id`", kForeignName};
  Words line = self({"echo"});
  std::string expected;
  for (const std::string& word : words) {
    line.push_back(word);
    expected += "[" + word + "]";
  }
  expectEqual(outputOf(line), expected);
}

void aQuotedWordIsOnlyText() {
  const std::string text = "it's ‘a’ $HOME; \"b\"";
#ifdef _WIN32
  expectEqual(platform::quotedForShell(text), "'it''s ‘‘a’’ $HOME; \"b\"'");
#else
  expectEqual(outputOf({"sh", "-c", "printf %s " + platform::quotedForShell(text)}), text);
#endif
}

void defaultsYieldToTheEnvironment() {
  const Words defaults{"FIBRA_TEST_NAME=" + kForeignName + "=1", "PATH=other"};
  expectEqual(outputOf(self({"getenv", "FIBRA_TEST_NAME"}), defaults), kForeignName + "=1");
  expectEqual(outputOf(self({"getenv", "PATH"}), defaults), std::getenv("PATH"));
}

void inputOutputAndStatusPass() {
  for (const std::string status : {"0", "3"}) {
    ChildProcess child(self({"exit"}));
    child.write(status + "\n");
    expectEqual(outputOf(child), std::string(200'000, 'x') + "\nnot a terminal\n");
    expect(child.succeeded() == (status == "0"));
    child.write("to nobody\n");
  }
}

void aProgramKnowsItsOwnFile() {
  const Folder folder;
  const fs::path copy = folder.path() / (kForeignName + programPath().extension().string());
  fs::copy_file(programPath(), copy);
  expect(fs::equivalent(outputOf({copy.string(), "where"}), copy));
}

void anAbsentProgramIsAnError() {
  std::error_code cause;
  try {
    const ChildProcess child({"fibra-absent-program"});
  } catch (const std::system_error& error) {
    cause = error.code();
  }
  expect(cause == std::errc::no_such_file_or_directory);
}

/// The lock waits for the process that holds it, so a survivor hangs these three checks.
void aChildCanBeEnded() {
  const Folder folder;
  ChildProcess child(self({"hold", folder.path().string(), "deaf"}));
  expectEqual(outputOf(child, "\n"), "held\n");
  child.terminate();
  const FolderLock lock(folder.path());
  outputOf(child);
  expect(!child.succeeded());
}

void aDeafChildGoesWithItsObject() {
  const Folder folder;
  {
    ChildProcess child(self({"hold", folder.path().string(), "deaf"}));
    expectEqual(outputOf(child, "\n"), "held\n");
  }
  const FolderLock lock(folder.path());
}

void aGrandchildGoesWithAKilledChild() {
  const Folder folder;
  ChildProcess child(self({"start", "hold", folder.path().string(), "listening"}));
  expectEqual(outputOf(child, "\n"), "held\n");
  child.terminate();
  const FolderLock lock(folder.path());
}

[[noreturn]] void sleepAndExit() {
  std::this_thread::sleep_for(std::chrono::minutes(10));
  std::_Exit(EXIT_FAILURE);
}

}  // namespace

int actAsChild(std::span<const std::string> words) {
  const std::string& role = words[0];
  int status = 0;
  if (role == "echo") {
    for (const std::string& word : words.subspan(1)) std::cout << '[' << word << ']';
  } else if (role == "getenv") {
    if (const char* value = std::getenv(words[1].c_str())) std::cout << value;
  } else if (role == "where") {
    std::cout << programPath().string();
  } else if (role == "exit") {
    std::cin >> status;
    std::cout << std::string(200'000, 'x') << '\n' << std::flush;
    std::cerr << (platform::errorsGoToTerminal() ? "a terminal\n" : "not a terminal\n");
  } else if (role == "hold") {
    const FolderLock lock(words[1]);
    std::cout << "held\n" << std::flush;
    if (words[2] == "deaf") sleepAndExit();
    std::cin.get();
  } else {
    ChildProcess child(self({words.begin() + 1, words.end()}));
    std::cout << outputOf(child, "\n") << std::flush;
    sleepAndExit();
  }
  return status;
}

std::vector<Check> processChecks() {
  return {{"words arrive as they are", wordsArriveAsTheyAre},
          {"a quoted word is only text", aQuotedWordIsOnlyText},
          {"defaults yield to the environment", defaultsYieldToTheEnvironment},
          {"input, output and status pass", inputOutputAndStatusPass},
          {"a program knows its own file", aProgramKnowsItsOwnFile},
          {"an absent program is an error", anAbsentProgramIsAnError},
          {"a child can be ended", aChildCanBeEnded},
          {"a deaf child goes with its object", aDeafChildGoesWithItsObject},
          {"a grandchild goes with a killed child", aGrandchildGoesWithAKilledChild}};
}

}  // namespace fibra::portability
