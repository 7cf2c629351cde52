"""Jobs that keep arriving while a test does something else."""

import json
import threading
import time

import pika

from scene import connect
from waiting import until


class Traffic:
    """Sends `burst` jobs about every millisecond, from `with` to its end. `ids` are those sent, in their order."""

    def __init__(self, scene, burst=1, most=4000, **fields):
        self.ids = []
        self._ended = threading.Event()
        self._sender = threading.Thread(target=self._send, args=(scene, burst, most, fields))

    def __enter__(self):
        self._sender.start()
        until(lambda: self.ids, "the traffic")
        return self

    def __exit__(self, *_):
        self._ended.set()
        self._sender.join()

    def _send(self, scene, burst, most, fields):
        with connect(scene.url) as connection:
            channel = connection.channel()
            while not self._ended.is_set() and len(self.ids) < most:
                for _ in range(burst):
                    self._publish(scene, channel, fields)
                time.sleep(0.001)
            # Its confirm shows that the queue has all the others.
            channel.confirm_delivery()
            self._publish(scene, channel, fields)

    def _publish(self, scene, channel, fields):
        job_id = f"live{len(self.ids):05}"
        channel.basic_publish(scene.scope, scene.topic, json.dumps({"id": job_id, **fields}),
                              pika.BasicProperties(delivery_mode=2, message_id=job_id))
        self.ids.append(job_id)
