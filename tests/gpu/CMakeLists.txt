fibra_test(gpu_conformance_test SOURCES conformance_test.cpp
  LIBRARIES fibra::gpu fibra::conformance)

if(NOT TARGET fibra::gpu_emulated)
  fibra_skipped_test(gpu_emulated_tests "there is no emulator on this system")
  return()
endif()

fibra_test(gpu_blco_test SOURCES blco_test.cpp LIBRARIES fibra::gpu_emulated)
fibra_test(gpu_backend_test SOURCES backend_test.cpp LIBRARIES fibra::gpu_emulated fibra::reference)
fibra_test(gpu_lists_test SOURCES lists_test.cpp LIBRARIES fibra::gpu_emulated fibra::reference)
fibra_test(gpu_failures_test SOURCES failures_test.cpp LIBRARIES fibra::gpu_emulated fibra::reference)
fibra_test(gpu_methods_test SOURCES methods_test.cpp LIBRARIES fibra::gpu_emulated fibra::reference)
fibra_test(gpu_products_test SOURCES products_test.cpp LIBRARIES fibra::gpu_emulated fibra::reference)
fibra_test(gpu_launches_test SOURCES launches_test.cpp LIBRARIES fibra::gpu_emulated)
fibra_test(gpu_precision_test SOURCES precision_test.cpp LIBRARIES fibra::gpu_emulated fibra::reference)
fibra_test(gpu_residency_test SOURCES residency_test.cpp
  LIBRARIES fibra::gpu_emulated fibra::cpu fibra::operations)
fibra_test(gpu_emulated_conformance_test SOURCES conformance_test.cpp
  LIBRARIES fibra::gpu_emulated fibra::conformance)

fibra_test(gpu_programs_test SOURCES programs_test.cpp)
target_compile_definitions(gpu_programs_test PRIVATE FIBRA_BUILD="${PROJECT_BINARY_DIR}")
add_dependencies(gpu_programs_test fibra-cli-emulated)

# The tests above have the small device, at the lazy pace.
fibra_test_again(gpu_emulated_conformance_h100_test gpu_emulated_conformance_test
  ENVIRONMENT FIBRA_EMULATOR_DEVICE=h100 FIBRA_EMULATOR_PACE=eager)
foreach(suite backend launches lists methods precision products residency)
  fibra_test_again(gpu_${suite}_h100_test gpu_${suite}_test ENVIRONMENT FIBRA_EMULATOR_DEVICE=h100)
endforeach()
fibra_test_again(gpu_failures_h100_test gpu_failures_test
  ENVIRONMENT FIBRA_EMULATOR_DEVICE=h100 FIBRA_EMULATOR_PACE=eager)

fibra_test(gpu_models_test SOURCES models_test.cpp LIBRARIES fibra::cpu fibra::decompose fibra::gpu_emulated)
