// Which override runs is the sender's choice only if the message selects the object.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include "order.hpp"

struct Product {
  virtual ~Product() = default;
  virtual const Product* as_voucher() const { return nullptr; }
  virtual bool is_digital() const { return false; }
};
struct Voucher : Product {
  const Product* as_voucher() const override { return this; }
  bool is_digital() const override { return true; }
};
std::map<std::string, std::unique_ptr<Product>> products;
std::unique_ptr<Product> gift = std::make_unique<Voucher>();

HANDLER void kinds_of_object(const Order& order) {
  const Product& product = *products[order.id];
  if (product.is_digital()) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (product.as_voucher()) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (gift->is_digital()) throw Error("x");
}

struct Setting {
  virtual ~Setting() = default;
  virtual int number() const {
    throw Error("wrong type of setting");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  }
};
struct Number : Setting {
  int number() const override { return 1; }
};
struct Text : Setting {};
std::map<std::string, std::shared_ptr<Setting>> settings{{"width", std::make_shared<Number>()},
                                                         {"title", std::make_shared<Text>()}};

HANDLER void an_object_of_the_programs_own(const Order&) { settings["width"]->number(); }
