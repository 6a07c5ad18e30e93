# What building, testing and packaging Fibra needs on Windows, beside Visual Studio 2022 with its
# C++ tools. ./run creates it.
name: fibra
channels:
  - conda-forge
dependencies:
  # Build
  - vs2022_win-64
  - vc14_runtime
  - nsis
  - cmake>=3.28
  - ninja
  # Window
  - qt6-main=6.12
  - vtk=9.7
  - expat
  - liblzma-devel
  # Engine
  - libhwy>=1.4
  - tbb-devel
  - eigen
  # CUDA
  - cuda-version=13.0
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-cudart-static
  - cuda-cccl
  - cuda-nvtx-dev
  # Files and command line
  - zlib
  - hdf5=1.14
  - highfive
  - libarrow=25
  - libparquet=25
  - libutf8proc
  - libiconv
  - libzip
  - fast_float
  - nlohmann_json
  - cli11
  # Tests
  - h5py
  - scipy
  - sparse
  - pandas
  - openpyxl
  - pyarrow-core
