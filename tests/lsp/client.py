"""A language client that does what an editor does, over the server's standard streams."""

import json
import os
import queue
import subprocess
import tempfile
import threading
import time
import urllib.parse

# Only a failing test waits this long.
PATIENCE = 180
CAPABILITIES = {
    "window": {"workDoneProgress": True},
    "textDocument": {
        "publishDiagnostics": {"relatedInformation": True, "versionSupport": True, "codeDescriptionSupport": True},
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix", "refactor"]}}},
    },
}


def name_of(uri):
    return urllib.parse.unquote(uri).rsplit("/", 1)[1]


def with_edits(text, edits):
    """Applies LSP edits, whose columns count UTF-16 units."""
    lines = text.split("\n")

    def offset(position):
        before = lines[position["line"]].encode("utf-16-le")[:2 * position["character"]].decode("utf-16-le")
        return sum(len(line) + 1 for line in lines[:position["line"]]) + len(before)

    spans = {(offset(edit["range"]["start"]), offset(edit["range"]["end"]), edit["newText"]) for edit in edits}
    for start, end, replacement in sorted(spans, reverse=True):
        text = text[:start] + replacement + text[end:]
    return text


class Client:
    def __init__(self, command, root, environment, options=None):
        self.root = root
        self.texts = {}
        self.versions = {}
        self.published = {}
        self.shown = []
        self.progress = []
        self.replies = {}
        self.requests = 0
        self.inbox = queue.Queue()
        self.log = tempfile.TemporaryFile()
        # Not in the project: nothing may depend on where the editor was started.
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self.log,
                                        cwd="/", env=environment)
        self.reader = threading.Thread(target=self.read, daemon=True)
        self.reader.start()
        self.server = self.request("initialize", rootUri=root.as_uri(), capabilities=CAPABILITIES,
                                   initializationOptions=options or {})
        self.notify("initialized")

    def read(self):
        while header := self.process.stdout.readline():
            self.process.stdout.readline()
            self.inbox.put(json.loads(self.process.stdout.read(int(header.split(b":")[1]))))
        self.inbox.put(None)

    def send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def notify(self, method, **params):
        self.send(method=method, params=params)

    def request(self, method, **params):
        self.requests += 1
        self.send(id=self.requests, method=method, params=params)
        self.wait_until(lambda: self.requests in self.replies)
        reply = self.replies.pop(self.requests)
        assert "error" not in reply, reply
        return reply["result"]

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            try:
                message = self.inbox.get(timeout=0.05)
            except queue.Empty:
                assert time.monotonic() < deadline, self.story("waited in vain")
                continue
            assert message is not None, self.story("the server ended")
            if "method" not in message:
                self.replies[message["id"]] = message
            elif message["method"] == "textDocument/publishDiagnostics":
                self.published.setdefault(name_of(message["params"]["uri"]), []).append(message["params"])
            elif message["method"] == "window/showMessage":
                self.shown.append(message["params"]["message"])
            elif message["method"] == "window/workDoneProgress/create":
                self.send(id=message["id"], result=None)
            elif message["method"] == "$/progress":
                self.progress.append(message["params"]["value"])

    def logged(self):
        return os.pread(self.log.fileno(), 1 << 24, 0).decode(errors="replace")

    def story(self, ending):
        latest = {name: reports[-1] for name, reports in self.published.items()}
        return f"{ending}; diagnostics: {latest}\n{self.logged()[-4000:]}"

    def document(self, name):
        return {"uri": (self.root / name).as_uri()}

    def diagnostics(self, name, until=lambda found: True):
        """Waits for diagnostics of the buffer's present version that satisfy `until`."""
        def have_come():
            reports = self.published.get(name_of(self.document(name)["uri"]))
            return reports and reports[-1].get("version") == self.versions[name] and until(reports[-1]["diagnostics"])

        self.wait_until(have_come)
        return self.published[name_of(self.document(name)["uri"])][-1]["diagnostics"]

    def next_version(self, name, text):
        self.texts[name] = text
        self.versions[name] = self.versions.get(name, 0) + 1
        return {**self.document(name), "version": self.versions[name]}

    def open(self, name):
        text = (self.root / name).read_text()
        self.notify("textDocument/didOpen",
                    textDocument={**self.next_version(name, text), "languageId": "cpp", "text": text})
        return self.diagnostics(name)

    def type(self, name, text):
        """Changes the buffer, and not the file."""
        self.notify("textDocument/didChange", textDocument=self.next_version(name, text),
                    contentChanges=[{"text": text}], wantDiagnostics=True)
        return self.diagnostics(name)

    def save(self, name):
        (self.root / name).write_text(self.texts[name])
        self.notify("textDocument/didSave", textDocument=self.document(name))

    def ask_at(self, method, name, after, **params):
        """Makes a request with the cursor just behind the first `after` in the buffer."""
        before = self.texts[name][:self.texts[name].index(after) + len(after)].split("\n")
        position = {"line": len(before) - 1, "character": len(before[-1])}
        return self.request(method, textDocument=self.document(name), position=position, **params)

    def quick_fixes(self, name, diagnostic):
        """Each fix's title and edits."""
        actions = self.request("textDocument/codeAction", textDocument=self.document(name), range=diagnostic["range"],
                               context={"diagnostics": [diagnostic], "only": ["quickfix"]})
        return {action["title"]: [edit for edits in action["edit"]["changes"].values() for edit in edits]
                for action in actions}

    def exit(self):
        """Ends the session as an editor would, and returns the server's exit status."""
        self.request("shutdown")
        self.notify("exit")
        return self.process.wait(PATIENCE)

    def close(self):
        status = self.process.poll()
        story = self.story(f"the server ended with status {status}")
        self.process.kill()
        self.process.wait()
        self.reader.join()
        for stream in (self.process.stdin, self.process.stdout, self.log):
            stream.close()
        assert not status, story
