#pragma once

#include "fibra/testing/program.hpp"

namespace fibra::testing {

/// Whether this system can keep mpirun's port from the network.
inline bool canIsolate() { return QProcess::execute(FIBRA_MPI_PROGRAM, {"isolated", "true"}) == 0; }

/// Runs a program on several processes that share memory, and use no network.
inline Ending underMpirun(int processes, const QStringList& words) {
  QProcessEnvironment environment;
  environment.insert("HOME", "/");
  environment.insert("CUDA_VISIBLE_DEVICES", "");
  QProcess process;
  process.setProcessEnvironment(environment);
  process.start(
      FIBRA_MPI_PROGRAM,
      QStringList{"isolated", FIBRA_MPIEXEC}
          << QProcess::splitCommand(
                 u"--allow-run-as-root --map-by :OVERSUBSCRIBE --bind-to none --mca pml ob1 "
                 "--mca btl self,sm --mca osc sm --mca coll ^ucc --mca mpi_yield_when_idle 1 -n")
          << QString::number(processes) << words);
  Ending outcome = finish(process, 400'000);
  process.terminate();
  return outcome;
}

}  // namespace fibra::testing
