# Everything that cortimap needs, for a machine without root:
#   conda env create -f environment.yml && conda activate cortimap
name: cortimap
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake>=3.25
  - ninja
  - pkg-config
  - libboost-devel
  - hdf5
  - eigen
  - libhwy
  - tomlplusplus
  - fmt
  - nlohmann_json
  - cairo
  - pango
  - glib
  - expat
  - libpng
  - giflib
  - libsndfile
  - zlib
  - font-ttf-dejavu-sans-mono
  - catch2
  - python
