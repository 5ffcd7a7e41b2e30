cmake_minimum_required(VERSION 3.25)
project(cdrstore VERSION 0.1.0 LANGUAGES CXX)

option(CDRSTORE_TESTS "Build the unit tests" OFF)
option(CDRSTORE_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${CDRSTORE_WERROR})
# Designated initialisers leave out fields on purpose, and GCC 12 misjudges std::string
# concatenation under -Wrestrict.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
                    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)

include(GNUInstallDirs)
include(cmake/folders.cmake)
find_package(Boost 1.81 REQUIRED COMPONENTS json)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)

# What must exist before the sources can be linted.
add_custom_target(generated_headers)

# Includes point one way: a folder uses only those before it.
foreach(folder base record config protocol storage ingest service server tools/cli)
  add_subdirectory(${folder})
endforeach()
add_subdirectory(packaging)
add_subdirectory(tools/benchmark)

if(CDRSTORE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
