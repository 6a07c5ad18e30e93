# The compiler of ./run sanitize and ./run fuzz, which create it. libFuzzer needs Clang.
name: fibra-sanitize
channels:
  - conda-forge
dependencies:
  - clangxx=22
  - compiler-rt=22
  - lld=22
  - llvm-tools=22
