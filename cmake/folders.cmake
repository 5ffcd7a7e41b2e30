# Makes the static library cdrstore_NAME from the sources of the current folder, and of any
# FOLDERS below it. PACKAGES are pkg-config modules that stay private to the folder.
function(cdrstore_library name)
  cmake_parse_arguments(arg "" "" "FOLDERS;PUBLIC;PRIVATE;PACKAGES" ${ARGN})
  list(TRANSFORM arg_FOLDERS APPEND "/*.cc")
  file(GLOB sources CONFIGURE_DEPENDS *.cc ${arg_FOLDERS})
  add_library(cdrstore_${name} STATIC ${sources})
  target_include_directories(cdrstore_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(cdrstore_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  foreach(package ${arg_PACKAGES})
    pkg_check_modules(${package} REQUIRED QUIET IMPORTED_TARGET GLOBAL ${package})
    target_link_libraries(cdrstore_${name} PRIVATE PkgConfig::${package})
  endforeach()
endfunction()
