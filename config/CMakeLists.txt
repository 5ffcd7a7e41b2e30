cdrstore_library(config PUBLIC cdrstore_record PRIVATE cctz PACKAGES icu-uc re2 yaml-cpp)
