#pragma once

namespace fibra::mpi {

/// Becomes `command`, an mpirun whose processes are all to run on this computer, whatever a batch
/// system has allotted. If `isolated`, it has no network but a loopback interface of its own: no
/// setting of Open MPI 5 keeps its port from the others. Returns, having said why, only if it
/// fails.
void execLocally(char** command, bool isolated);

}  // namespace fibra::mpi
