# Toolchain file: GCC for aarch64 from the environment in FIBRA_ENVIRONMENT, the libraries for
# aarch64 from the one beside it, and qemu.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES FIBRA_ENVIRONMENT)
set(triple aarch64-conda-linux-gnu)
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER "${FIBRA_ENVIRONMENT}/bin/${triple}-g++")
set(CMAKE_PREFIX_PATH "${FIBRA_ENVIRONMENT}-arm")
set(CMAKE_IGNORE_PREFIX_PATH /usr /usr/local)
set(Eigen3_ROOT "${FIBRA_ENVIRONMENT}")
set(CMAKE_EXE_LINKER_FLAGS_INIT
    "-pthread -Wl,-rpath,${FIBRA_ENVIRONMENT}-arm/lib -L${FIBRA_ENVIRONMENT}-arm/lib")
# This core has NEON and no SVE.
set(CMAKE_CROSSCOMPILING_EMULATOR
    qemu-aarch64 -cpu neoverse-n1 -L "${FIBRA_ENVIRONMENT}/${triple}/sysroot")
