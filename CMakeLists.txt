cmake_minimum_required(VERSION 3.25)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "What the tests and benchmarks are built with")
project(vitreo VERSION 0.4.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
# Otherwise CMake pads the search path with empty entries, and those mean the folder that the program is run in.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
add_link_options(LINKER:--as-needed)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# An installed PyTorch's LibTorch comes first, since one process cannot hold two.
if(SKBUILD AND NOT Torch_DIR)
  execute_process(COMMAND "${Python_EXECUTABLE}" -c "import torch; print(torch.utils.cmake_prefix_path, end='')"
                  OUTPUT_VARIABLE Torch_ROOT ERROR_QUIET)
endif()
list(APPEND CMAKE_PREFIX_PATH "$ENV{CONDA_PREFIX}")

include(CTest)
include(cmake/layers.cmake)
find_package(PkgConfig REQUIRED)

foreach(layer core data sim eval trainer app)
  add_subdirectory(${layer})
endforeach()
option(VITREO_PYTHON "Also offer the target `python`, which leaves the package in the build folder" OFF)
if(SKBUILD)
  add_subdirectory(python)
elseif(VITREO_PYTHON)
  add_subdirectory(python EXCLUDE_FROM_ALL)
endif()
if(BUILD_TESTING)
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()
