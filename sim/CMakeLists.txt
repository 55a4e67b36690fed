find_package(glm REQUIRED GLOBAL)
find_package(tinyobjloader REQUIRED)
find_package(assimp REQUIRED)
find_package(Vulkan REQUIRED COMPONENTS glslc)

set(shader_root "${PROJECT_SOURCE_DIR}/shaders")
set(spirv_root "${CMAKE_CURRENT_BINARY_DIR}/spirv")
file(GLOB_RECURSE shaders CONFIGURE_DEPENDS RELATIVE "${shader_root}" "${shader_root}/*.comp")
foreach(shader IN LISTS shaders)
  set(spirv "${spirv_root}/${shader}.spv")
  cmake_path(GET spirv PARENT_PATH directory)
  file(MAKE_DIRECTORY "${directory}")
  add_custom_command(
    OUTPUT "${spirv}"
    COMMAND Vulkan::glslc -O -Werror --target-env=vulkan1.3 -I "${shader_root}" -MD -MF "${spirv}.d" "${shader_root}/${shader}" -o "${spirv}"
    DEPENDS "${shader_root}/${shader}"
    DEPFILE "${spirv}.d"
    VERBATIM)
endforeach()
list(TRANSFORM shaders APPEND ".spv")

# Vulkan is private to this target.
vitreo_layer(gpu gpu)
vitreo_embed(vitreo_gpu embedded_shaders "${spirv_root}" ${shaders})
target_link_libraries(vitreo_gpu PUBLIC vitreo_core PRIVATE Vulkan::Vulkan ${CMAKE_DL_LIBS})
# It records only a few commands for each submission.
target_compile_options(vitreo_gpu PRIVATE -O1)
target_compile_definitions(vitreo_gpu PRIVATE VULKAN_HPP_ENABLE_DYNAMIC_LOADER_TOOL=0)
set_source_files_properties(gpu/allocator.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

vitreo_layer(sim anatomy surgery render)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(vitreo_sim PRIVATE ${sources})
vitreo_group_sources(vitreo_sim ${sources})
target_link_libraries(
  vitreo_sim
  PUBLIC vitreo_data vitreo_gpu glm::glm-header-only
  PRIVATE tinyobjloader::tinyobjloader assimp::assimp opencv_core opencv_imgproc)
target_precompile_headers(vitreo_sim PRIVATE ${VITREO_COMMON_HEADERS} <glm/glm.hpp>)
