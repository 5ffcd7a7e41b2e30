find_program(THRIFT_COMPILER thrift REQUIRED)
set(generated Gateway.cpp Gateway.h gateway_types.cpp gateway_types.h)
list(TRANSFORM generated PREPEND ${CMAKE_CURRENT_BINARY_DIR}/)
add_custom_command(
  OUTPUT ${generated}
  COMMAND ${THRIFT_COMPILER} -out ${CMAKE_CURRENT_BINARY_DIR}
          --gen cpp:no_skeleton,no_default_operators,moveable_types
          ${CMAKE_CURRENT_SOURCE_DIR}/gateway.thrift
  DEPENDS gateway.thrift)
add_custom_target(thrift_sources DEPENDS ${generated})
add_dependencies(generated_headers thrift_sources)
# Most of this file is the server's side, which is never called.
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/Gateway.cpp PROPERTIES COMPILE_OPTIONS -Og)

cdrstore_library(storage_hbase PUBLIC cdrstore_storage PACKAGES thrift libxxhash snappy)
add_dependencies(cdrstore_storage_hbase thrift_sources)
target_sources(cdrstore_storage_hbase PRIVATE ${generated})
target_include_directories(cdrstore_storage_hbase SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
