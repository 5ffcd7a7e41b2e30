find_package(CLI11 REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cc */*.cc)
add_executable(cdrstore ${sources})
set_target_properties(cdrstore PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_source_files_properties(main.cc PROPERTIES
                            COMPILE_DEFINITIONS CDRSTORE_VERSION="${PROJECT_VERSION}")
pkg_check_modules(icu REQUIRED QUIET IMPORTED_TARGET icu-uc)
pkg_check_modules(systemd REQUIRED QUIET IMPORTED_TARGET libsystemd)
target_link_libraries(cdrstore PRIVATE cdrstore_server_admin CLI11::CLI11 Boost::json PkgConfig::icu
                                       PkgConfig::systemd)
