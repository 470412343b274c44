"""A Hub on the loopback address that serves one folder over a link of a chosen speed and delay."""

import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PIECE = 1 << 18


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_HEAD(self):
        """Sends the headers, and returns the file with the range of it that was asked for."""
        time.sleep(self.server.delay)
        path = self.server.folder / self.path.rsplit("/", 1)[1]
        size = path.stat().st_size if path.is_file() else 0
        asked = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers["Range"] or "bytes=0-")
        first, end = int(asked[1]), int(asked[2]) + 1 if asked[2] else size
        self.send_response(404 if size == 0 else 206 if self.headers["Range"] else 200)
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", f'"file-{size}"')
        self.send_header("Content-Range", f"bytes {first}-{end - 1}/{size}")
        self.send_header("Content-Length", end - first)
        self.end_headers()
        return path, first, end

    def do_GET(self):
        path, first, end = self.do_HEAD()
        with path.open("rb") as file:
            for start in range(first, end, PIECE):
                size = min(PIECE, end - start)
                self.server.wait_for_link(size)
                self.connection.sendfile(file, start, size)


class SlowHub(ThreadingHTTPServer):
    """All connections share `rate` bytes a second, and each request waits `delay` seconds."""

    request_queue_size = 64  # or connections that open together are dropped, and wait a second

    def __init__(self, folder, rate, delay):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.rate, self.delay = folder, rate, delay
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.sent, self.free_at, self.lock = 0, 0, threading.Lock()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def variables(self, cache):
        """What sends a program here."""
        return {
            "HF_ENDPOINT": self.url,
            "HF_HUB_CACHE": str(cache),
            "HF_HUB_OFFLINE": "0",
            "no_proxy": "127.0.0.1",
        }

    def wait_for_link(self, size):
        with self.lock:
            self.sent += size
            # A thread that the model's threads kept waiting may catch up.
            self.free_at = free_at = max(self.free_at, time.monotonic() - 0.02) + size / self.rate
        time.sleep(max(0, free_at - time.monotonic()))
