"""Links that are cut, silent or slow to come."""

import time

from proxy import ROLES
from scene import Scene, ids_of, numbered
from waiting import until


class Links(Scene):
    def test_after_a_cut_it_moves_to_the_next_host_and_declares_its_topology_again(self):
        first, second = self.proxy(), self.proxy(accepting=False)
        service = self.start(url=first.url, fallback_urls=[second.url], topology_refresh=3_600_000)
        first.accepting = False
        first.cut()
        service.await_health(ready=False, connected=False)
        self.channel.queue_delete(self.work_queue)
        self.channel.exchange_delete(self.scope)

        second.accepting = True
        service.await_health(ready=True)
        service.until(lambda: {link.role for link in second.links()} == set(ROLES), "every connection")
        self.send("a")
        self.await_outcomes(["a"])
        self.assert_nothing_left()

    def test_attempts_to_reconnect_grow_further_apart(self):
        proxy = self.proxy()
        service = self.start(url=proxy.url)
        proxy.accepting = False
        began = time.monotonic()
        proxy.cut()
        # The keeper makes five at most in that time. So one of the two links has waited five times: for 50, 100, 200,
        # 400 and 800 ms at least.
        service.until(lambda: proxy.turned_away >= 14, "fourteen attempts")
        self.assertGreater(time.monotonic() - began, 1.5)
        proxy.accepting = True
        service.await_health(ready=True)

    def test_a_stale_delivery_tag_is_not_acknowledged_on_the_new_channel(self):
        proxy = self.proxy()
        service = self.start(url=proxy.url, prefetch=1)
        self.send("old", gate=self.gate)
        service.await_starts(1)
        proxy.accepting = False
        proxy.links("consumer")[0].cut()
        self.take(self.work_queue, 1)

        # The first delivery of the new channel has the tag that "old" had.
        later = self.folder / "later"
        self.addCleanup(later.touch)
        self.send("new", gate=str(later))
        proxy.accepting = True
        service.await_starts(2)
        self.open_gate()
        self.await_outcomes(["old"])
        service.await_health(in_flight=1)
        # Had the stale ack gone out, it would have made room for this one.
        self.send("behind")
        time.sleep(0.5)
        service.kill()
        self.await_depth(self.work_queue, 2)
        self.assertEqual(ids_of(self.drain(self.work_queue)), ["behind", "new"])

    def test_a_service_gives_up_on_its_broker_after_the_connect_timeout(self):
        proxy = self.proxy(accepting=False)
        began = time.monotonic()
        log = self.failure_to_start(url=proxy.url, connect_timeout=1500)
        self.assertGreater(time.monotonic() - began, 1.5)
        self.assertIn(f"fatal: cannot connect to amqp://{proxy.address}", log)

    def test_a_handler_that_runs_for_four_heartbeats_runs_once(self):
        # The broker drops a connection that is silent for three at most.
        service = self.start(heartbeat=4)
        self.send("slow", ms=16_000)
        self.await_outcomes(["slow"])
        self.assert_nothing_left()
        self.assertEqual(service.ids("start"), ["slow"])
        self.assertNotIn("lost its connection", service.log())

    def test_a_silent_link_is_given_up_after_two_heartbeats(self):
        proxy = self.proxy()
        service = self.start(url=proxy.url, heartbeat=2)
        silenced = proxy.links()
        for link in silenced:
            link.silence()
        self.send("a")
        service.await_log("the link went silent for two heartbeats", count=2)
        # The service's own beats, two to a heartbeat at most, are its clock, however loaded the machine.
        heartbeat_frame = b"\x08\0\0\0\0\0\0\xce"
        for link in silenced:
            self.assertLessEqual(link.swallowed.count(heartbeat_frame), 5)
        self.await_outcomes(["a"])

    def test_asynchronous_sends_time_out_while_a_request_to_the_broker_is_unanswered(self):
        proxy = self.proxy()
        service = self.start(url=proxy.url, role="announcer", heartbeat=60, send_timeout=200)
        for link in proxy.links():
            if link.role == "publisher":
                link.silence()
        self.send_all(["a", "b", "c"])
        service.until(lambda: sorted(service.ids("unsent")) == ["a", "b", "c"], "the three timeouts")
        self.assertNotIn("lost its connection", service.log())

    def reject_while_the_publisher_is_deaf(self, proxy):
        service = self.start(url=proxy.url)
        self.send("first", act="reject")
        self.await_outcomes(["first"])
        service.await_log("outcome=rejected")
        link = proxy.links("publisher")[0]
        link.passes_replies = False
        return service, link

    def test_a_rejection_that_a_cut_link_swallowed_still_arrives(self):
        service, link = self.reject_while_the_publisher_is_deaf(self.proxy())
        link.silence()
        self.send("swallowed", act="reject")
        service.until(lambda: b'"swallowed"' in link.swallowed, "the publish")
        link.cut()
        self.assertEqual(self.await_outcomes(["swallowed"])[0].topic, f"{self.scope}.out.refused")
        self.assert_nothing_left()
        self.assertEqual(service.ids("start"), ["first", "swallowed"])

    def test_a_rejection_whose_confirm_was_lost_is_repeated_with_the_same_id(self):
        service, link = self.reject_while_the_publisher_is_deaf(self.proxy())
        self.send("unconfirmed", act="reject")
        [once] = self.take(self.outcomes, 1)
        link.cut()
        [again] = self.take(self.outcomes, 1)
        self.assertEqual((again.properties.message_id, again.body), (once.properties.message_id, once.body))
        self.assert_nothing_left()
        self.assertEqual(service.ids("start"), ["first", "unconfirmed"])

    def test_an_input_is_not_acknowledged_before_its_rejection_is_confirmed(self):
        service, _ = self.reject_while_the_publisher_is_deaf(self.proxy())
        self.send("unconfirmed", act="reject")
        self.take(self.outcomes, 1)
        time.sleep(0.5)
        service.kill()
        until(lambda: "unconfirmed" in ids_of(self.drain(self.work_queue)), "the input to come back")

    def test_an_open_breaker_leaves_no_consumer_on_the_queue_and_parks_nothing(self):
        service = self.start(breaker=True, retry_wait=0)
        # The backlog comes first. One by one, fewer than the threshold could spend their retries before the rest came.
        service.stop()
        ids = numbered(20)
        self.send_all(ids, act="depend", text=self.gate)
        self.await_depth(self.work_queue, len(ids))
        service.start()
        service.await_health(breaker_open=True)
        service.until(lambda: self.status(self.work_queue).consumer_count == 0, "the consumer to go")
        service.await_starts(len(service.ids("start")) + 3)
        self.open_gate()
        self.await_outcomes(ids)
        service.until(lambda: self.status(self.work_queue).consumer_count == 1, "the consumer to return")
        self.assert_nothing_left()
