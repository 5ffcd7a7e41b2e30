# Built only by tools/suites/fuzz, with Clang. The parts of the product that the targets reach are
# compiled again, with libFuzzer's instrumentation.
set(product base/error.cc base/file.cc base/text.cc ingest/export_format.cc ingest/read/*.cc
            protocol/bodies.cc protocol/cursor.cc protocol/frame.cc record/*.cc storage/pack/*.cc
            storage/pack/training/*.cc)
list(TRANSFORM product PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB product_sources CONFIGURE_DEPENDS ${product})
file(GLOB target_sources CONFIGURE_DEPENDS *.cc)

find_package(OpenSSL 3 REQUIRED)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)

add_library(fuzzed_product STATIC EXCLUDE_FROM_ALL ${product_sources})
target_include_directories(fuzzed_product PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(fuzzed_product PUBLIC _GLIBCXX_ASSERTIONS)
target_compile_options(fuzzed_product PUBLIC -O1 -g1 ${sanitizers})
target_link_options(fuzzed_product PUBLIC ${sanitizers})
target_link_libraries(fuzzed_product PUBLIC cctz csv fmt::fmt OpenSSL::Crypto PkgConfig::icu-uc
                      PkgConfig::libxxhash PkgConfig::libzstd PkgConfig::re2 PkgConfig::snappy)

add_executable(fuzzer EXCLUDE_FROM_ALL ${target_sources})
target_link_libraries(fuzzer PRIVATE fuzzed_product)
