# The libraries for linux-aarch64 that the kernels link. tests/portability/run creates it.
name: fibra-cross-arm
channels:
  - conda-forge
dependencies:
  - libhwy=1
