#include <curl/curl.h>

#include <csignal>
#include <fstream>

#include "integration/classifiers/service.hpp"
#include "support/server_process.hpp"

namespace twolane::test {
namespace {

struct FetchFile {
  static constexpr std::string_view topic = "classifiers.fetch_file";
  std::string name;
};
TWOLANE_JSON(FetchFile, name)

struct TransferError : std::runtime_error {
  TransferError(CURLcode code, long reply)
      : std::runtime_error("reply " + std::to_string(reply) + ": " + curl_easy_strerror(code)),
        code(code),
        reply(reply) {}
  CURLcode code;
  long reply;
};

/// Stays connected after a download, for as long as it lives.
class FtpClient {
 public:
  std::string download(const std::string& address) {
    std::string content;
    const curl_write_callback append = [](char* data, std::size_t, std::size_t size, void* text) {
      static_cast<std::string*>(text)->append(data, size);
      return size;
    };
    curl_easy_setopt(handle_.get(), CURLOPT_URL, address.c_str());
    curl_easy_setopt(handle_.get(), CURLOPT_PROXY, "");
    curl_easy_setopt(handle_.get(), CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle_.get(), CURLOPT_WRITEFUNCTION, append);
    curl_easy_setopt(handle_.get(), CURLOPT_WRITEDATA, &content);
    const CURLcode code = curl_easy_perform(handle_.get());
    if (code == CURLE_OK) return content;
    long reply = 0;
    curl_easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &reply);
    throw TransferError(code, reply);
  }

 private:
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{curl_easy_init(), curl_easy_cleanup};
};

class Ftp : public Service {
 protected:
  Ftp() : Service({FetchFile::topic}) {}

  void SetUp() override {
    std::ofstream(folder.path("prices")) << "tea 3";
    ASSERT_TRUE(eventually([this] { return !folder.read("port").empty() || !server.running(); }));
    ASSERT_TRUE(server.running()) << folder.read("log");
    site = "ftp://127.0.0.1:" + folder.read("port") + '/';
  }

  void serve(Bus& bus, FailPolicy by_default) {
    const auto policy = std::move(by_default)
                            .classifier(classifiers::ftp<TransferError>(&TransferError::reply))
                            .classifier(classifiers::curl<TransferError>(&TransferError::code))
                            .transient_retries({1, 20ms})
                            .semi_transient_retries({100'000, 40ms});
    bus.subscribe_command<FetchFile>(
        [this](const FetchFile& command) { fetched.put(FtpClient().download(site + command.name)); }, never_rejects,
        policy);
    bus.start();
  }

  ScratchFolder folder;
  ServerProcess server{{TWOLANE_PYTHON, TWOLANE_FTP_SERVER, folder.path()}, folder.path("log")};
  std::string site;
  Mailbox<std::string> fetched;
};

TEST_F(Ftp, AServerThatAnswers421IsSemiTransientAndTheRetrySucceeds) {
  Bus bus(options());
  serve(bus, FailPolicy::persistent_by_default());
  {
    FtpClient other;
    other.download(site + "prices");
    bus.send(FetchFile{"prices"});
    const Report refused = log->reports.take();
    EXPECT_THAT(refused.exception_message, HasSubstr("reply 421"));
    EXPECT_EQ(refused.category, Category::semi_transient);
    EXPECT_EQ(refused.retry_after, 40ms);
  }
  EXPECT_EQ(fetched.take(), "tea 3");
}

TEST_F(Ftp, AMissingFileIsParkedAfterOneAttempt) {
  Bus bus(options());
  serve(bus, FailPolicy::transient_by_default());
  bus.send(FetchFile{"missing"});
  const Envelope parked = probe.take(error_queue);
  EXPECT_THAT(text_in(parked, "twolane-exception-message"), HasSubstr("reply 550"));
  EXPECT_EQ(header_integer(parked.headers, "twolane-attempts"), 1);
}

TEST_F(Ftp, WithNoReplyAtAllLibcurlsCodeDecides) {
  Bus bus(options());
  serve(bus, FailPolicy::persistent_by_default());
  server.end(SIGTERM);
  bus.send(FetchFile{"prices"});
  const Report refused = log->reports.take();
  EXPECT_THAT(refused.exception_message, HasSubstr("reply 0"));
  EXPECT_EQ(refused.category, Category::transient);
}

TEST(CurlCodes, TheTableHasTheNumbersOfLibcurlsHeader) {
  std::map<int, Category> expected;
  const auto expect = [&](Category category, std::initializer_list<CURLcode> codes) {
    for (const CURLcode code : codes) {
      expected[code] = category;
    }
  };
  expect(Category::transient,
         {CURLE_COULDNT_CONNECT, CURLE_FTP_ACCEPT_FAILED, CURLE_FTP_ACCEPT_TIMEOUT, CURLE_HTTP2, CURLE_PARTIAL_FILE,
          CURLE_OPERATION_TIMEDOUT, CURLE_SSL_CONNECT_ERROR, CURLE_GOT_NOTHING, CURLE_SEND_ERROR, CURLE_RECV_ERROR,
          CURLE_AGAIN, CURLE_HTTP2_STREAM, CURLE_HTTP3, CURLE_QUIC_CONNECT_ERROR});
  expect(Category::semi_transient, {CURLE_COULDNT_RESOLVE_PROXY, CURLE_COULDNT_RESOLVE_HOST, CURLE_FTP_CANT_GET_HOST,
                                    CURLE_OUT_OF_MEMORY, CURLE_REMOTE_DISK_FULL});
  expect(Category::persistent,
         {CURLE_UNSUPPORTED_PROTOCOL, CURLE_URL_MALFORMAT, CURLE_NOT_BUILT_IN, CURLE_REMOTE_ACCESS_DENIED,
          CURLE_FILE_COULDNT_READ_FILE, CURLE_BAD_FUNCTION_ARGUMENT, CURLE_TOO_MANY_REDIRECTS, CURLE_UNKNOWN_OPTION,
          CURLE_SETOPT_OPTION_SYNTAX, CURLE_BAD_CONTENT_ENCODING, CURLE_FILESIZE_EXCEEDED, CURLE_LOGIN_DENIED,
          CURLE_REMOTE_FILE_EXISTS, CURLE_REMOTE_FILE_NOT_FOUND});
  expect(Category::persistent, {CURLE_SSL_CERTPROBLEM, CURLE_SSL_CIPHER, CURLE_PEER_FAILED_VERIFICATION,
                                CURLE_SSL_CACERT_BADFILE, CURLE_SSL_PINNEDPUBKEYNOTMATCH, CURLE_SSL_CLIENTCERT});
  std::map<int, Category> actual;
  for (int code = -1; code <= CURL_LAST; ++code) {
    if (const auto category = classifiers::of_curl_code(code)) actual[code] = *category;
  }
  EXPECT_EQ(actual, expected);
}

}  // namespace
}  // namespace twolane::test
