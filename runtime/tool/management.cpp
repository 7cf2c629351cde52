#include "management.hpp"

#include <curl/curl.h>

#include <array>
#include <memory>

#include <twolane/errors.hpp>

#include "client.hpp"
#include "codec/text.hpp"

namespace twolane::tool {
namespace {

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

std::string part_of(CURLU* url, CURLUPart part, unsigned flags = 0) {
  char* text = nullptr;
  curl_url_get(url, part, &text, flags);
  const CurlText owner(text, curl_free);
  return text != nullptr ? text : "";
}

std::string default_management_url(const amqp::Endpoint& broker) {
  const std::string host = broker.host.find(':') == std::string::npos ? broker.host : '[' + broker.host + ']';
  return broker.tls ? "https://" + host + ":15671" : "http://" + host + ":15672";
}

std::size_t append_reply(char* bytes, std::size_t size, std::size_t count, void* reply) {
  static_cast<std::string*>(reply)->append(bytes, size * count);
  return size * count;
}

}  // namespace

Management::Management(const Invocation& invocation)
    : broker_(settings_for(invocation).endpoints.front()), user_(broker_.user), password_(broker_.password) {
  const std::string given =
      invocation.management_url.empty() ? default_management_url(broker_) : invocation.management_url;
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), curl_url_cleanup);
  if (!(given.starts_with("http://") || given.starts_with("https://")) ||
      curl_url_set(url.get(), CURLUPART_URL, given.c_str(), 0) != CURLUE_OK) {
    throw ConfigurationError("bad management URL: expected http://host:port or https://user:password@host:port/prefix");
  }
  if (std::string user = part_of(url.get(), CURLUPART_USER, CURLU_URLDECODE); !user.empty()) {
    user_ = std::move(user);
    password_ = part_of(url.get(), CURLUPART_PASSWORD, CURLU_URLDECODE);
  }
  // The address of the management page, as a browser shows it, has a fragment.
  for (const CURLUPart part : {CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_QUERY, CURLUPART_FRAGMENT}) {
    curl_url_set(url.get(), part, nullptr, 0);
  }
  base_ = part_of(url.get(), CURLUPART_URL);
  for (const std::string_view ending : {"/", "/api"}) {
    if (base_.ends_with(ending)) base_.resize(base_.size() - ending.size());
  }
}

Json Management::list(const std::string& resource) const {
  if (std::optional<Json> listed = list_if_allowed(resource)) return *listed;
  throw Failure(base_ + " refused user " + detail::quote(user_) +
                "; it needs the right password, the tag management, " + "and access to the vhost " +
                detail::quote(vhost()));
}

std::optional<Json> Management::list_if_allowed(const std::string& resource) const {
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(), curl_easy_cleanup);
  if (!curl) throw Failure("cannot start libcurl");
  const auto set = [&](CURLoption option, auto value) { curl_easy_setopt(curl.get(), option, value); };
  const CurlText escaped_vhost(curl_easy_escape(curl.get(), vhost().c_str(), 0), curl_free);
  std::string reply;
  std::array<char, CURL_ERROR_SIZE> error{};
  set(CURLOPT_URL, (base_ + "/api/" + resource + '/' + escaped_vhost.get()).c_str());
  set(CURLOPT_USERNAME, user_.c_str());
  set(CURLOPT_PASSWORD, password_.c_str());
  set(CURLOPT_CONNECTTIMEOUT, 10L);
  set(CURLOPT_TIMEOUT, 120L);
  set(CURLOPT_ERRORBUFFER, error.data());
  set(CURLOPT_WRITEFUNCTION, append_reply);
  set(CURLOPT_WRITEDATA, &reply);
  const TlsOptions& tls = broker_.tls_files;
  if (!tls.ca_file.empty()) set(CURLOPT_CAINFO, tls.ca_file.c_str());
  if (!tls.certificate_file.empty()) set(CURLOPT_SSLCERT, tls.certificate_file.c_str());
  if (!tls.key_file.empty()) set(CURLOPT_SSLKEY, tls.key_file.c_str());

  if (curl_easy_perform(curl.get()) != CURLE_OK) {
    throw Failure("cannot reach the management API at " + base_ + ": " + error.data() +
                  "; it needs the plugin rabbitmq_management, and --management-url says where it is");
  }
  long status = 0;
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &status);
  if (status == 401 || status == 403) return std::nullopt;
  Json listed = Json::parse(reply, nullptr, /*allow_exceptions=*/false);
  if (status != 200 || !listed.is_array()) {
    throw Failure(base_ + " gave no list of " + resource + " for the vhost " + detail::quote(vhost()) +
                  " (HTTP status " + std::to_string(status) +
                  "); the vhost may not exist, or this may not be RabbitMQ's management API");
  }
  return listed;
}

}  // namespace twolane::tool
