find_package(nlohmann_json REQUIRED GLOBAL)
find_package(fmt REQUIRED GLOBAL)
find_package(spdlog REQUIRED)
find_package(indicators REQUIRED)
find_package(yaml-cpp REQUIRED GLOBAL)
find_package(simdutf REQUIRED)
find_package(OpenSSL REQUIRED GLOBAL)
pkg_check_modules(OpenMpi REQUIRED ompi-c)
find_package(Threads REQUIRED GLOBAL)

vitreo_layer(core .)
target_link_libraries(
  vitreo_core
  PUBLIC nlohmann_json::nlohmann_json fmt::fmt Threads::Threads
  PRIVATE spdlog::spdlog indicators::indicators yaml-cpp::yaml-cpp simdutf::simdutf OpenSSL::Crypto
          ${CMAKE_DL_LIBS})
list(GET OpenMpi_LINK_LIBRARIES 0 mpi)
set_source_files_properties(ranks.cpp PROPERTIES INCLUDE_DIRECTORIES "${OpenMpi_INCLUDE_DIRS}" COMPILE_DEFINITIONS
                                                 "VITREO_MPI_LIBRARY=\"${mpi}\"")
set_source_files_properties(assets.cpp PROPERTIES COMPILE_DEFINITIONS "VITREO_VERSION=\"${PROJECT_VERSION}\"")

# Layers without a heavier header of their own reuse this one.
set(VITREO_COMMON_HEADERS <algorithm> <filesystem> <future> <map> <set> <fmt/ranges.h> <fmt/std.h> <nlohmann/json.hpp>
    CACHE INTERNAL "")
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(vitreo_common OBJECT "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp")
vitreo_configure(vitreo_common)
target_link_libraries(vitreo_common PRIVATE nlohmann_json::nlohmann_json fmt::fmt)
target_precompile_headers(vitreo_common PRIVATE ${VITREO_COMMON_HEADERS})
target_precompile_headers(vitreo_core REUSE_FROM vitreo_common)

file(GLOB_RECURSE assets CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/assets" "${PROJECT_SOURCE_DIR}/assets/*")
vitreo_embed(vitreo_core embedded_assets "${PROJECT_SOURCE_DIR}/assets" ${assets})
