cdrstore_library(config PUBLIC cdrstore_record PRIVATE cctz PACKAGES yaml-cpp)
