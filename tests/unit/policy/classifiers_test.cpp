#include <filesystem>
#include <future>
#include <system_error>

#include "unit/policy/cases.hpp"

namespace twolane::test {
namespace {

template <class Code>
void expect_table(std::optional<Category> (*table)(Code) noexcept, std::optional<Category> expected,
                  std::initializer_list<std::type_identity_t<Code>> codes) {
  for (const Code code : codes) {
    EXPECT_EQ(table(code), expected) << code;
  }
}

TEST(Tables, ErrnoValues) {
  expect_table(classifiers::of_errno, Category::transient, {EAGAIN, ETIMEDOUT, ECONNREFUSED, ECONNRESET, EPIPE});
  expect_table(classifiers::of_errno, Category::semi_transient, {ENOSPC, EMFILE, ENETUNREACH, EHOSTDOWN});
  expect_table(classifiers::of_errno, Category::persistent, {EACCES, ENOENT, EINVAL});
  expect_table(classifiers::of_errno, std::nullopt, {0, -1, ECHILD});
}

TEST(Tables, Sqlstates) {
  const auto expect = [](std::optional<Category> expected, std::initializer_list<std::string_view> states) {
    expect_table<std::string_view>(classifiers::of_sqlstate, expected, states);
  };
  expect(Category::transient, {"40001", "40P01", "40003", "08006", "08S01", "53300", "55P03", "57P01", "HYT00"});
  expect(Category::semi_transient, {"08004", "25006", "53100", "53200", "58030", "HY001"});
  expect(Category::persistent, {"42601", "42S02", "23505", "22012", "28P01", "08002", "40002", "57P04", "IM002"});
  expect(std::nullopt, {"00000", "01004", "02000", "08P01", "HY000", "", "40", "40001x", "40p01"});
}

TEST(Tables, SqlServerNumbers) {
  expect_table(classifiers::of_sql_server_number, Category::transient, {1205, -2, -1, 2, 53, 64, 121, 3960, 41302});
  // What Microsoft's SqlClient retries.
  expect_table(classifiers::of_sql_server_number, Category::transient,
               {233,   997,   1204,  1222,  4060,  4221,  10053, 10054, 10060, 10928, 10929, 40020,
                40143, 40166, 40197, 40501, 40540, 40613, 42108, 42109, 49918, 49919, 49920});
  expect_table(classifiers::of_sql_server_number, Category::persistent, {102, 208, 2627, 0, -3});
}

TEST(Tables, FtpReplies) {
  expect_table(classifiers::of_ftp_reply, Category::transient, {425, 426, 450, 451});
  expect_table(classifiers::of_ftp_reply, Category::semi_transient, {120, 421, 452});
  expect_table(classifiers::of_ftp_reply, Category::persistent, {500, 530, 550, 599});
  expect_table(classifiers::of_ftp_reply, std::nullopt, {0, 150, 226, 331, 600, -450});
}

TEST(Tables, HttpStatuses) {
  expect_table(classifiers::of_http_status, Category::transient, {408, 421, 425, 500, 502, 504, 599});
  expect_table(classifiers::of_http_status, Category::semi_transient, {429, 503});
  expect_table(classifiers::of_http_status, Category::persistent, {400, 401, 404, 409, 499, 501, 505, 511});
  expect_table(classifiers::of_http_status, std::nullopt, {0, 200, 304, 600});
}

TEST(SystemErrors, OnlyCodesThatStandForAnErrnoAreClassified) {
  const Classifier classify = classifiers::system_errors();
  EXPECT_EQ(classify(std::system_error(ECONNRESET, std::generic_category())), Category::transient);
  // std::errc has no name for this one.
  EXPECT_EQ(classify(std::system_error(EDQUOT, std::system_category())), Category::semi_transient);
  EXPECT_EQ(classify(std::filesystem::filesystem_error("open", make_error_code(std::errc::permission_denied))),
            Category::persistent);
  EXPECT_EQ(classify(std::system_error(EINTR, std::future_category())), std::nullopt);
  EXPECT_EQ(classify(Timeout()), std::nullopt);
}

TEST(SystemErrors, ALibrarysOwnCodeIsClassifiedByTheErrnoThatItMapsTo) {
  struct LibraryCategory : std::error_category {
    const char* name() const noexcept override { return "library"; }
    std::string message(int /*code*/) const override { return "timed out"; }
    std::error_condition default_error_condition(int /*code*/) const noexcept override { return std::errc::timed_out; }
  };
  const LibraryCategory category;
  EXPECT_EQ(classifiers::system_errors()(std::system_error(EPERM, category)), Category::transient);
}

struct DriverError : std::runtime_error {
  explicit DriverError(int code) : std::runtime_error("driver"), code(code) {}
  std::string state() const { return "40001"; }
  unsigned char odbc_state[6] = "08S01";
  const char* libpq_state = nullptr;
  int code;
};

TEST(OwnExceptions, TheCodeIsReadByMemberMethodOrCallable) {
  const DriverError error(421);
  EXPECT_EQ(classifiers::sqlstate<DriverError>(&DriverError::state)(error), Category::transient);
  EXPECT_EQ(classifiers::sqlstate<DriverError>(&DriverError::odbc_state)(error), Category::transient);
  EXPECT_EQ(classifiers::sqlstate<DriverError>(&DriverError::libpq_state)(error), std::nullopt);
  EXPECT_EQ(classifiers::sql_server<DriverError>([](const DriverError&) { return 1205; })(error), Category::transient);
  EXPECT_EQ(classifiers::ftp<DriverError>(&DriverError::code)(error), Category::semi_transient);
  EXPECT_EQ(classifiers::http<DriverError>(&DriverError::code)(error), Category::transient);
  EXPECT_EQ(classifiers::sqlite<DriverError>(&DriverError::code)(DriverError(6)), Category::transient);
  EXPECT_EQ(classifiers::curl<DriverError>(&DriverError::code)(DriverError(6)), Category::semi_transient);
}

TEST(OwnExceptions, OnlyTheNamedTypeIsClassifiedEvenWhenItsBaseHoldsTheCode) {
  struct HttpError : DriverError {
    using DriverError::DriverError;
  };
  const Classifier classify = classifiers::http<HttpError>(&HttpError::code);
  EXPECT_EQ(classify(HttpError(503)), Category::semi_transient);
  EXPECT_EQ(classify(DriverError(503)), std::nullopt);
}

}  // namespace
}  // namespace twolane::test
