add_executable(bench_goodhill goodhill.cpp dense_rule.cpp)
add_executable(bench_ring ring.cpp plain_ring.cpp)
foreach(benchmark bench_goodhill bench_ring)
  set_target_properties(${benchmark} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_include_directories(${benchmark} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${benchmark} PRIVATE cortimap_experiment)
endforeach()
# The plain rules get all the help that a compiler can give. The product is built as it ships.
set_property(SOURCE dense_rule.cpp plain_ring.cpp PROPERTY COMPILE_OPTIONS
  -O3 -march=native -ffast-math -ffp-contract=fast
  $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-mprefer-vector-width=512>)
