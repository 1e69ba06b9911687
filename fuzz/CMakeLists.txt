# The tests replay the seeds through these, and the fuzz preset gives them to libFuzzer.
add_library(cortimap_parsers OBJECT parsers.cpp entry.cpp)
target_link_libraries(cortimap_parsers PRIVATE cortimap::cortimap)

if(CORTIMAP_FUZZ)
  cortimap_program(cortimap_fuzz)
  target_link_libraries(cortimap_fuzz PRIVATE cortimap_parsers)
  target_link_options(cortimap_fuzz PRIVATE -fsanitize=fuzzer)
endif()
