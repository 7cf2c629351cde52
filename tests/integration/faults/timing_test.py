"""Waits in the broker, and the order of one key's messages when its process dies."""

import json
import os
import signal
from pathlib import Path

from scene import Scene, ids_of, numbered
from waiting import until

LEVELS = [digit * 10 ** power for power in range(1, 10) for digit in (1, 2, 3, 6)]


class Waits(Scene):
    def test_two_hundred_different_waits_share_a_few_queues(self):
        service = self.start(jitter=True)
        ids = numbered(200)
        self.send_all(ids, act="flaky")
        self.await_outcomes(ids)
        waits = {word for word in service.log().split() if word.startswith("retry-after=")}
        self.assertGreater(len(waits), 100)
        declared = [level for level in LEVELS if self.status(f"{self.scope}/delay/{level}ms")]
        self.assertEqual(declared, LEVELS[:9])

    def test_a_start_finds_the_delay_queues_that_exist_and_makes_the_broker_log_no_error_for_the_others(self):
        service = self.start(retry_wait=3_600_000)
        self.send("waiting", act="fail")
        service.await_log("outcome=retried")
        service.stop()
        levels = [f"{self.scope}/delay/{level}ms" for level in (3_000_000, 600_000)]
        until(lambda: not any(self.status(level).consumer_count for level in levels), "the keeper to go")
        # Another policy, under which any wait may occur.
        self.start(jitter=True)
        until(lambda: all(self.status(level).consumer_count for level in levels), "the keeper")
        log, marker = Path(os.environ["TWOLANE_TEST_BROKER"], "server.log"), f"{self.scope}-missing"
        self.status(marker)
        until(lambda: marker in log.read_text(errors="replace"), "the broker's log")
        lines = log.read_text(errors="replace").splitlines()
        self.assertEqual([line for line in lines if f"no queue '{self.scope}/delay" in line], [])

    def test_retries_for_a_queue_that_is_gone_are_parked_and_hold_up_no_others(self):
        retired = f"{self.scope}/retired"
        service = self.start(queue=retired, retry_wait=10_000)
        ids = numbered(40)
        # They fail together, so that the sending does not use up the wait within which the queue must go.
        self.send_all(ids, act="flaky", gate=self.gate)
        self.open_gate()
        service.await_log("outcome=retried", count=40)
        service.stop()
        self.channel.queue_delete(retired)
        self.start(retry_wait=10_000)
        self.send("other", act="flaky")
        self.await_outcomes(["other"])
        self.assertEqual(ids_of(self.take(self.error_queue, 40)), ids)


class OrderThroughCrashes(Scene):
    def assert_the_killer_alone_is_parked_and_order_holds(self, **settings):
        service = self.start(ordered=True, **settings)
        service.stop()
        ids = numbered(24)
        for number, job_id in enumerate(ids):
            act = {7: "crash", 2: "flaky"}.get(number)
            self.send(job_id, act=act, key=str(number % 3), ms=5)
        service.launch()
        outcomes = []

        def all_have_ended():
            if not service.running():
                service.await_exit(-signal.SIGKILL)
                service.launch()
            outcomes.extend(json.loads(message.body)["id"] for message in self.drain(self.outcomes))
            return len(set(outcomes)) == 23

        until(all_have_ended, "every message's outcome")
        self.assertEqual(ids_of([self.take_parked()]), [ids[7]])
        self.assertLessEqual(service.ids("start").count(ids[7]), 10)
        for key in range(3):
            first_outcomes = [job_id for job_id in dict.fromkeys(outcomes) if ids.index(job_id) % 3 == key]
            self.assertEqual(first_outcomes, sorted(first_outcomes))
        # A message that ended just before a crash may still have to run again. These come after all such repeats.
        last = {f"last{key}": str(key) for key in range(3)}
        for job_id, key in last.items():
            self.send(job_id, key=key)
        self.collect(self.outcomes, lambda got: set(ids_of(got)) >= set(last), "the last of each key")
        self.assert_nothing_left()

    def test_on_a_quorum_queue(self):
        self.assert_the_killer_alone_is_parked_and_order_holds()

    def test_on_a_classic_queue(self):
        self.assert_the_killer_alone_is_parked_and_order_holds(classic=True)

    def test_when_the_lock_queue_is_deleted_a_long_line_keeps_its_order(self):
        service = self.start(ordered=True)
        ids = numbered(100)
        self.send(ids[0], key="one", gate=self.gate)
        self.send_all(ids[1:], key="one")
        service.await_starts(1)
        self.await_depth(self.work_queue, 0)
        self.channel.queue_delete(f"{self.work_queue}/lock")
        self.await_depth(self.work_queue, 100)
        self.open_gate()
        self.await_outcomes(ids)
        self.assertEqual(service.ids("start"), [ids[0], *ids])

    def test_an_owner_that_lost_its_connections_sends_no_late_copy(self):
        proxy = self.proxy()
        service = self.start(url=proxy.url, ordered=True)
        self.send("first", key="one")
        self.await_outcomes(["first"])
        [publisher], [consumer] = proxy.links("publisher"), proxy.links("consumer")
        publisher.hold_from = b"twolane-sequence"
        self.send("second", key="one", act="flaky")
        service.until(lambda: publisher.held, "the copy")
        consumer.cut()
        service.until(lambda: set(proxy.links("consumer")) - {consumer}, "a new connection")
        publisher.cut()
        service.until(lambda: "second" in service.ids("end"), "the retry")
        # The copy would have brought the first attempt's count with it.
        attempts = [entry["attempt"] for entry in service.entries("start") if entry["id"] == "second"]
        self.assertEqual(attempts[:3], [1, 1, 2])

    def test_a_late_copy_from_an_earlier_owner_does_not_run_after_newer_messages(self):
        service = self.start(ordered=True)
        self.send_all(["a", "b"], key="one", gate=self.gate)
        service.await_starts(1)
        service.kill()
        self.open_gate()
        service.start()
        self.await_outcomes(["a", "b"])
        late = {"headers": {"twolane-sequence": 1}}
        self.send("a", late, f"{self.work_queue}/held", key="one", gate=self.gate)
        self.send("unknown", late, f"{self.work_queue}/held", key="one")
        self.await_outcomes(["unknown"])
        self.assertEqual(service.ids("start"), ["a", "a", "b", "unknown"])
