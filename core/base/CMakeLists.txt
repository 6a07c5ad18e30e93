if(WIN32)
  set(platform windows_calls.hpp windows.cpp windows_files.cpp windows_process.cpp)
elseif(APPLE)
  set(platform posix.cpp posix_process.cpp macos.cpp)
else()
  set(platform posix.cpp posix_process.cpp linux.cpp linux_access.cpp control_groups.hpp control_groups.cpp)
endif()
list(TRANSFORM platform PREPEND platform/)

fibra_layer(base
  SOURCES buffer.hpp error.hpp error_text.hpp format.hpp format.cpp formatted.hpp job.hpp list_text.hpp list_text.cpp
          packed_texts.hpp packed_texts.cpp parallel.hpp parallel.cpp pipeline.hpp pipeline.cpp
          profile.hpp profile.cpp profiler.hpp profiler.cpp random.hpp recycler.hpp zeros.hpp
          replace_file.hpp replace_file.cpp simd_targets.hpp stop_signals.hpp stop_signals.cpp
          system.hpp system.cpp trace.hpp trace.cpp
          child_process.hpp platform/platform.hpp ${platform}
  PRIVATE TBB::tbb ${CMAKE_DL_LIBS})
set_source_files_properties(system.cpp PROPERTIES COMPILE_DEFINITIONS FIBRA_VERSION="${PROJECT_VERSION}")
