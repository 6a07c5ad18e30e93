// In place of the window: writes into the project that it is asked to open.

#include <cstdio>

extern "C" int fibraTwice(int number);

int main(int argc, char** argv) {
  std::FILE* project = argc == 2 ? std::fopen(argv[1], "r+") : nullptr;
  if (project == nullptr) return 1;
  std::fprintf(project, "opened %d", fibraTwice(21));
  return std::fclose(project);
}
