find_package(nlohmann_json REQUIRED)

# The package lies in python/ of the build folder, where `./run python` finds it.
set(package "${PROJECT_BINARY_DIR}/python/fibra")

fibra_layer(python EXCEPT "main.cpp" PUBLIC fibra::devices nlohmann_json::nlohmann_json)
nanobind_add_module(fibra-python STABLE_ABI NB_STATIC NB_SUPPRESS_WARNINGS NOMINSIZE main.cpp)
target_link_libraries(fibra_python PUBLIC nanobind-static-abi3)
target_link_libraries(fibra-python PRIVATE fibra::python fibra::devices fibra::gpu)
set_target_properties(fibra-python PROPERTIES OUTPUT_NAME _engine LIBRARY_OUTPUT_DIRECTORY "${package}")
fibra_warnings(fibra-python)
fibra_without_precompiled_headers(fibra_python)
set_target_properties(fibra_python PROPERTIES CXX_VISIBILITY_PRESET hidden)
if(LINUX)
  target_link_options(fibra-python PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
endif()

file(GLOB sources CONFIGURE_DEPENDS fibra/*.py fibra/*.pyi fibra/py.typed)
add_custom_command(OUTPUT "${package}/operations.pyi" "${package}/prepare.pyi"
  COMMAND "${CMAKE_COMMAND}" -E copy ${sources} "${package}"
  COMMAND Python::Interpreter -B -m fibra._stubs
  WORKING_DIRECTORY "${PROJECT_BINARY_DIR}/python"
  DEPENDS fibra-python ${sources} COMMENT "Writing the Python package" VERBATIM)
add_custom_target(fibra-python-package ALL DEPENDS "${package}/operations.pyi")
