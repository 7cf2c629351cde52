"""Times an edit to its diagnostics in twolane-clangd and in stock clangd, which take turns on the same edits."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

CHECKOUT = Path(__file__).resolve().parents[2]


class Server:
    def __init__(self, program: Path, file: Path) -> None:
        self.document = {"uri": file.as_uri(), "version": 0}
        self.process = subprocess.Popen([str(program), "--background-index=false"],
                                        env={**os.environ, "XDG_CONFIG_HOME": str(file.parent)},
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        capabilities = {"textDocument": {"publishDiagnostics": {"relatedInformation": True}}}
        self.send(id=1, method="initialize", params={"capabilities": capabilities})
        self.receive()
        self.send(method="textDocument/didOpen",
                  params={"textDocument": {**self.document, "languageId": "cpp", "text": file.read_text()}})

    def send(self, **message: Any) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> Any:
        assert self.process.stdout
        length = int(self.process.stdout.readline().split(b":")[1])
        self.process.stdout.readline()
        return json.loads(self.process.stdout.read(length))

    def diagnostics(self) -> list[Any]:
        while True:
            message = self.receive()
            if (message.get("method") == "textDocument/publishDiagnostics"
                    and message["params"].get("version") == self.document["version"]):
                return list(message["params"]["diagnostics"])

    def edit(self, version: int, text: str) -> tuple[float, list[Any]]:
        self.document["version"] = version
        began = time.perf_counter()
        # wantDiagnostics skips the pause in which clangd waits for more typing, which would flatter the ratio.
        self.send(method="textDocument/didChange",
                  params={"textDocument": self.document, "contentChanges": [{"text": text}], "wantDiagnostics": True})
        found = self.diagnostics()
        return time.perf_counter() - began, found

    def processor_ticks(self) -> int:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rsplit(")", 1)[1].split()
        return int(fields[11]) + int(fields[12])

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()


def edited(file: Path, version: int) -> str:
    """Each edit adds a function and its caller, so that no summary is the one before."""
    return f"{file.read_text()}int added_{version}() {{ return 1; }}\nint caller() {{ return added_{version}(); }}\n"


def compare(title: str, file: Path, programs: list[Path], edits: int) -> None:
    stock, ours = servers = [Server(program, file) for program in programs]
    times: dict[Server, list[float]] = {stock: [], ours: []}
    try:
        for server in servers:
            server.diagnostics()
            # The first edit waits for the headers' symbols to be indexed.
            server.edit(1, file.read_text() + "\n")
        ticks = [server.processor_ticks() for server in servers]
        for version in range(2, edits + 2):
            for server in servers if version % 2 else servers[::-1]:
                seconds, found = server.edit(version, edited(file, version))
                times[server].append(seconds)
                warns = any(each.get("code", "").startswith("twolane-") for each in found)
                if warns != (server is ours) or any(each["severity"] == 1 for each in found):
                    raise SystemExit(f"{title}: not the diagnostics that this case is meant to time: {found}")
        ticks = [server.processor_ticks() - before for server, before in zip(servers, ticks)]
    finally:
        for server in servers:
            server.stop()
    ratio = statistics.median(mine / theirs for mine, theirs in zip(times[ours], times[stock]))
    medians = " | ".join(f"{1000 * statistics.median(times[server]):.0f} ms" for server in servers)
    print(f"| {title} | {medians} | {ratio:.2f} | {ticks[1] / ticks[0]:.2f} |", flush=True)


def write_project(root: Path, files: int) -> None:
    """The shop with its two mistakes, and beside it a chain of `files` files that one handler reaches.

    The rule in small.cpp is at the top of the chain, and the one in last.cpp at its end.
    """
    shutil.copytree(CHECKOUT / "examples/shop", root, dirs_exist_ok=True)
    (root / "flawed/products.cpp").replace(root / "products.cpp")
    (root / "rules.cpp").write_text("""#include <stdexcept>
#include "messages.hpp"
void check_quantity(int quantity);
void check_cart(const shop::ReserveProducts& command) {
  if (command.cart.empty()) throw std::runtime_error("cart is empty");
  check_quantity(static_cast<int>(command.cart.size()));
}
""")
    (root / "small.cpp").write_text("""#include <stdexcept>
void step_0_0(int);
void check_quantity(int quantity) {
  if (quantity > 99) throw std::runtime_error("too many items");
  step_0_0(quantity);
}
""")
    (root / "last.cpp").write_text(f"""#include <stdexcept>
#include "messages.hpp"
void step_{files}_0(int quantity) {{
  if (quantity > 9) throw std::runtime_error("too many items");
}}
""")
    (root / "subscribe_rules.cpp").write_text("""#include <twolane/twolane.hpp>
#include "messages.hpp"
void check_cart(const shop::ReserveProducts& command);
void subscribe_rules(twolane::Bus& bus) {
  bus.subscribe_command<shop::ReserveProducts>(check_cart, twolane::on_error(twolane::generic_rejection));
}
""")
    for number in range(files):
        names = [f"step_{number}_{step}" for step in range(10)] + [f"step_{number + 1}_0"]
        (root / f"steps_{number}.cpp").write_text("".join(
            f"void {callee}(int);\nvoid {name}(int n) {{ if (n > 0) {callee}(n - 1); }}\n"
            for name, callee in zip(names, names[1:])))
    # It would run in the background of the first edits.
    (root / ".clangd").write_text("Index:\n  StandardLibrary: No\n")
    flags = ["-std=c++20"] + [f"-isystem{CHECKOUT}/runtime/{part}include" for part in ("", "transactions/", "sqlite/")]
    (root / "compile_commands.json").write_text(json.dumps([
        {"directory": str(root), "file": str(file), "arguments": ["c++", *flags, "-c", str(file)]}
        for file in sorted(root.glob("*.cpp"))]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin", type=Path, help="the folder of twolane-clangd and twolane-check")
    parser.add_argument("stock", type=Path, help="stock clangd")
    parser.add_argument("--edits", type=int, default=100, help="edits for each row")
    parser.add_argument("--files", type=int, default=200, help="files of ten functions to add to the index")
    arguments = parser.parse_args()
    programs = [arguments.stock, arguments.bin / "twolane-clangd"]

    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}\n")
    print("| edited file | stock clangd | twolane-clangd | ratio | ratio of processor time |")
    print("| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        write_project(root, arguments.files)
        # Beforehand, so that no edit is timed while the editor builds it.
        subprocess.run([arguments.bin / "twolane-check", "-p", root, "--index-only", "--quiet"], check=True)
        indexed = f"index of {len(list(root.glob('*.cpp')))} files"
        for title, name in [("subscriptions", "products.cpp"), ("one rule and the messages' header", "rules.cpp"),
                            ("the same, with every function on the way to it", "last.cpp"),
                            ("one rule and `<stdexcept>`", "small.cpp")]:
            compare(f"{title}, {indexed}", root / name, programs, arguments.edits)


if __name__ == "__main__":
    main()
