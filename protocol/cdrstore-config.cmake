include(CMakeFindDependencyMacro)
find_dependency(OpenSSL 3)
include(${CMAKE_CURRENT_LIST_DIR}/cdrstore-targets.cmake)
