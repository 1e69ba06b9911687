cmake_minimum_required(VERSION 3.25)
project(cortimap VERSION 0.2.0 LANGUAGES C CXX) # C only so that FindHDF5 can probe

option(CORTIMAP_TESTS "Define the tests and benchmarks" OFF)
option(CORTIMAP_FUZZ "Define the fuzzer too; it needs clang" OFF)

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/layers.cmake)

cortimap_layer(sim
  PUBLIC fmt::fmt OpenMP::OpenMP_CXX
  PRIVATE Eigen3::Eigen hdf5::hdf5 hdf5::hdf5_hl PkgConfig::highway PkgConfig::sndfile
    ${toml_target} PNG::PNG ZLIB::ZLIB)
cortimap_layer(analysis
  PUBLIC cortimap_sim
  PRIVATE Boost::headers Eigen3::Eigen GIF::GIF nlohmann_json::nlohmann_json PkgConfig::pangocairo PNG::PNG)
cortimap_layer(models PUBLIC cortimap_analysis)
cortimap_layer(experiment PUBLIC cortimap_models PRIVATE nlohmann_json::nlohmann_json)

file(GLOB kernels sim/kernels/*.cpp)
set_property(SOURCE ${kernels} PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
set_property(SOURCE ${kernels} PROPERTY SKIP_PRECOMPILE_HEADERS ON)
set_property(SOURCE sim/core/version.cpp
  PROPERTY COMPILE_DEFINITIONS CORTIMAP_VERSION="${PROJECT_VERSION}")
set_property(SOURCE experiment/shipped.cpp
  PROPERTY COMPILE_DEFINITIONS CORTIMAP_CONFIGS="${PROJECT_SOURCE_DIR}/configs")

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(cortimap ${cli_sources})
target_include_directories(cortimap PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(cortimap PRIVATE cortimap_experiment Boost::program_options)

if(CORTIMAP_TESTS)
  add_subdirectory(tests)
  add_subdirectory(bench)
  add_subdirectory(fuzz)
endif()
