fibra_layer(base
  SOURCES buffer.hpp error.hpp format.hpp format.cpp formatted.hpp job.hpp list_text.hpp list_text.cpp parallel.hpp parallel.cpp
          profile.hpp profile.cpp profiler.hpp profiler.cpp random.hpp recycler.hpp
          replace_file.hpp replace_file.cpp simd_targets.hpp system.hpp system.cpp trace.hpp trace.cpp
  PRIVATE TBB::tbb)
set_source_files_properties(system.cpp PROPERTIES COMPILE_DEFINITIONS FIBRA_VERSION="${PROJECT_VERSION}")
