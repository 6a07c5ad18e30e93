add_custom_target(fibra-wheel
  COMMAND "${FIBRA_ENVIRONMENT}/bin/python3" -B "${CMAKE_CURRENT_SOURCE_DIR}/make_wheel.py"
          --environment "${FIBRA_ENVIRONMENT}" --engine $<TARGET_FILE:fibra-python>
          --arrow $<TARGET_FILE:fibra_arrow> --strip "${CMAKE_STRIP}" --version ${PROJECT_VERSION}
          --output "${PROJECT_BINARY_DIR}/wheel"
  COMMENT "Making the wheel" VERBATIM)
add_dependencies(fibra-wheel fibra-python-package)
