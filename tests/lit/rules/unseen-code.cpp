// Values that code with no visible body makes from the message.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include "order.hpp"

std::string normalised(const std::string& id);
void parse_count(const std::string& text, int& count);

std::map<std::string, int> prices;
std::string setting;

HANDLER void a_key(const Order& order) {
  if (prices.count(normalised(order.id)) == 0) throw Error("database says no");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (prices.count(normalised(setting)) == 0) throw Error("database says no");
}

HANDLER void an_output_of_a_parser(const Order& order) {
  int of_order = 0;
  parse_count(order.text, of_order);
  if (of_order > 9) throw Error("database says no");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  int of_program = 0;
  parse_count(setting, of_program);
  if (of_program > 9) throw Error("database says no");
}

struct Job {
  int state = 0;
};
Job* find_job(const std::string& id);

HANDLER void a_search(const Order& order) {
  if (find_job(order.id)->state == 1) throw Error("moving the job failed");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (find_job(setting)->state == 1) throw Error("moving the job failed");
}

struct Document {
  std::string count;
};
Document parse_document(const std::string& text);
HANDLER void a_parser_gives_the_message(const Order& order) {
  std::stoi(parse_document(order.text).count);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}
