#include "fibra/gpu_check/check.hpp"

int main(int argc, char** argv) {
  return fibra::gpu::runCheck(argc, argv, fibra::gpu::Times::Shown);
}
