# What only checks need: Clang for the linters, the sanitizers and the fuzzers, and CI's compiler cache.
# The libraries are those of environment.yml.
name: gamma-atlas-clang
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clangxx=22.*
  - clang-tools=22.*
  - ccache=4.*
  - compiler-rt=22.*
  - llvm-tools=22.* # llvm-symbolizer
