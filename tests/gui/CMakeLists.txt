# gui_test_helper(NAME LIBRARY...): NAME.hpp and NAME.cpp, compiled once for several tests.
function(gui_test_helper name)
  add_library(${name} STATIC ${name}.hpp ${name}.cpp)
  target_link_libraries(${name} PUBLIC fibra::test_support Qt6::Test ${ARGN})
  fibra_warnings(${name})
  fibra_optimize_lightly(${name})
endfunction()

find_package(Qt6 REQUIRED COMPONENTS OpenGLWidgets)
gui_test_helper(figure_reader fibra::views)
gui_test_helper(window_driver fibra::gui fibra::cpu Qt6::OpenGLWidgets)
gui_test_helper(window_case fibra::gui)
fibra_use_qt(window_case)

fibra_test(models_test SOURCES models_test.cpp LIBRARIES fibra::gui)
fibra_test(table_view_test SOURCES table_view_test.cpp LIBRARIES fibra::gui)
set_tests_properties(table_view_test PROPERTIES ENVIRONMENT QT_QPA_PLATFORM=offscreen)
foreach(name views_test model_views_test profile_views_test)
  fibra_test(${name} SOURCES ${name}.cpp LIBRARIES figure_reader)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT QT_QPA_PLATFORM=offscreen)
endforeach()

# Two windows on one display would take the pointer and the focus from each other.
set(window_tests window_test import_window_test data_window_test model_window_test
             findings_window_test multiply_window_test expression_window_test profile_window_test cluster_window_test
             recovery_window_test files_window_test settings_window_test help_window_test rough_use_test)
foreach(name IN LISTS window_tests)
  fibra_test(${name} SOURCES ${name}.cpp LIBRARIES window_case window_driver figure_reader)
  set_tests_properties(${name} PROPERTIES RESOURCE_LOCK display)
endforeach()

target_sources(rough_use_test PRIVATE random_user.hpp random_user.cpp)
target_link_libraries(window_test PRIVATE fibra::canvas)
target_compile_definitions(help_window_test PRIVATE FIBRA_DOCS="${PROJECT_SOURCE_DIR}/docs")

# It starts the real program, on X servers of its own.
if(LINUX)
  fibra_test(program_test SOURCES program_test.cpp LIBRARIES fibra::gui)
  target_compile_definitions(program_test
    PRIVATE FIBRA_PROGRAM="$<TARGET_FILE:fibra>" FIBRA_VERSION="${PROJECT_VERSION}")
  add_dependencies(program_test fibra)
  fibra_precompile(program_test widgets)
endif()

target_compile_definitions(cluster_window_test
  PRIVATE FIBRA_MPI_PROGRAM="$<$<TARGET_EXISTS:fibra-mpi>:$<TARGET_FILE_DIR:fibra>/fibra-mpi>")
if(TARGET fibra-mpi)
  add_dependencies(cluster_window_test fibra-mpi)
endif()

add_test(NAME window_test_at_scale_1.5
         COMMAND window_test pointingAtACellReadsItsLabels everyViewOfTheSampleIsDrawn)
add_test(NAME profile_window_test_at_scale_1.5
         COMMAND profile_window_test everyPlotOfADecompositionsProfileIsDrawn)
get_test_property(window_test SKIP_REGULAR_EXPRESSION skipped)
set_tests_properties(window_test_at_scale_1.5 profile_window_test_at_scale_1.5 PROPERTIES
  ENVIRONMENT QT_SCALE_FACTOR=1.5 TIMEOUT 600 SKIP_REGULAR_EXPRESSION "${skipped}"
  RESOURCE_LOCK display)

find_package(Qt6 REQUIRED COMPONENTS Svg)
fibra_test(export_test SOURCES export_test.cpp LIBRARIES fibra::figure_files fibra::cpu Qt6::Svg)
set_tests_properties(export_test PROPERTIES ENVIRONMENT QT_QPA_PLATFORM=offscreen)

# What links the window is optimised as it is.
foreach(name window_driver window_case models_test table_view_test ${window_tests})
  fibra_precompile(${name} widgets)
endforeach()
