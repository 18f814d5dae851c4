"""The pages behind a proxy, and in a browser that keeps nothing."""

import socket
import socketserver
import threading
from contextlib import suppress

import pytest
from playwright.sync_api import expect

from tests.browser import solve
from tests.participants import STUDY


@pytest.fixture
def proxied(site):
    """The site under /lab/, and nowhere else."""

    def carry(source, target, change):
        with suppress(OSError):
            while data := source.recv(2**16):
                target.sendall(change(data))
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)

    def unprefixed(data):
        if not data.startswith((b"GET /", b"POST /")):
            return data
        return data.replace(b" /", b" /outside/", 1).replace(b" /outside/lab/", b" /", 1)

    class Proxy(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", site.port)) as server:
                threading.Thread(target=carry, args=(server, self.request, bytes), daemon=True).start()
                carry(self.request, server, unprefixed)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Proxy) as proxy:
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{proxy.server_address[1]}/lab"
        proxy.shutdown()


def test_a_study_works_under_a_proxys_path(proxied, visit):
    page = visit(f"{proxied}/study/{STUDY}?id=proxied")
    page.get_by_role("button", name="I agree").click()
    solve(page)
    expect(page.locator("#task")).to_have_text("Task 2 of 3")
    expect(page.locator("#wall-card")).to_have_css("border-radius", "16px")


def test_the_game_is_played_where_storage_is_blocked(site, visit):
    page = visit("about:blank")
    page.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw new Error() } })")
    page.goto(site.url)
    solve(page)
    expect(page.locator("#task")).to_have_text("Task 2 of 50")
