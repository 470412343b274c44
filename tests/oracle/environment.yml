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
  - pytest
  - pandas
  - ollama=0.24.*=cpu*
  # A browser for the report's test, and the libraries that it expects of a desktop.
  - selenium=4.*
  - geckodriver
  - firefox
  - alsa-lib
  - gtk3
  - nss
  - pip
  # The formats' own libraries. conda-forge's builds of these are too old for transformers 5.
  - pip:
      - bitsandbytes==0.51.*
      - compressed-tensors==0.21.*
      - gguf==0.19.*
      - peft==0.22.*
      - pyarrow==27.*
      - tensorboard==2.*
