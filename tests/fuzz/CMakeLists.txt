# Every build compiles the fuzzer's entry, so that it keeps up with the parsers.
find_package(libzip REQUIRED)
find_package(TBB REQUIRED)
add_library(fuzzed_parsers OBJECT parsers.cpp)
target_link_libraries(fuzzed_parsers
  PUBLIC fibra::test_support fibra::operations fibra::cpu fibra::io_arrays fibra::prepare
    libzip::zip TBB::tbb)
fibra_warnings(fuzzed_parsers)
fibra_optimize_lightly(fuzzed_parsers)

if(FIBRA_SANITIZER STREQUAL address)
  foreach(layer io_plain io_hdf5 io_arrays table prepare project expression operations)
    target_compile_options(fibra_${layer} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
  set_source_files_properties(../../core/base/list_text.cpp TARGET_DIRECTORY fibra_base
    PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
  fibra_program(fibra-fuzz LIBRARIES fuzzed_parsers)
  target_link_options(fibra-fuzz PRIVATE -fsanitize=fuzzer)
endif()
