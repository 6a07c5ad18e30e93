include("${CMAKE_CURRENT_LIST_DIR}/precompiled.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/systems.cmake")

# fibra_warnings(TARGET): the warnings that all of Fibra's own code is compiled with.
function(fibra_warnings target)
  if(MSVC)
    set(flags /W4)
  else()
    set(flags -Wall -Wextra -Wpedantic -Wshadow -Wnon-virtual-dtor -Woverloaded-virtual)
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${flags}>")
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${FIBRA_WERROR})
endfunction()

# fibra_find_code(VARIABLE EXCEPT [file-or-folder...]): the files, and the code beneath the folders,
# or with neither beneath this one. Paths that match the pattern EXCEPT, if any, are left out.
function(fibra_find_code variable except)
  set(places ${ARGN})
  if(NOT places)
    set(places .)
  endif()
  foreach(place IN LISTS places)
    set(found ${place})
    if(IS_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/${place}")
      file(GLOB_RECURSE found RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS
           ${place}/*.[ch]pp ${place}/*.cuh)
    endif()
    list(APPEND code ${found})
  endforeach()
  if(except)
    list(FILTER code EXCLUDE REGEX "${except}")
  endif()
  set(${variable} ${code} PARENT_SCOPE)
endfunction()

# fibra_layer(NAME [PREFIX folder] [SOURCES file-or-folder...] [EXCEPT regex]
#             [PUBLIC library...] [PRIVATE library...])
#
# Makes the static library fibra::NAME, by default from all the code beneath this folder. Its
# headers are included as "fibra/PREFIX/<path>" (PREFIX defaults to NAME), through forwarding headers
# that only targets linked to the layer can find. So an include that goes against the layering does
# not compile.
function(fibra_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "PREFIX;EXCEPT" "SOURCES;PUBLIC;PRIVATE")
  if(NOT layer_PREFIX)
    set(layer_PREFIX ${name})
  endif()
  fibra_find_code(layer_SOURCES "${layer_EXCEPT}" ${layer_SOURCES})
  set(include_root "${PROJECT_BINARY_DIR}/include/${name}")
  foreach(file IN LISTS layer_SOURCES)
    if(file MATCHES "\\.(hpp|cuh)$")
      file(CONFIGURE OUTPUT "${include_root}/fibra/${layer_PREFIX}/${file}"
           CONTENT "#include \"${CMAKE_CURRENT_SOURCE_DIR}/${file}\"\n" @ONLY)
      list(APPEND headers ${file})
    endif()
  endforeach()
  # These have headers only, so a program that links the installed layer need not find them.
  list(TRANSFORM layer_PRIVATE REPLACE "^(CLI11|Eigen3|FastFloat|HighFive|nlohmann_json)::.+"
       "$<BUILD_INTERFACE:\\0>")

  add_library(fibra_${name} STATIC ${layer_SOURCES})
  add_library(fibra::${name} ALIAS fibra_${name})
  target_include_directories(fibra_${name} PUBLIC "$<BUILD_INTERFACE:${include_root}>")
  target_link_libraries(fibra_${name} PUBLIC ${layer_PUBLIC} PRIVATE ${layer_PRIVATE})
  set_target_properties(fibra_${name} PROPERTIES
    EXPORT_NAME ${name} FIBRA_HEADERS "${headers}" FIBRA_HEADER_FOLDER fibra/${layer_PREFIX})
  fibra_warnings(fibra_${name})
  fibra_precompile(fibra_${name} optimized)
  fibra_compile_in_batches(fibra_${name})
endfunction()

# fibra_program(NAME SOURCES file... LIBRARIES library...): a program in bin/.
function(fibra_program name)
  cmake_parse_arguments(PARSE_ARGV 1 program "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${program_SOURCES})
  target_link_libraries(${name} PRIVATE ${program_LIBRARIES})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  fibra_fit_to_system(${name})
  fibra_warnings(${name})
endfunction()

# fibra_use_qt(TARGET): runs moc for the target, also when only the linters need its output.
function(fibra_use_qt target)
  set_target_properties(${target} PROPERTIES AUTOMOC ON AUTOGEN_ORIGIN_DEPENDS OFF)
  add_dependencies(fibra_generated ${target}_autogen)
endfunction()

# fibra_optimize_lightly(TARGET): for code that is never hot. It then compiles in half the time.
function(fibra_optimize_lightly target)
  target_compile_options(${target} PRIVATE
    "$<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU,Clang>>:-Og>" "$<$<CONFIG:Sanitize>:-O0>")
  # A program's code is compiled as such, and that of the header as a library's.
  get_target_property(type ${target} TYPE)
  if(NOT type STREQUAL EXECUTABLE)
    fibra_precompile(${target} light)
  endif()
endfunction()
