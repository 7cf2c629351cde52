#pragma once

#include <twolane/answer.hpp>
#include <twolane/bus.hpp>
#include <twolane/classifiers.hpp>
#include <twolane/context.hpp>
#include <twolane/decimal.hpp>
#include <twolane/errors.hpp>
#include <twolane/events.hpp>
#include <twolane/fail_policy.hpp>
#include <twolane/headers.hpp>
#include <twolane/json.hpp>
#include <twolane/message.hpp>
#include <twolane/middleware.hpp>
#include <twolane/observer.hpp>
#include <twolane/options.hpp>
#include <twolane/subscription.hpp>
#include <twolane/tracer.hpp>
