#include "codec/content_encoding.hpp"

#include "bodies.hpp"
#include "support/gzip.hpp"

namespace twolane::message_tests::content {

using namespace std::string_literals;
using test::gzip;

std::string decoded(const std::string& body, const char* type, const char* encoding) {
  try {
    return detail::decode_content({.properties = {.content_type = type, .content_encoding = encoding}, .body = body})
        .value_or("as it is");
  } catch (const CodecError& error) {
    return error.what();
  }
}

TEST(ContentEncoding, WhatIsDeclaredIsUndone) {
  EXPECT_EQ(decoded(gzip("Zoë"), "application/json", "gzip"), "Zoë");
  EXPECT_EQ(decoded(gzip("Zo") + gzip("ë"), "", "GZIP"), "Zoë");
  EXPECT_EQ(decoded(gzip("Zoë"), "", "gzip:UTF-8"), "Zoë");
  EXPECT_EQ(decoded("Zo\xeb", "application/json; charset=ISO-8859-1", ""), "Zoë");
  EXPECT_EQ(decoded("\x80", R"(application/json;v=2;Charset="windows-1252")", ""), "€");
  EXPECT_EQ(decoded("\xff\xfeZ\0o\0\xeb\0"s, "application/json", "utf-16"), "Zoë");
  EXPECT_EQ(decoded(gzip("\0Z\0o\0\xeb"s), "text/json; charset=utf-16be", "gzip"), "Zoë");
}

TEST(ContentEncoding, NothingIsGuessedAndUtf8IsNotCopied) {
  EXPECT_EQ(decoded(gzip("{}"), "application/json", ""), "as it is");
  for (const char* encoding : {"", "identity", "binary", "UTF-8", "utf8"}) {
    EXPECT_EQ(decoded("{}", "application/json; charset=utf-8", encoding), "as it is") << encoding;
  }
}

TEST(ContentEncoding, AnErrorNamesWhatWasDeclared) {
  for (const char* encoding : {"br", "deflate", "zstd", "gzip, gzip", "latin1//IGNORE"}) {
    EXPECT_THAT(decoded("{}", "", encoding), HasSubstr(in_quotes(encoding) + " is not supported"));
  }
  EXPECT_EQ(decoded("{}", "text/plain; charset=klingon", ""), R"(the charset "klingon" is not supported)");
  EXPECT_THAT(decoded("{}", "text/plain; charset=utf-8", "utf-16"), HasSubstr("declared both"));
  EXPECT_EQ(decoded("{\0}"s, "", "utf-16le"), "the body is not utf-16le at byte 3");
  for (const std::string& body : {"{}"s, ""s, gzip("{}").substr(0, 15), gzip("{}") + "more"}) {
    EXPECT_THAT(decoded(body, "", "gzip"), HasSubstr("declared as gzip, but does not expand"));
  }
}

TEST(ContentEncoding, TheLimitHoldsAfterExpansion) {
  const std::string largest = gzip(std::string(max_body_size, ' '));
  EXPECT_EQ(decoded(largest, "", "gzip").size(), max_body_size);
  EXPECT_THAT(decoded(largest + gzip(" "), "", "gzip"), HasSubstr("more than the limit of 16777216"));
  EXPECT_THAT(decoded(std::string(max_body_size / 2, '\x80'), "", "windows-1252"), HasSubstr("more than the limit"));
}

}  // namespace twolane::message_tests::content
