# What building, testing and packaging Fibra needs on macOS, beside Xcode's command line tools.
# ./run creates it.
name: fibra
channels:
  - conda-forge
dependencies:
  # Build
  - clangxx=21
  # From 20 it has std::jthread, and std::from_chars for real numbers.
  - libcxx-devel=21
  - cmake>=3.28
  - ninja
  - ccache
  # Window
  - qt6-main=6.12
  - vtk=9.7
  - expat
  - liblzma-devel
  # Engine
  - libhwy>=1.4
  - tbb-devel
  - eigen
  - openmpi=5
  # Files and command line
  - zlib
  - hdf5=1.14
  - highfive
  - libarrow=25
  - libparquet=25
  - libutf8proc
  - libiconv
  - libabseil
  - libzip
  - fast_float
  - nlohmann_json
  - cli11
  # Tests
  - libboost-devel
  - h5py
  - scipy
  - sparse
  - pandas
  - openpyxl
  - pyarrow-core
