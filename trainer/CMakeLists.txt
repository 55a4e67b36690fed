include(../cmake/torch.cmake)
pkg_check_modules(Pcre2 REQUIRED IMPORTED_TARGET libpcre2-8)
find_package(Crc32c REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

vitreo_layer(trainer .)
target_link_libraries(vitreo_trainer PUBLIC vitreo_eval PRIVATE torch utf8proc::utf8proc PkgConfig::Pcre2
                                                      Crc32c::crc32c ${OpenMP_CXX_LIBRARIES})
target_compile_options(vitreo_trainer PRIVATE -O1) # The arithmetic is LibTorch's, but for the kernels.
file(GLOB kernels CONFIGURE_DEPENDS kernels/*.cpp)
set_source_files_properties(${kernels} PROPERTIES COMPILE_OPTIONS "-O3;${OpenMP_CXX_FLAGS}" SKIP_PRECOMPILE_HEADERS ON)
target_precompile_headers(vitreo_trainer PRIVATE ${VITREO_COMMON_HEADERS} <torch/torch.h>)
