# What builds the Python module and packs it. The libraries are those of ../environment.yml.
name: gamma-atlas-python
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - nanobind=2.*
  - patchelf>=0.18
