cdrstore_library(server PUBLIC cdrstore_service)
add_subdirectory(admin)
