"""What a stop does to the order and the delivery counts of messages that are held, or arrive just then."""

from itertools import zip_longest

from proxy import BASIC_CANCEL
from scene import Scene, ids_of, numbered
from traffic import Traffic
from waiting import until

# More than a test sends, so that the broker pushes each job as it comes.
ROOMY = 10_000


class Order(Scene):
    def assert_next_instance_runs(self, ids, may_repeat=False, **settings):
        """In this order, and none as a suspect."""
        self.open_gate()
        service = self.start(**{"concurrency": 1, **settings})
        service.until(lambda: set(service.ids("end")) >= set(ids), "every job")
        self.assert_nothing_left()
        ran = list(dict.fromkeys(service.ids("start"))) if may_repeat else service.ids("start")
        self.assertEqual([(got, due) for got, due in zip_longest(ran, ids) if got != due][:3], [])
        self.assertNotIn("runs alone", service.log())

    def stop_under_traffic(self, service, act=None, **traffic):
        """Its handler runs the first job until the stop has begun. Returns all that were sent."""
        held = numbered(5)
        self.send(held[0], gate=self.gate, act=act, key="one")
        self.send_all(held[1:], key="one")
        service.await_starts(1)
        with Traffic(self, key="one", **traffic) as live:
            service.process.terminate()
            if act != "yield":
                service.await_health(ready=False)
                self.open_gate()
            service.await_exit(0)
        return held + live.ids

    def test_one_worker_keeps_it(self):
        ids = self.stop_under_traffic(self.start(concurrency=1, prefetch=ROOMY))
        self.assert_next_instance_runs(ids[1:])

    def test_one_worker_keeps_it_when_its_handler_gives_up(self):
        ids = self.stop_under_traffic(self.start(concurrency=1, prefetch=ROOMY), act="yield")
        self.assert_next_instance_runs(ids)

    def test_an_ordered_queue_keeps_it_when_a_handler_gives_up(self):
        ids = self.stop_under_traffic(self.start(ordered=True, prefetch=ROOMY), act="yield")
        self.assert_next_instance_runs(ids, ordered=True, prefetch=ROOMY)

    def test_one_worker_keeps_it_when_the_prefetch_fills_during_the_stop(self):
        service = self.start(concurrency=1, prefetch=50)
        ids = numbered(100)
        self.send_all(ids[:5], gate=self.gate)
        service.await_starts(1)
        service.process.terminate()
        service.await_health(ready=False)
        self.send_all(ids[5:])
        self.open_gate()
        service.await_exit(0)
        self.assert_next_instance_runs(ids[1:])

    def test_one_worker_keeps_it_and_repeats_nothing_when_it_stops_at_full_speed(self):
        service = self.start(concurrency=1)
        with Traffic(self) as live:
            service.await_starts(300)
            service.stop()
        done = service.ids("start")
        self.assertEqual(done, live.ids[:len(done)])
        self.assert_next_instance_runs(live.ids[len(done):])

    def time_out(self, **settings):
        """Stops a service whose publishes no longer reach the broker. Returns the jobs, none of which is finished."""
        proxy = self.proxy()
        service = self.start(url=proxy.url, prefetch=ROOMY, stop_timeout=200, heartbeat=3600, journal_reports=True,
                             **settings)
        self.send("first", key="one")
        service.await_reports(1)
        proxy.links("publisher")[0].silence()
        ids = numbered(100)
        self.send_all(ids, key="one")
        service.await_starts(2 if settings.get("ordered") else 101)
        self.await_depth(self.work_queue, 0)
        service.stop()
        return ids

    def test_one_worker_keeps_it_when_the_stop_times_out(self):
        self.assert_next_instance_runs(self.time_out(concurrency=1))

    def test_an_ordered_queue_keeps_it_when_the_stop_times_out(self):
        self.assert_next_instance_runs(self.time_out(ordered=True), ordered=True)

    def test_an_ordered_queue_keeps_it_when_the_stop_has_no_time_at_all(self):
        ids = self.stop_under_traffic(self.start(ordered=True, prefetch=ROOMY, stop_timeout=1), act="yield")
        # A copy may reach the held queue and not be confirmed in time.
        self.assert_next_instance_runs(ids, may_repeat=True, ordered=True, prefetch=ROOMY)


class OtherInstances(Scene):
    def assert_it_takes_only_its_prefetch(self, cause_cancel, **settings):
        """While its cancel is on the way, jobs arrive for it and for another instance."""
        proxy = self.proxy()
        leaving = self.start(url=proxy.url, prefetch=10, heartbeat=3600, topology_refresh=3_600_000, **settings)
        self.send("held", gate=self.gate)
        leaving.await_starts(1)
        [link] = proxy.links("consumer")
        link.hold_from = self.work_queue.encode()
        cause_cancel(leaving)
        staying = self.services[-1]
        leaving.until(lambda: link.held, "its look at the queue")
        link.release(then_hold_from=BASIC_CANCEL)
        leaving.until(lambda: link.held, "the cancel")
        ids = numbered(100)
        self.send_all(ids)
        link.release()
        self.open_gate()
        staying.until(lambda: set(staying.ids("end") + leaving.ids("end")) >= set(ids), "every job")
        again = [entry["id"] for entry in staying.entries("start") if entry["again"] and entry["id"] in ids]
        self.assertLessEqual(len(again), 10)
        return leaving

    def stop(self, leaving):
        self.start(prefetch=ROOMY)
        leaving.process.terminate()

    def test_a_stop_leaves_them_their_messages(self):
        self.assert_it_takes_only_its_prefetch(self.stop).await_exit(0)

    def test_so_does_the_stop_of_one_worker(self):
        self.assert_it_takes_only_its_prefetch(self.stop, concurrency=1).await_exit(0)

    def test_so_does_a_breaker_that_opens(self):
        def open_breaker(leaving):
            self.send_all("abc", act="depend", text=self.gate)
            leaving.await_health(breaker_open=True)
            self.start(prefetch=ROOMY)

        self.assert_it_takes_only_its_prefetch(open_breaker, breaker=True, retry_wait=3_600_000)


class LastAcks(Scene):
    def assert_stops_repeat_no_job(self, **settings):
        service = self.start(prefetch=ROOMY, **settings)
        for _ in range(5):
            starts = len(service.ids("start"))
            with Traffic(self, burst=100) as live:
                service.await_starts(starts + 1)
                service.stop()
            ran = service.ids("start")[starts:]
            self.assertEqual(sorted(ran + ids_of(self.take_all(len(live.ids) - len(ran)))), live.ids)
            service.start()

    def take_all(self, count):
        """At least so many, and any more that the work queue has."""
        got = []
        until(lambda: got.extend(self.drain(self.work_queue)) or len(got) >= count, f"{count} jobs")
        return got

    def test_a_stop_under_heavy_traffic_repeats_no_job(self):
        self.assert_stops_repeat_no_job()

    def test_nor_does_the_stop_of_one_worker(self):
        self.assert_stops_repeat_no_job(concurrency=1)
