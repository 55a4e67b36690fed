# The settings that every target shares.
function(vitreo_configure target)
  target_include_directories(${target} PUBLIC "${PROJECT_SOURCE_DIR}")
  # Without contraction, a seed gives the same operation whatever the optimiser inlines.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers -Wno-free-nonheap-object -ffp-contract=off
                         -fno-math-errno "-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=")
endfunction()

# Compiles the sources of each directory as one translation unit, since instantiating the templates of the JSON,
# formatting and tensor libraries costs several times as much as a file's own code. File-local names must therefore be
# unique within a directory. -DVITREO_UNITY=OFF compiles every file alone.
function(vitreo_group_sources target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${VITREO_UNITY} UNITY_BUILD_MODE GROUP)
  target_compile_options(${target} PRIVATE -Wno-subobject-linkage) # GCC takes the included sources for headers.
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source NORMALIZE OUTPUT_VARIABLE path)
    cmake_path(GET path PARENT_PATH directory)
    cmake_path(GET directory FILENAME group)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${group}")
  endforeach()
endfunction()

# vitreo_layer(name directory...): the static library vitreo_<name>, of every source file under the directories.
function(vitreo_layer name)
  list(TRANSFORM ARGN APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  add_library(vitreo_${name} STATIC ${sources})
  vitreo_configure(vitreo_${name})
  vitreo_group_sources(vitreo_${name} ${sources})
endfunction()

# vitreo_embed(target function root file...): builds files into the program; see core/assets.h.
function(vitreo_embed target function root)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp")
  list(TRANSFORM ARGN PREPEND "${root}/" OUTPUT_VARIABLE paths)
  list(JOIN ARGN "|" names)
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${output}" "-DFUNCTION=${function}" "-DROOT=${root}" "-DFILES=${names}" -P
            "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
    DEPENDS ${paths} "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
    VERBATIM)
  set_source_files_properties("${output}" PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
  target_sources(${target} PRIVATE "${output}")
endfunction()

# vitreo_tests(name [SLOW] LINK library...): the GoogleTest program of the directory `name`. CTest runs each case in a
# process of its own, labelled `name`, and the simulator's with the Vulkan validation layer on. A SLOW program is left
# to `./run accept`.
function(vitreo_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg SLOW "" LINK)
  file(GLOB sources CONFIGURE_DEPENDS "${name}/*.cpp")
  add_executable(${name}_tests ${sources})
  vitreo_configure(${name}_tests)
  vitreo_group_sources(${name}_tests ${sources})
  target_compile_options(${name}_tests PRIVATE -O0)
  target_link_libraries(${name}_tests PRIVATE ${arg_LINK} GTest::gmock GTest::gtest_main)
  if(arg_SLOW)
    set_target_properties(${name}_tests PROPERTIES EXCLUDE_FROM_ALL ON)
    return()
  endif()
  if(name STREQUAL "sim")
    set(validation ENVIRONMENT VITREO_VULKAN_VALIDATION=1)
  endif()
  gtest_discover_tests(
    ${name}_tests
    TEST_PREFIX "${name}."
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    DISCOVERY_MODE PRE_TEST
    DISCOVERY_TIMEOUT 60
    PROPERTIES LABELS ${name} ${validation})
endfunction()
