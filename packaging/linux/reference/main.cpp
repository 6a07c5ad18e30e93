#include <iostream>

#include "fibra/io/write.hpp"
#include "reference.hpp"

int main(int argc, char** argv) try {
  using namespace fibra::cli;
  if (argc != 6) throw fibra::Error("Usage: fibra_reference_writer MANUAL BASH ZSH FISH MARKDOWN");
  const std::vector<CommandHelp> commands = describeCommands();
  for (const auto write : {manualPage, bashCompletion, zshCompletion, fishCompletion, commandsPage})
    fibra::writeTextFile(*++argv, write(commands));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
