"""SIGTERM, on a good link and on a bad one."""

import time

from scene import Scene, ids_of, numbered

BASIC_ACK = b"\0\x3c\0\x50"
BASIC_CANCEL = b"\0\x3c\0\x1e"


class Stopping(Scene):
    def test_sigterm_lets_running_handlers_finish_and_publish_and_gives_the_rest_back(self):
        service = self.start()
        ids = numbered(50)
        self.send_all(ids[:4], gate=self.gate, act="reject")
        self.send_all(ids[4:], gate=self.gate)
        service.await_starts(8)
        service.process.terminate()
        service.await_health(ready=False)
        self.open_gate()
        service.await_exit(0)

        self.assertEqual(sorted(service.ids("start")), ids[:8])
        self.assertEqual(ids_of(self.drain(self.outcomes)), ids[:8])
        self.await_depth(self.work_queue, 42)
        self.assertEqual(ids_of(self.drain(self.work_queue)), ids[8:])
        self.assert_nothing_left()

    def test_a_stop_waits_for_a_slow_broker_to_take_the_last_acks(self):
        proxy = self.proxy()
        service = self.start(url=proxy.url, heartbeat=3600, prefetch=10)
        self.send("a", gate=self.gate)
        service.await_starts(1)
        [link] = proxy.links("consumer")
        link.hold_from = BASIC_CANCEL
        service.process.terminate()
        service.until(lambda: link.held, "the cancel")
        self.open_gate()
        self.await_outcomes(["a"])
        # This is the broker's slowness: well within stop_timeout, and longer than a closing connection is given.
        time.sleep(5)
        self.assertTrue(service.running())
        link.release()
        service.await_exit(0)
        self.assert_nothing_left()

    def test_an_ordered_queue_requeues_nothing_when_the_last_acks_reach_the_broker_with_the_stop(self):
        proxy = self.proxy()
        service = self.start(url=proxy.url, heartbeat=3600, ordered=True, prefetch=100, topology_refresh=3_600_000)
        ids = numbered(300)
        self.send_all(ids, key="one", gate=self.gate)
        service.await_starts(1)
        self.await_depth(self.work_queue, 200)
        [link] = proxy.links("consumer")
        link.hold_from = BASIC_ACK
        self.open_gate()
        service.await_starts(100)
        service.process.terminate()
        service.until(lambda: self.scope.encode() in link.held or BASIC_CANCEL in link.held, "the stop's first request")
        link.release()
        service.await_exit(0)

        # RabbitMQ 3.10 would requeue them in any order.
        left = self.drain(self.work_queue)
        self.assertEqual({(message.properties.headers or {}).get("x-delivery-count", 0) for message in left}, {0})

    def test_a_stop_on_a_silent_link_returns_and_the_input_comes_back(self):
        proxy = self.proxy()
        service = self.start(url=proxy.url, stop_timeout=500, heartbeat=3600)
        self.send("a", gate=self.gate)
        service.await_starts(1)
        for link in proxy.links():
            link.silence()
        self.open_gate()
        service.stop()
        self.await_depth(self.work_queue, 1)

    def test_a_stop_with_no_link_returns_and_the_input_comes_back(self):
        proxy = self.proxy()
        service = self.start(url=proxy.url, stop_timeout=500)
        self.send("a", gate=self.gate)
        service.await_starts(1)
        proxy.accepting = False
        proxy.cut()
        self.open_gate()
        service.stop()
        self.await_depth(self.work_queue, 1)

    def test_sigterm_ends_a_service_that_is_still_waiting_for_its_broker(self):
        service = self.service(url=self.proxy(accepting=False).url, connect_timeout=3_600_000)
        service.await_log("trying for up to")
        service.stop()
