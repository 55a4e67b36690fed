find_package(GTest REQUIRED)
find_package(Vulkan REQUIRED)
include(GoogleTest)

set(CMAKE_POSITION_INDEPENDENT_CODE OFF) # as the programs that share this header are
add_library(test_common OBJECT "${PROJECT_BINARY_DIR}/core/empty.cpp")
vitreo_configure(test_common)
target_compile_options(test_common PRIVATE -O0)
target_link_libraries(test_common PRIVATE nlohmann_json::nlohmann_json fmt::fmt GTest::gmock)
target_precompile_headers(test_common PRIVATE ${VITREO_COMMON_HEADERS} <gmock/gmock.h>)

vitreo_tests(core LINK vitreo_core)
vitreo_tests(data LINK vitreo_data opencv_core)
vitreo_tests(eval LINK vitreo_eval)
vitreo_tests(sim LINK vitreo_sim Vulkan::Vulkan)
vitreo_tests(trainer LINK vitreo_trainer torch)
vitreo_tests(app LINK vitreo_data)
vitreo_tests(accept SLOW LINK vitreo_sim vitreo_eval)

# What `./run accept` holds against PyTorch, timm and transformers.
add_executable(trainer_probe EXCLUDE_FROM_ALL oracle/probe.cpp)
vitreo_configure(trainer_probe)
target_compile_options(trainer_probe PRIVATE -O0)
target_link_libraries(trainer_probe PRIVATE vitreo_trainer torch)

# What `./run sanitize` builds. The fuzzer takes the few readers of the trainer and the app, not those whole layers.
add_executable(threads_tests EXCLUDE_FROM_ALL sanitize/threads_test.cpp)
target_link_libraries(threads_tests PRIVATE vitreo_sim GTest::gmock GTest::gtest_main)
set(readers trainer/language/bpe trainer/models/wordpiece trainer/weights/pickle trainer/weights/safetensors
            trainer/weights/torch_file app/commands/sweep/experiment app/sources/sources)
list(TRANSFORM readers REPLACE ".+" "${PROJECT_SOURCE_DIR}/\\0.cpp")
add_executable(fuzz_readers EXCLUDE_FROM_ALL sanitize/fuzz_readers.cpp ${readers})
target_link_libraries(fuzz_readers PRIVATE vitreo_sim vitreo_eval torch utf8proc::utf8proc pcre2-8 GTest::gmock -fsanitize=fuzzer)
vitreo_configure(threads_tests)
vitreo_configure(fuzz_readers)

foreach(name core data eval sim app accept)
  target_precompile_headers(${name}_tests REUSE_FROM test_common)
endforeach()
add_library(faults MODULE support/faults.cpp)
target_link_libraries(faults PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(app_tests vitreo faults)
target_compile_definitions(app_tests PRIVATE "VITREO_PROGRAM=\"$<TARGET_FILE:vitreo>\""
                                             "FAULTS_LIBRARY=\"$<TARGET_FILE:faults>\"")
