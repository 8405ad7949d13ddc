"""Usage: serve.py FOLDER [PORT]

Serves the folder to this machine only. Without a port it takes a free one.
"""

import sys
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


class Handler(SimpleHTTPRequestHandler):
    extensions_map = {".js": "text/javascript", ".wasm": "application/wasm"}

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass


def open_server(folder: str, port: int = 0) -> tuple[ThreadingHTTPServer, str]:
    server = ThreadingHTTPServer(("127.0.0.1", port), partial(Handler, directory=folder))
    return server, f"http://127.0.0.1:{server.server_port}/"


def main(folder: str, port: str = "0", *more: str) -> None:
    if more or not port.isdecimal() or int(port) > 65535:
        sys.exit("the only argument is a port, from 0 to 65535")
    try:
        server, url = open_server(folder, int(port))
    except OSError as error:
        sys.exit(f"cannot listen on port {port}: {error.strerror}")
    print(f"Open {url} in a browser. Ctrl-C ends this.", flush=True)
    with server, suppress(KeyboardInterrupt):
        server.serve_forever()


if __name__ == "__main__":
    main(*sys.argv[1:])
