find_package(spdlog REQUIRED)
cdrstore_library(base PUBLIC fmt::fmt Threads::Threads PRIVATE spdlog::spdlog Boost::json csv)
