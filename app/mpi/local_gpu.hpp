#pragma once

namespace fibra::mpi {

/// Leaves CUDA one of the host's GPUs to see, by this process's number on the host. Call it before
/// MPI or CUDA starts, and before there are threads.
void takeGpuOfLocalRank();

}  // namespace fibra::mpi
