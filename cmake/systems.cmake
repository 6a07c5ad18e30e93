# What the compilers and programs of Windows and macOS need beyond those of Linux.
if(WIN32)
  # Open MPI does not run there.
  set(FIBRA_MPI OFF)
  # zlib's offsets are longs, of 32 bits there, unless it is asked for 64.
  add_compile_definitions(NOMINMAX _CRT_SECURE_NO_WARNINGS Z_LARGE64 Z_WANT64)
endif()
if(APPLE)
  set(FIBRA_CUDA OFF)
endif()
if(MSVC)
  # The three warnings are of narrowing, which GCC is not asked about either.
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:CXX>:/utf-8;/permissive-;/Zc:__cplusplus;/Zc:preprocessor;/bigobj;/wd4244;/wd4267;/wd4305>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=/utf-8,/Zc:__cplusplus,/Zc:preprocessor>")
endif()

# fibra_fit_to_system(PROGRAM): on Windows, gives it the manifest that makes all its narrow strings
# UTF-8: arguments, the environment, and the paths that zlib, HDF5, libzip and the C library take.
function(fibra_fit_to_system program)
  if(NOT WIN32)
    return()
  endif()
  cmake_path(SET manifest NORMALIZE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../core/base/platform/windows.manifest")
  set(resource "${PROJECT_BINARY_DIR}/manifest.rc")
  file(CONFIGURE OUTPUT "${resource}" CONTENT "#pragma code_page(65001)\n1 24 \"${manifest}\"\n")
  target_sources(${program} PRIVATE "${resource}")
  set_source_files_properties("${resource}" PROPERTIES OBJECT_DEPENDS "${manifest}")
  if(MSVC)
    # Each thread gets the stack that it has on Linux, in place of 1 MiB.
    target_link_options(${program} PRIVATE /MANIFEST:NO /STACK:8388608)
  endif()
endfunction()
