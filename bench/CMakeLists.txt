add_executable(bench_goodhill goodhill.cpp dense_rule.cpp)
set_target_properties(bench_goodhill PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(bench_goodhill PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(bench_goodhill PRIVATE cortimap_experiment)
# The plain rule gets all the help that a compiler can give. The product is built as it ships.
set_property(SOURCE dense_rule.cpp PROPERTY COMPILE_OPTIONS
  -O3 -march=native -ffast-math -ffp-contract=fast
  $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-mprefer-vector-width=512>)
