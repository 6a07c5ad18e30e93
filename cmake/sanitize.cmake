# Toolchain file of ./run sanitize and ./run fuzz: the libraries of conda.cmake, with the Clang in
# FIBRA_CLANG. FIBRA_SANITIZER is address, which brings the checks for undefined behaviour, or thread.
include("${CMAKE_CURRENT_LIST_DIR}/conda.cmake")
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES FIBRA_CLANG FIBRA_SANITIZER)

set(CMAKE_C_COMPILER "${FIBRA_CLANG}/bin/clang")
set(CMAKE_CXX_COMPILER "${FIBRA_CLANG}/bin/clang++")

file(GLOB gcc "${FIBRA_ENVIRONMENT}/lib/gcc/${triple}/*")
set(flags "--no-default-config --gcc-install-dir=${gcc} --sysroot=${FIBRA_ENVIRONMENT}/${triple}/sysroot")
string(APPEND flags " -O1 -U_FORTIFY_SOURCE -gline-tables-only -fno-omit-frame-pointer -fsanitize=${FIBRA_SANITIZER}")
if(FIBRA_SANITIZER STREQUAL address)
  string(APPEND flags " -fsanitize=undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS")
endif()
set(CMAKE_C_FLAGS_INIT "${flags}")
set(CMAKE_CXX_FLAGS_INIT "${flags}")

string(APPEND CMAKE_EXE_LINKER_FLAGS_INIT " -fuse-ld=lld")
set(CMAKE_MODULE_LINKER_FLAGS_INIT "${CMAKE_EXE_LINKER_FLAGS_INIT}")
set(CMAKE_BUILD_RPATH "${FIBRA_ENVIRONMENT}/lib")
set(CMAKE_BUILD_TYPE Sanitize CACHE STRING "Build type")
set(FIBRA_TEST_SECONDS 3600 CACHE STRING "Sanitized code is many times slower")
set(FIBRA_CUDA OFF CACHE BOOL "The kernels are checked in the emulator")
