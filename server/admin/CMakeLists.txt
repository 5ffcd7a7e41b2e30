cdrstore_library(server_admin PUBLIC cdrstore_server cdrstore_service_operations
                 PRIVATE Boost::json PACKAGES prometheus-cpp-core)

# The console's files become raw string literals. CMake runs again when one of them changes.
set(type_html text/html)
set(type_css text/css)
set(type_js text/javascript)
set(type_svg image/svg+xml)
file(GLOB pages CONFIGURE_DEPENDS console/*.html console/*.css console/*.js console/*.svg)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
set(literals "")
foreach(page ${pages})
  cmake_path(GET page FILENAME name)
  string(REGEX REPLACE ".*\\." "" extension ${name})
  file(READ ${page} content)
  string(APPEND literals
         "{\"/${name}\", \"${type_${extension}}; charset=utf-8\", R\"page(${content})page\"},\n")
endforeach()
file(CONFIGURE OUTPUT console_files.inc CONTENT "@literals@" @ONLY)
target_include_directories(cdrstore_server_admin PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
