# The tests replay the seeds through these, and the fuzz preset gives them to libFuzzer.
add_library(cortimap_parsers OBJECT parsers.cpp entry.cpp)
target_include_directories(cortimap_parsers PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(cortimap_parsers PRIVATE cortimap_sim)

if(CORTIMAP_FUZZ)
  # Of the layers above the engine, only the grid of a sweep parses anything.
  add_executable(cortimap_fuzz ../experiment/sweep/grid.cpp ../experiment/config.cpp ../experiment/shipped.cpp)
  target_compile_definitions(cortimap_fuzz PRIVATE CORTIMAP_CONFIGS="")
  target_include_directories(cortimap_fuzz PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(cortimap_fuzz PRIVATE cortimap_parsers cortimap_sim)
  target_link_options(cortimap_fuzz PRIVATE -fsanitize=fuzzer)
endif()
