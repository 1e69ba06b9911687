add_executable(bench_feature_map feature_map.cpp brute_force.cpp)
add_executable(bench_goodhill goodhill.cpp dense_rule.cpp)
add_executable(bench_ring ring.cpp plain_ring.cpp)
add_executable(bench_peak peak.cpp)
foreach(benchmark bench_feature_map bench_goodhill bench_peak bench_ring)
  set_target_properties(${benchmark} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_include_directories(${benchmark} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${benchmark} PRIVATE cortimap_experiment)
endforeach()
# The plain rules get all the help that a compiler can give. The product is built as it ships.
set_property(SOURCE brute_force.cpp dense_rule.cpp peak.cpp plain_ring.cpp PROPERTY COMPILE_OPTIONS
  -O3 -march=native -ffast-math -ffp-contract=fast
  $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-mprefer-vector-width=512>)
