#include "fibra/cli/program.hpp"

int main(int argc, char** argv) { return fibra::cli::runProgram(argc, argv); }
