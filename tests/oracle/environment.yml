# The tests' independent reference, and the Python linters. The program itself never needs Python.
name: gamma-atlas-oracle
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch=2.13.*=cpu_mkl*
  - transformers=5.17.*
  - sentencepiece
  - protobuf
  - ruff
  - mypy
