# The target `torch`. LibTorch's own CMake package is only located, not loaded: a CUDA build of it would demand nvcc and
# a GCC old enough for that, though Vitreo compiles no CUDA code.
set(places ${CMAKE_PREFIX_PATH} ENV CMAKE_PREFIX_PATH ${CMAKE_SYSTEM_PREFIX_PATH})
if(Torch_ROOT)
  set(places "${Torch_ROOT}")
endif()
find_path(Torch_DIR TorchConfig.cmake PATHS ${places} PATH_SUFFIXES Torch share/cmake/Torch NO_DEFAULT_PATH REQUIRED)
cmake_path(SET prefix NORMALIZE "${Torch_DIR}/../../..")
message(STATUS "Found LibTorch: ${prefix}")

add_library(torch INTERFACE IMPORTED GLOBAL)
target_include_directories(torch INTERFACE "${prefix}include" "${prefix}include/torch/csrc/api/include")
# libtorch.so holds no code, but brings in the CUDA kernels where there are any.
# That of PyTorch's wheels exports its own copies of std::filesystem, which crash, so libstdc++ must be searched first.
target_link_libraries(torch INTERFACE -Wl,--push-state,--no-as-needed -lstdc++ "${prefix}lib/libtorch.so" -Wl,--pop-state
                                      "${prefix}lib/libtorch_cpu.so" "${prefix}lib/libc10.so")
