#include "server/admin/console_guard.h"

#include <gtest/gtest.h>

#include "base/error.h"

namespace cdrstore {
namespace {

bool GetsRecords(const std::string& peer, const std::string& host,
                 const ServingSettings& settings) {
  try {
    RequireFitForRecords({.headers = {{"host", host}}, .peer = peer}, settings);
    return true;
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), ErrorKind::kForbidden);
    return false;
  }
}

TEST(ConsoleGuard, WithoutClientsRecordsStayOnThisMachine) {
  const ServingSettings settings{.allow_networks = {Network::Parse("0.0.0.0/0").value()}};
  EXPECT_TRUE(GetsRecords("127.0.0.1", "localhost:7421", settings));
  EXPECT_TRUE(GetsRecords("::1", "[::1]:7421", settings));
  EXPECT_FALSE(GetsRecords("192.0.2.7", "localhost:7421", settings));
  EXPECT_FALSE(GetsRecords("127.0.0.1", "192.0.2.1:7421", settings));
}

TEST(ConsoleGuard, ClientsMayComeFromAfarUnlessTheProtocolNeedsTls) {
  ServingSettings settings{.clients = {{.name = "desk"}}};
  EXPECT_TRUE(GetsRecords("192.0.2.7", "192.0.2.1:7421", settings));
  settings.tls.certificate = "server.pem";
  EXPECT_FALSE(GetsRecords("192.0.2.7", "192.0.2.1:7421", settings));
  EXPECT_TRUE(GetsRecords("127.0.0.1", "cdr.example", settings));
}

}  // namespace
}  // namespace cdrstore
