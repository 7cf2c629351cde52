#include <twolane/observer.hpp>

#include <algorithm>

namespace twolane {
namespace {

class AllOf final : public Observer {
 public:
  explicit AllOf(std::vector<std::shared_ptr<Observer>> observers) : observers_(std::move(observers)) {
    std::erase(observers_, nullptr);
  }

  void on_report(const Report& report) override {
    tell([&](Observer& observer) {
      if (report.outcome != Outcome::handled || observer.wants_successes()) observer.on_report(report);
    });
  }

  void on_notice(const Notice& notice) override {
    tell([&](Observer& observer) { observer.on_notice(notice); });
  }

  void flush() override { tell(&Observer::flush); }

  bool wants_successes() const override { return std::ranges::any_of(observers_, &Observer::wants_successes); }

 private:
  /// If one observer throws, the others are still called.
  void tell(const std::function<void(Observer&)>& call) {
    std::exception_ptr failure;
    for (const auto& observer : observers_) {
      try {
        call(*observer);
      } catch (...) {
        failure = std::current_exception();
      }
    }
    if (failure) std::rethrow_exception(failure);
  }

  std::vector<std::shared_ptr<Observer>> observers_;
};

}  // namespace

std::shared_ptr<Observer> all_of(std::vector<std::shared_ptr<Observer>> observers) {
  return std::make_shared<AllOf>(std::move(observers));
}

}  // namespace twolane
