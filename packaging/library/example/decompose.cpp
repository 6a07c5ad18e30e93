// Fits a CP model of rank 4 to the tensor in a file, on the CPU.
#include <fibra/cpu/cpu_backend.hpp>
#include <fibra/decompose/cp_als.hpp>
#include <fibra/io/read.hpp>
#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 2) throw fibra::Error("Usage: decompose FILE");
  const auto tensor = std::get<fibra::TensorPtr>(fibra::readFile(argv[1]).content);
  const fibra::CpResult result = fibra::fitCp(*fibra::makeCpuBackend(), tensor, {.rank = 4});
  std::cout << "fit " << result.run.fit << " after " << result.run.iterations() << " iterations\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
