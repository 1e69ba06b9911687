find_package(Catch2 CONFIG REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
cortimap_program(cortimap_tests ${sources})
cortimap_unify(cortimap_tests)
target_link_libraries(cortimap_tests PRIVATE cortimap_parsers Catch2::Catch2 GIF::GIF PkgConfig::highway PNG::PNG)
set_property(SOURCE sim/fuzz_seeds_test.cpp PROPERTY COMPILE_DEFINITIONS CORTIMAP_FUZZ_SEEDS="${PROJECT_SOURCE_DIR}/fuzz/seeds")
# Catch2's macros are slow to optimise, and the code under test is optimised already.
target_compile_options(cortimap_tests PRIVATE $<IF:$<CONFIG:Release>,-O1,-O0>)
