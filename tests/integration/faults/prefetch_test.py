"""The default prefetch, which is fitted to the messages' size and the handler's speed."""

import json
import os
import time
from pathlib import Path

from scene import Scene, numbered
from waiting import until

# A sanitizer's own memory is many times the program's.
SANITIZED = bool(os.environ.get("ASAN_OPTIONS") or os.environ.get("TSAN_OPTIONS"))


def peak_megabytes(service):
    status = Path(f"/proc/{service.process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) >> 10


class Prefetch(Scene):
    def assert_new_instances_share_slow_jobs(self, first):
        ids = numbered(30, "slow")
        starts = len(first.ids("start"))
        self.send_all(ids, gate=self.gate)
        first.await_starts(starts + 1)
        others = [self.start(concurrency=1) for _ in range(3)]
        for other in others:
            other.await_starts(1)
        until(lambda: self.status(self.work_queue).message_count >= 18, "most jobs to stay in the queue")
        self.open_gate()
        self.await_outcomes(ids)
        self.assert_nothing_left()
        ran = [job for service in (first, *others) for job in service.ids("start") if job in ids]
        self.assertEqual(sorted(ran), ids)

    def test_instances_that_start_later_share_a_backlog_of_slow_jobs(self):
        self.assert_new_instances_share_slow_jobs(self.start(concurrency=1))

    def test_they_do_also_when_the_first_has_had_only_quick_messages_so_far(self):
        first = self.start(concurrency=1)
        self.send_all(numbered(50))
        self.await_outcomes(numbered(50))
        self.assert_new_instances_share_slow_jobs(first)

    def test_a_lone_instance_with_one_worker_keeps_its_order_when_its_handler_turns_slow(self):
        service = self.start(concurrency=1)
        ids = numbered(120)
        for number, job_id in enumerate(ids):
            self.send(job_id, ms=2500 if number in (30, 60) else 0)
            # Steady traffic, so that deliveries come from several consumers as the prefetch changes.
            time.sleep(0.01)
        self.await_outcomes(ids)
        self.assertEqual(service.ids("start"), ids)

    def test_a_backlog_of_large_bodies_is_held_a_few_at_a_time(self):
        # Classic, since the broker then writes each body to its disk only once.
        service = self.start(classic=True)
        service.stop()
        ids = numbered(16)
        for job_id in ids:
            self.publish(json.dumps({"id": job_id, "gate": self.gate, "pad": "x" * (15 << 20)}), message_id=job_id)
        service.start()
        service.await_starts(4)
        self.await_depth(self.work_queue, 12)
        self.open_gate()
        self.await_outcomes(ids)
        self.assertTrue(SANITIZED or peak_megabytes(service) < 300, f"{peak_megabytes(service)} MB")
        self.assert_nothing_left()
