find_package(GTest REQUIRED)

# Test bodies gain nothing from optimisation, and it triples their build time.
add_compile_options(-O0)
add_compile_definitions(CDRSTORE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_subdirectory(support)

add_library(fault_injector MODULE faults/fault_injector.cc)
target_compile_options(fault_injector PRIVATE -fno-sanitize=all)
target_link_options(fault_injector PRIVATE -fno-sanitize=all)

# One program for each folder of the product, named FOLDER_tests.
foreach(folder base record config protocol storage storage/pack storage/rocksdb storage/engines
               storage/hbase ingest service service/operations server server/admin)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  if(sources)
    string(REPLACE "/" "_" name ${folder})
    add_executable(${name}_tests ${sources})
    target_link_libraries(${name}_tests PRIVATE cdrstore_${name} cdrstore_test_support Boost::json)
    add_test(NAME ${name} COMMAND ${name}_tests --gtest_brief=1)
  endif()
endforeach()

add_subdirectory(fuzz)
