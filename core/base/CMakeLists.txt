if(WIN32)
  set(others "platform/(posix|macos|linux|control_groups)")
elseif(APPLE)
  set(others "platform/(windows|linux|control_groups)")
else()
  set(others "platform/(windows|macos)")
endif()

fibra_layer(base EXCEPT "${others}"
  PRIVATE TBB::tbb ${CMAKE_DL_LIBS})
set_source_files_properties(system.cpp PROPERTIES COMPILE_DEFINITIONS FIBRA_VERSION="${PROJECT_VERSION}")
