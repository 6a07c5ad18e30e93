#include <cstdlib>
#include <iostream>

#include "fibra/cli/program.hpp"

int main(int argc, char** argv) {
  const int status = fibra::cli::runProgram(argc, argv);
  if (status == 0) return 0;
  // Arrow's allocator crashes in its exit handler if it was loaded with too little memory.
  std::cout.flush();
  std::_Exit(status);
}
