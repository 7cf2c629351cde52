#include "wire/names.hpp"

#include <algorithm>

#include <twolane/errors.hpp>

#include "codec/text.hpp"

namespace twolane::detail {
namespace {

constexpr std::size_t max_topic = 255;
// These leave room, within AMQP's 255 bytes, for the suffixes that are added to them.
constexpr std::size_t max_service = 200;
constexpr std::size_t max_queue = 235;

void check_name(const std::string& refusal, std::string_view name, std::size_t limit, std::string_view forbidden) {
  const auto refuse = [&](const std::string& why) {
    throw ConfigurationError(refusal + ' ' + quote(name) + ": " + why);
  };
  if (name.empty()) refuse("it is empty");
  if (name.size() > limit) refuse("it is longer than " + std::to_string(limit) + " bytes");
  if (name.starts_with("amq.")) refuse("the broker reserves names that begin with \"amq.\"");
  if (std::ranges::any_of(name, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; })) {
    refuse("it holds a control character");
  }
  if (clipped(name, limit) != name) refuse("it is not UTF-8");
  if (const std::size_t at = name.find_first_of(forbidden); at != std::string_view::npos) {
    refuse("it holds " + quote(name.substr(at, 1)));
  }
}

}  // namespace

void check_topic(std::string_view topic) {
  // This runs for every message sent, so the usual topic is passed without building any text.
  const auto usual = [](char byte) { return byte > '*' && byte <= '~' && byte != '/'; };
  if (topic.empty() || topic.size() > max_topic || topic.starts_with("amq.") || !std::ranges::all_of(topic, usual)) {
    check_name("malformed topic", topic, max_topic, " *#/");
  }
  if (topic.find('.') == std::string_view::npos || topic.starts_with('.') || topic.ends_with('.') ||
      topic.find("..") != std::string_view::npos) {
    throw ConfigurationError("malformed topic " + quote(topic) +
                             ": it needs words on both sides of each dot, as in \"orders.create_order\"");
  }
}

void check_subscribed_topic(std::string_view topic) {
  check_topic(topic);
  check_name("malformed topic", topic, max_queue, "");
}

void check_service(std::string_view service) { check_name("bad service name", service, max_service, "/"); }

void check_queue_name(std::string_view name) { check_name("bad queue name", name, max_queue, ""); }

std::string exchange_of(std::string_view topic) { return std::string(topic.substr(0, topic.rfind('.'))); }

std::string work_queue_name(std::string_view service, std::string_view topic) {
  return std::string(service).append("/").append(topic);
}

std::string held_queue_name(std::string_view work_queue) { return std::string(work_queue) + "/held"; }

std::string lock_queue_name(std::string_view work_queue) { return std::string(work_queue) + "/lock"; }

std::string error_queue_name(std::string_view service) { return std::string(service) + ".error"; }

std::string suspect_queue_name(std::string_view service) { return std::string(service) + ".suspect"; }

std::string answer_queue_name(std::string_view service, std::string_view instance) {
  return std::string(service).append("/answers/").append(instance);
}

}  // namespace twolane::detail
