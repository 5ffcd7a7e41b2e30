cdrstore_library(test_support PUBLIC cdrstore_record GTest::gmock GTest::gtest_main)
