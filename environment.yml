# Everything Vitreo needs to build, test and run. `./run` installs it, and links .env to it.
name: vitreo
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Toolchain
  - gxx=16
  - cmake>=4.4
  - ninja
  - lld
  - ccache
  - pkg-config
  # Training. tools/environment.sh swaps in a CUDA build.
  - libtorch=2.14.*=cpu_mkl*
  # Rendering
  - libvulkan-loader
  - libvulkan-headers
  - vulkan-memory-allocator
  - vulkan-validation-layers
  - mesa-lavapipe
  - shaderc
  - glm
  - libtinyobjloader
  - assimp
  # Images, video and archives
  - libopencv=5
  - ffmpeg
  - libarchive
  - freexl
  - minizip<4.2 # for FreeXL; later packages overwrite GoogleTest with a copy of their own
  - pugixml
  - openssl
  # Speech, text and pretrained models
  - whisper.cpp
  - libutf8proc
  - pcre2
  - libcurl
  # Several machines
  - openmpi
  # The Python package
  - python>=3.11
  - pip
  - numpy
  - nanobind
  - scikit-build-core
  # Plumbing
  - libcrc32c
  - cli11
  - yaml-cpp
  - nlohmann_json
  - fmt
  - spdlog
  - indicators
  - inja
  - simdutf
  # Tests, benchmarks and linters
  - gtest
  - gmock
  - benchmark
  - clang-tools=22
  - clang-22 # for clang-tidy's headers, and the sanitizers
  - ruff
  - mypy
