# What scripts/fuzz needs besides the libraries of environment.yml.
name: gamma-atlas-fuzz
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clangxx=22.*
  - compiler-rt=22.*
  - llvm-tools=22.* # llvm-symbolizer
