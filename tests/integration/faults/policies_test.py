"""A broker that someone else runs: its policies, its defaults and its other users."""

import functools
import json
import os
import signal
import subprocess
from pathlib import Path

from broker import Broker
from scene import Scene, ids_of, new_scope, numbered
from waiting import until

# Longer than a service takes to restart, also under a sanitizer on a loaded machine.
EXPIRES = 15_000


@functools.cache
def managed_vhost():
    """Its URL. Queues are quorum by default there, and a service's name picks its policy."""
    broker, name = Broker(os.environ["TWOLANE_TEST_BROKER"]), new_scope()
    broker.ctl("add_vhost", name, "--default-queue-type", "quorum")
    broker.ctl("set_permissions", "-p", name, "guest", ".*", ".*", ".*")
    for prefix, policy in (("limited", {"delivery-limit": 3}), ("expiring", {"expires": EXPIRES})):
        broker.ctl("set_policy", "-p", name, "--apply-to", "queues", prefix, f"^{prefix}", json.dumps(policy))
    return f"{broker.url}/{name}"


class Managed(Scene):
    @classmethod
    def setUpClass(cls):
        managed_vhost()

    def broker_url(self):
        return managed_vhost()

    def service_under(self, policy, **settings):
        name = f"{policy}-{self.scope}"
        self.work_queue = f"{name}/{self.topic}"
        self.error_queue, self.suspect_queue = f"{name}.error", f"{name}.suspect"
        return self.service(service=name, **settings)

    def start_under(self, policy, **settings):
        service = self.service_under(policy, **settings)
        service.await_health(ready=True)
        return service

    def await_expiry_of_a_witness(self):
        """Returns when a queue that nobody uses, and that is younger than the service's, has expired."""
        witness = f"expiring-{new_scope()}"
        self.channel.queue_declare(witness, durable=True, arguments={"x-queue-type": "quorum"})
        until(lambda: self.status(witness) is None, "the witness to expire")

    def test_parked_and_waiting_messages_outlive_an_expires_policy_untouched(self):
        service = self.start_under("expiring", retry_wait=3_600_000, concurrency=1)
        ids = numbered(5)
        self.send_all(ids, act="bug")
        self.send("waiting", act="fail")
        service.await_log("outcome=", count=6)
        self.await_expiry_of_a_witness()
        self.await_depth(f"expiring-{self.scope}/delay/3000000ms", 1)
        parked = self.drain(self.error_queue)
        self.assertEqual([message.properties.message_id for message in parked], ids)
        self.assertFalse(any(message.properties.headers.get("x-delivery-count") for message in parked))
        self.assertNotIn("notice", service.log())

    def test_retries_that_an_earlier_process_left_waiting_outlive_an_expires_policy(self):
        service = self.start_under("expiring", retry_wait=3_600_000)
        self.send("waiting", act="fail")
        service.await_log("outcome=retried")
        service.stop()
        service.start()
        self.await_expiry_of_a_witness()
        self.await_depth(f"expiring-{self.scope}/delay/3000000ms", 1)

    def assert_all_are_handled(self, ids):
        self.start_under("limited")
        self.await_outcomes(ids)
        self.assert_nothing_left()

    def test_clean_restarts_cost_no_message_under_a_delivery_limit_of_three(self):
        service = self.start_under("limited", concurrency=2, prefetch=256)
        ids = numbered(60)
        self.send_all(ids, act="yield", gate=self.gate)
        for restart in range(1, 8):
            service.await_starts(2 * restart)
            service.stop()
            service.start()
        self.open_gate()
        self.assert_all_are_handled(ids)

    def test_breaker_openings_cost_no_message_under_a_delivery_limit_of_three(self):
        service = self.start_under("limited", breaker=True, concurrency=1, prefetch=256)

        def openings_once_closed():
            """It also closes when a probe finds the queue empty, as it is while the copies are on their way."""
            log = service.log()
            openings = log.count("consuming has stopped")
            return openings == log.count("breaker is closed again") + log.count("consuming again") and openings

        ids, openings = [], 0
        for outage in range(1, 7):
            Path(self.gate).unlink(missing_ok=True)
            fresh = numbered(60 if outage == 1 else 4, f"outage{outage}-")
            self.send_all(fresh, act="depend", text=self.gate, ms=25)
            ids += fresh
            service.await_log("consuming has stopped", count=openings + 1)
            self.open_gate()
            openings = service.until(openings_once_closed, "the breaker to close")
        # One that meets every outage as it begins spends its retries, and is parked.
        ended = set()
        service.until(lambda: ended.update(ids_of(self.drain(self.outcomes) + self.drain(self.error_queue)))
                      or ended == set(ids), "every message to end")

    def test_deliveries_that_wait_too_long_are_not_lost_under_a_delivery_limit_of_three(self):
        service = self.start_under("limited", concurrency=1, prefetch=256, max_delivery_wait=20)
        ids = numbered(150)
        # The last two make deliveries wait even if the sending is slower than the handler.
        self.send_all(ids[:-2], ms=15)
        self.send_all(ids[-2:], gate=self.gate)
        service.await_log("fetching one at a time")
        self.open_gate()
        self.await_outcomes(ids)

    def assert_a_killer_costs_no_neighbour(self, last_prefetch):
        self.start_under("limited").stop()
        self.send("killer", act="crash")
        ids = numbered(20)
        self.send_all(ids)
        for _ in range(3):
            self.service_under("limited", concurrency=1, prefetch=256).await_exit(-signal.SIGKILL)
        service = self.service_under("limited", concurrency=1, prefetch=last_prefetch)

        def parked():
            if not service.running():
                service.launch()
            return self.drain(self.error_queue)

        self.assertEqual(ids_of(until(parked, "the killer to be parked")), ["killer"])
        self.await_outcomes(ids)

    def test_a_message_that_kills_the_process_is_parked_under_a_delivery_limit_of_three(self):
        self.assert_a_killer_costs_no_neighbour(last_prefetch=256)

    def test_it_costs_no_neighbour_that_is_delivered_only_after_it_became_a_suspect(self):
        self.assert_a_killer_costs_no_neighbour(last_prefetch=4)

    def test_an_error_queue_is_kept_again_after_its_deletion_and_after_a_lost_link(self):
        proxy = self.proxy()
        service = self.start_under("expiring", url=proxy.url)
        until(lambda: self.status(self.error_queue).consumer_count, "the keeper")
        self.channel.queue_delete(self.error_queue)
        self.send("a", act="bug")
        service.await_log("outcome=parked")
        proxy.cut()
        self.await_expiry_of_a_witness()
        self.assertEqual(set(ids_of(self.drain(self.error_queue))), {"a"})

    def assert_is_classic(self, queue):
        self.channel.queue_declare(queue, durable=True, arguments={"x-queue-type": "classic"})

    def test_a_classic_queue_is_classic_where_the_default_is_quorum(self):
        self.start(classic=True)
        self.assert_is_classic(self.work_queue)

    def test_a_classic_queue_is_taken_over_where_the_default_is_quorum(self):
        self.assert_is_classic(self.work_queue)
        self.send("backlog", queue=self.work_queue)
        self.start(classic=True)
        self.await_outcomes(["backlog"])

    def test_a_queue_that_was_declared_with_no_type_and_became_quorum_still_opens(self):
        self.channel.queue_declare(self.work_queue, durable=True)
        self.send("backlog", queue=self.work_queue)
        self.start(classic=True)
        self.await_outcomes(["backlog"])

    def test_exchanges_that_exist_with_an_alternate_exchange_are_used(self):
        for exchange in (self.scope, f"{self.scope}.out"):
            self.channel.exchange_delete(exchange)
            self.channel.exchange_declare(exchange, "topic", durable=True, arguments={"alternate-exchange": "unrouted"})
        self.channel.queue_bind(self.outcomes, f"{self.scope}.out", "#")
        self.start()
        self.send("a")
        subprocess.run([os.environ["TWOLANE_TOOL"], "--url", self.url, "send", self.topic, '{"id": "b"}', "--expect",
                        f"{self.scope}.out.done"], check=True, capture_output=True)
        self.await_outcomes(["a", "b"])
        self.assert_nothing_left()

    def test_an_exchange_of_another_type_is_still_an_error(self):
        self.channel.exchange_delete(self.scope)
        self.channel.exchange_declare(self.scope, "fanout", durable=True, arguments={"alternate-exchange": "unrouted"})
        self.assertRegex(self.failure_to_start(), "fatal: .*'type'")

    def test_one_subscribers_full_queue_does_not_flood_the_others(self):
        topic, full = f"{self.scope}.out.done", f"{self.scope}-full"
        self.channel.queue_declare(full, durable=True, arguments={
            "x-queue-type": "classic", "x-max-length": 0, "x-overflow": "reject-publish"})
        self.channel.queue_bind(full, f"{self.scope}.out", topic)
        service = self.start()
        ids = numbered(50)
        self.send_all(ids)
        service.await_health(ready=False, refusing=[topic])
        service.await_log("held back")

        def most_copies(messages):
            return sorted(map(ids_of(messages).count, ids))[::-1]

        seen = self.collect(self.outcomes, lambda got: most_copies(got)[0] >= 6, "five repeats")
        self.assertLessEqual(most_copies(seen)[1], 1, "only one message is repeated")
        self.channel.queue_delete(full)
        service.until(lambda: len(service.ids("end")) == len(ids), "every handler")
        service.await_health(ready=True, refusing=[], in_flight=0)
        seen += self.drain(self.outcomes)
        self.assertEqual(set(ids_of(seen)), set(ids))
        self.assertLessEqual(most_copies(seen)[1], 2)
        self.assertEqual(sorted(service.ids("start")), ids)
