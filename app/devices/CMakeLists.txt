# A program that uses this links fibra::gpu, or the emulator in its place.
fibra_layer(devices PUBLIC fibra::operations PRIVATE fibra::cpu)
target_include_directories(fibra_devices PRIVATE "${PROJECT_BINARY_DIR}/include/gpu")
