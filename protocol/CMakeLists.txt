find_package(OpenSSL 3 REQUIRED)

# The installed library. It uses no other folder, so that its users need only OpenSSL.
add_library(cdrstore_client STATIC bodies.cc channel.cc client.cc client_socket.cc frame.cc)
set_target_properties(cdrstore_client PROPERTIES EXPORT_NAME client POSITION_INDEPENDENT_CODE ON)
target_compile_features(cdrstore_client INTERFACE cxx_std_17)
target_include_directories(cdrstore_client PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
                                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(cdrstore_client PRIVATE OpenSSL::SSL)

add_library(cdrstore_protocol STATIC cursor.cc error_codes.cc)
target_link_libraries(cdrstore_protocol PUBLIC cdrstore_client cdrstore_record
                                        PRIVATE OpenSSL::Crypto)

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/cdrstore)
write_basic_package_version_file(cdrstore-config-version.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS cdrstore_client EXPORT cdrstore-targets COMPONENT client)
install(EXPORT cdrstore-targets NAMESPACE cdrstore:: DESTINATION ${package_folder} COMPONENT client)
install(FILES cdrstore-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/cdrstore-config-version.cmake
        DESTINATION ${package_folder} COMPONENT client)
install(FILES client.h messages.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/cdrstore COMPONENT client)
