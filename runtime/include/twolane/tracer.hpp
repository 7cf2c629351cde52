#pragma once

#include <memory>

#include <twolane/headers.hpp>

namespace twolane {

class Context;
struct Report;

/// The hook for distributed tracing. With none, W3C trace headers are passed on unchanged.
/// It is called on the threads that handle and send, so it must be thread-safe.
class Tracer {
 public:
  /// Lives on the worker's thread, from before the body is decoded until the attempt's messages are built.
  class Span {
   public:
    virtual ~Span() = default;
    /// Receives the attempt's outcome, before the broker has confirmed its follow-ups.
    virtual void end(const Report& report) noexcept = 0;
  };

  virtual ~Tracer() = default;
  virtual std::unique_ptr<Span> start_attempt(const Context& context) noexcept = 0;
  /// Writes the calling thread's active trace context, if it has one, over what `headers` holds.
  virtual void inject(Headers& headers) noexcept = 0;
};

}  // namespace twolane
