"""The service's process: the reader of its log, and its children."""

import os
import re
import signal

from scene import Scene, numbered


class Log(Scene):
    def start_with_log_pipe(self, **settings):
        """Returns the service, and the pipe's end that nobody reads yet."""
        reading, writing = os.pipe()
        log = self.enterContext(open(reading, "rb"))
        service = self.start(stderr=writing, **settings)
        os.close(writing)
        return service, log

    def reject(self, count):
        """Each rejection is a log line of 6 KiB."""
        # With no confirms, which are slow. The channel stays open, since closing it could drop them.
        channel = self.connection.channel()
        for job_id in numbered(count):
            channel.basic_publish(self.scope, self.topic,
                                  f'{{"id": "{job_id}", "act": "reject", "text": "\\u0001", "repeat": 1000}}')
        self.await_depth(self.outcomes, count)

    def test_a_stalled_reader_of_the_log_stops_neither_the_work_nor_sigterm(self):
        service, _ = self.start_with_log_pipe()
        self.reject(100)
        service.stop()

    def test_a_reader_that_comes_back_gets_whole_lines_and_the_count_of_those_dropped(self):
        service, log = self.start_with_log_pipe(journal_reports=True)
        self.reject(1500)
        # The log's thread may be far behind the workers, and would drop nothing once the reader is back.
        service.until(lambda: len(service.entries("report")) == 1500, "every line to be written or dropped")
        written = dropped = 0
        while written + dropped < 1500:
            line = log.readline()
            if notice := re.fullmatch(rb"twolane warning: notice: (\d+) log lines were dropped.*\n", line):
                dropped += int(notice[1])
            else:
                self.assertRegex(line, rb"^twolane \w+: service=.*\n$")
                written += b"outcome=rejected" in line
        self.assertGreater(dropped, 0)
        self.assertEqual(written + dropped, 1500)

    def test_a_closed_reader_of_the_log_does_not_kill_the_service(self):
        service, log = self.start_with_log_pipe()
        log.close()
        self.reject(3)
        service.stop()


class Children(Scene):
    def test_sigterm_to_a_forked_child_ends_the_child_and_not_the_service(self):
        service = self.start()
        self.send("forks", act="fork")
        self.await_outcomes(["forks"])
        self.assertEqual([entry["signal"] for entry in service.entries("child")], [signal.SIGTERM])
        self.send("later")
        self.await_outcomes(["later"])
