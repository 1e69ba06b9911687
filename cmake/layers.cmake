# cortimap_layer(NAME link-arguments...) makes the library cortimap_NAME from the folder NAME/.
# A layer sees only its own headers and those of the layers that it links, so an include that
# points upward does not compile.
function(cortimap_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(cortimap_${name} STATIC ${sources})
  target_link_libraries(cortimap_${name} ${ARGN})

  # They shorten a user's first build. ccache and clang-tidy, which come with the tests, cannot use them.
  if(NOT CORTIMAP_TESTS)
    target_precompile_headers(cortimap_${name} PRIVATE <algorithm> <cmath> <filesystem> <functional>
      <map> <memory> <mutex> <numeric> <optional> <set> <span> <variant> <vector> <fmt/ranges.h>)
  endif()

  set(view ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${name} ${view}/${name} SYMBOLIC)
  target_include_directories(cortimap_${name} PUBLIC ${view})

  # A page's style sheet or script becomes a string literal: #include "NAME/report.css.inc".
  file(GLOB_RECURSE assets CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${name}/*.css ${name}/*.js)
  foreach(asset IN LISTS assets)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${asset})
    file(READ ${asset} text)
    file(CONFIGURE OUTPUT assets/${asset}.inc CONTENT "R\"asset(@text@)asset\"\n" @ONLY)
  endforeach()
  target_include_directories(cortimap_${name} PRIVATE ${PROJECT_BINARY_DIR}/assets)
endfunction()
