# Everything that building, running and testing Fibra needs. ./run creates it.
name: fibra
channels:
  - conda-forge
dependencies:
  # Build
  - gxx_linux-64=14
  - gcc_linux-64=14
  - cmake>=3.28
  - ninja
  - ccache
  - pkg-config
  # Window
  - qt6-main=6.12
  - vtk=9.7
  - libgl-devel
  - libopengl-devel
  - libegl-devel
  - expat
  - liblzma-devel
  # Engine
  - libhwy>=1.4
  - tbb-devel
  - eigen
  - openmpi=5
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
  - libzip
  - fast_float
  - nlohmann_json
  - cli11
  # Python module
  - python>=3.12
  - nanobind=2
  - patchelf
  - pip
  - wheel
  # Tests
  - libboost-devel
  - h5py
  - scipy
  - sparse
  - pandas
  - xarray
  - openpyxl
  - pyarrow-core
