# The parts of Fibra that a cross compiler can build with next to no libraries.
cmake_minimum_required(VERSION 3.28)
project(Fibra VERSION 1.2.3 DESCRIPTION "Sparse tensor analysis" LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# GCC for aarch64 warns falsely within std::vector, and the kernels are held to no warnings natively.
string(COMPARE EQUAL "${CMAKE_SYSTEM_NAME}" Windows FIBRA_WERROR)
cmake_path(SET root NORMALIZE "${PROJECT_SOURCE_DIR}/../../..")
include("${root}/cmake/layers.cmake")
enable_testing()

add_library(TBB::tbb INTERFACE IMPORTED)
add_subdirectory("${root}/core/base" base)
set_source_files_properties("${root}/core/base/parallel.cpp" "${root}/core/base/pipeline.cpp"
  TARGET_DIRECTORY fibra_base PROPERTIES HEADER_FILE_ONLY ON)
target_sources(fibra_base PRIVATE $<TARGET_OBJECTS:fibra_thread_loops>)

if(WIN32)
  add_subdirectory(installer)
else()
  find_package(hwy REQUIRED)
  find_package(Eigen3 REQUIRED)
  foreach(layer tensor records models compute reference cpu multiply)
    add_subdirectory("${root}/core/${layer}" ${layer})
  endforeach()
  set_source_files_properties("${root}/core/cpu/caches.cpp" TARGET_DIRECTORY fibra_cpu
    PROPERTIES HEADER_FILE_ONLY ON)
  target_sources(fibra_cpu PRIVATE $<TARGET_OBJECTS:fibra_usual_caches>)
  add_subdirectory("${root}/core/conformance" conformance)

  # Of the expressions, only the SIMD blocks and their plain twins are compiled.
  add_subdirectory("${root}/core/expression" expression)
  set_property(TARGET fibra_expression PROPERTY SOURCES language/arithmetic.cpp running/block_kernels.cpp)
  add_test(NAME kernels_test COMMAND kernels_test NEON)
endif()
add_subdirectory(.. portability)
