// A virtual call on an object whose construction is seen runs only that class's override.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include <unistd.h>

#include "order.hpp"

struct Input {
  virtual ~Input() = default;
  virtual int next() = 0;
  virtual void rewind(int position) = 0;
};
struct Memory : Input {
  explicit Memory(const std::string& text) : text_(text) {}
  int next() override { return text_[0]; }
  void rewind(int) override {}
  std::string text_;
};
struct Pipe : Input {
  int next() override { return ::dup(0); }
  void rewind(int position) override {
    if (position != 0) throw Error("x");
  }
};
struct Tape : Memory {
  using Memory::Memory;
  void rewind(int position) override {
    if (position > 9) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
};
Pipe standard_input;

void read_header(Input& input, int position) {
  if (input.next() != 'H') throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  input.rewind(position);
}
HANDLER void from_memory(const Order& order) {
  Memory input(order.text);
  read_header(input, order.quantity);
}

HANDLER void of_a_derived_class(const Order& order) {
  Tape tape(order.text);
  Input* input = &tape;
  input->rewind(order.quantity);
}

struct Gate {
  virtual ~Gate() = default;
  virtual void pass(int) {}
};
struct Narrow : Gate {
  void pass(int width) override {
    if (width > 1) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
};
struct Wide : Gate {};
HANDLER void a_pointer_that_is_reset(const Order& order) {
  std::unique_ptr<Gate> gate(new Wide);
  gate.reset(new Narrow);
  gate->pass(order.quantity);
}
