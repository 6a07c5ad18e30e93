# Toolchain file for the environment of environment.yml, or on Windows and macOS for that under
# packaging/. FIBRA_ENVIRONMENT is its folder. Only on Windows must it be activated, which finds
# Visual Studio's compiler and lets the programs find their libraries.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES FIBRA_ENVIRONMENT)
set(Python3_ROOT_DIR "${FIBRA_ENVIRONMENT}")
set(Python_ROOT_DIR "${FIBRA_ENVIRONMENT}")

if(CMAKE_HOST_WIN32)
  set(CMAKE_C_COMPILER cl)
  set(CMAKE_CXX_COMPILER cl)
  set(CMAKE_CUDA_COMPILER "${FIBRA_ENVIRONMENT}/Library/bin/nvcc.exe")
  set(CMAKE_PREFIX_PATH "${FIBRA_ENVIRONMENT}/Library")
  return()
endif()

if(CMAKE_HOST_APPLE)
  set(CMAKE_C_COMPILER "${FIBRA_ENVIRONMENT}/bin/clang")
  set(CMAKE_CXX_COMPILER "${FIBRA_ENVIRONMENT}/bin/clang++")
  set(CMAKE_CXX_COMPILER_LAUNCHER "${FIBRA_ENVIRONMENT}/bin/ccache")
  set(CMAKE_OSX_SYSROOT macosx CACHE STRING "The SDK")
  set(CMAKE_OSX_DEPLOYMENT_TARGET 14.0 CACHE STRING "The oldest macOS to run on")
  set(CMAKE_PREFIX_PATH "${FIBRA_ENVIRONMENT}")
  set(CMAKE_IGNORE_PREFIX_PATH /opt/homebrew /opt/local /usr/local)
  set(CMAKE_FIND_FRAMEWORK LAST)
  # The programs take the environment's libc++ with them, so the age of the system's is no limit.
  set(CMAKE_CXX_FLAGS_INIT -D_LIBCPP_DISABLE_AVAILABILITY)
  set(CMAKE_EXE_LINKER_FLAGS_INIT "-L${FIBRA_ENVIRONMENT}/lib -Wl,-dead_strip_dylibs")
  set(CMAKE_MODULE_LINKER_FLAGS_INIT "${CMAKE_EXE_LINKER_FLAGS_INIT}")
  set(CMAKE_BUILD_RPATH "${FIBRA_ENVIRONMENT}/lib")
  return()
endif()

set(triple x86_64-conda-linux-gnu)

set(CMAKE_C_COMPILER "${FIBRA_ENVIRONMENT}/bin/${triple}-gcc")
set(CMAKE_CXX_COMPILER "${FIBRA_ENVIRONMENT}/bin/${triple}-g++")
set(CMAKE_CUDA_COMPILER "${FIBRA_ENVIRONMENT}/bin/nvcc")
set(CMAKE_CUDA_HOST_COMPILER "${CMAKE_CXX_COMPILER}")
# Without this, ccache keeps nothing that was compiled with a precompiled header.
set(CMAKE_CXX_COMPILER_LAUNCHER "${FIBRA_ENVIRONMENT}/bin/ccache" sloppiness=pch_defines,time_macros)
set(CMAKE_CUDA_COMPILER_LAUNCHER "${FIBRA_ENVIRONMENT}/bin/ccache")

set(CMAKE_PREFIX_PATH "${FIBRA_ENVIRONMENT}" "${FIBRA_ENVIRONMENT}/targets/x86_64-linux")
set(CMAKE_IGNORE_PREFIX_PATH /usr /usr/local)
set(CMAKE_EXE_LINKER_FLAGS_INIT "-L${FIBRA_ENVIRONMENT}/lib -Wl,--as-needed -Wl,-rpath-link,${FIBRA_ENVIRONMENT}/lib")
