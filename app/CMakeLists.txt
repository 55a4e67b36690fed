find_package(CLI11 REQUIRED)

vitreo_layer(workflows commands runs sources visualization)
target_link_libraries(
  vitreo_workflows
  PUBLIC vitreo_sim vitreo_trainer
  PRIVATE opencv_core opencv_imgproc)
target_precompile_headers(vitreo_workflows REUSE_FROM vitreo_common)

file(GLOB commands CONFIGURE_DEPENDS cli/*.cpp)
add_executable(vitreo ${commands})
vitreo_configure(vitreo)
vitreo_group_sources(vitreo ${commands})
target_link_libraries(vitreo PRIVATE vitreo_workflows CLI11::CLI11)
target_compile_options(vitreo PRIVATE -O0) # It only parses arguments, and CLI11 is slow to optimise.
target_precompile_headers(vitreo PRIVATE ${VITREO_COMMON_HEADERS} <CLI/CLI.hpp>)
if(SKBUILD)
  install(TARGETS vitreo DESTINATION "${SKBUILD_SCRIPTS_DIR}")
else()
  install(TARGETS vitreo)
endif()
