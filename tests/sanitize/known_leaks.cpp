// Linked into each program, as some tests start theirs with an empty environment.

// NOLINTNEXTLINE(bugprone-reserved-identifier): the name is the sanitizer's.
extern "C" const char* __lsan_default_suppressions() {
  return
      // The OpenGL driver and MPI's components, which are unloaded before the check.
      "leak:<unknown module>\n"
      // Open MPI does not free all that it starts with.
      "leak:libmpi.so\nleak:libpmix.so\nleak:libopen-pal.so\nleak:libevent\nleak:libhwloc\n"
      // HDF5 keeps its cache of a file that it could not close, as on a full disk.
      "leak:libhdf5.so\n";
}

// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" const char* __lsan_default_options() { return "print_suppressions=0"; }
