import os
import pty
import re
import select
import subprocess

from tests.needs import LANGGAME, langgame
from tests.system import free_port


def test_arrows_scroll_and_the_game_resumes(server, tmp_path):
    command, env = ["play", "--address", server.address], os.environ | {"XDG_CONFIG_HOME": str(tmp_path)}
    terminal, child = pty.openpty()
    env["TERM"] = "xterm-256color"
    player = subprocess.Popen([*LANGGAME, *command], stdin=child, stdout=child, stderr=child, env=env)

    def answer(prompt, keys):
        shown = b""
        while not re.search(prompt, shown, re.DOTALL):
            assert select.select([terminal], [], [], 60)[0], shown
            shown += os.read(terminal, 9999)
        os.write(terminal, keys)
        return shown

    try:
        assert b"48;5;" in answer(rb"task 1 of 50.*> ", "weg damit ß\n".encode())  # blocks have colours
        answer(rb"Guess 1 of.*cancels", b"\x1b[B\x1b[B\x1b[A")
        answer(rb"Guess 2 of.*cancels", b"\r")
        answer(rb"Scrolls: 1.*> ", b"/words\n")
        answer(rb"damit.*> ", b"/quit\n")
        assert player.wait(60) == 0
    finally:
        player.kill()
        os.close(terminal)
        os.close(child)
    shown = langgame(*command, env=env, input="/wrods\n/undo\n/undo\n").stdout
    assert "There is no command /wrods" in shown
    assert "Turns so far: 1" in shown
    assert "there is no feedback to undo" in shown


def test_without_a_server_it_says_what_to_start(tmp_path):
    env = os.environ | {"XDG_CONFIG_HOME": str(tmp_path)}
    done = langgame("play", "--address", f"127.0.0.1:{free_port()}", check=False, env=env)
    assert "is `langgame serve` running" in done.stderr
