# The linters, apart from the compiler's environment. ./run lint creates it.
name: fibra-lint
channels:
  - conda-forge
dependencies:
  - clang=22
  - clang-tools=22
  - clangdev=22
  - clang-format=22
  - python>=3.12
  - ruff
  - mypy
