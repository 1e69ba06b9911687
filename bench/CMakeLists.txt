cortimap_program(bench_feature_map feature_map.cpp brute_force.cpp)
cortimap_program(bench_goodhill goodhill.cpp dense_rule.cpp)
cortimap_program(bench_ring ring.cpp plain_ring.cpp)
cortimap_program(bench_peak peak.cpp)
# The plain rules get all the help that a compiler can give. The product is built as it ships.
set_property(SOURCE brute_force.cpp dense_rule.cpp peak.cpp plain_ring.cpp PROPERTY COMPILE_OPTIONS
  -O3 -march=native -ffast-math -ffp-contract=fast
  $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-mprefer-vector-width=512>)
