find_package(benchmark REQUIRED)

foreach(layer sim trainer)
  add_executable(${layer}_benchmarks EXCLUDE_FROM_ALL ${layer}_benchmarks.cpp)
  vitreo_configure(${layer}_benchmarks)
  target_link_libraries(${layer}_benchmarks PRIVATE vitreo_${layer} benchmark::benchmark_main)
endforeach()
target_link_libraries(trainer_benchmarks PRIVATE torch)
target_compile_options(trainer_benchmarks PRIVATE -O0)
