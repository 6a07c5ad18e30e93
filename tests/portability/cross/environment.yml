# The cross compilers. tests/portability/run creates it.
name: fibra-cross
channels:
  - conda-forge
dependencies:
  - gxx_impl_win-64=14
  - gxx_impl_linux-aarch64=14
  - cmake>=3.28
  - ninja
  - eigen
