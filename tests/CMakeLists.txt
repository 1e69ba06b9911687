find_package(Catch2 CONFIG REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(cortimap_tests ${sources})
set_target_properties(cortimap_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(cortimap_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(cortimap_tests PRIVATE cortimap_experiment cortimap_parsers Catch2::Catch2 PkgConfig::highway)
set_property(SOURCE sim/fuzz_seeds_test.cpp PROPERTY COMPILE_DEFINITIONS CORTIMAP_FUZZ_SEEDS="${PROJECT_SOURCE_DIR}/fuzz/seeds")
# Catch2's macros are slow to optimise, and the code under test is optimised already.
target_compile_options(cortimap_tests PRIVATE $<IF:$<CONFIG:Release>,-O1,-O0>)
