#pragma once

#include <cstddef>

namespace fibra::mpi {

/// Leaves CUDA one of the host's GPUs to see, by this process's number on the host. Call it before
/// MPI or CUDA starts, and before there are threads.
void takeGpuOfLocalRank();

/// The most of mpirun's processes that then share one GPU. srun deals out GPUs itself.
std::size_t processesPerGpu();

}  // namespace fibra::mpi
