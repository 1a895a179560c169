"""Firefox as it is shipped, driven through WebDriver BiDi. Playwright needs a patched or a newer build."""

import contextlib
import itertools
import json
import re
import subprocess
import tempfile
import time
from pathlib import Path

from tests import processes

# No updates, telemetry or other traffic of its own.
PREFERENCES = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.newtab.preload": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
}
_KEYS = {
    "Tab": "\ue004",
    "Enter": "\ue006",
    "Escape": "\ue00c",
    "End": "\ue010",
    "ArrowLeft": "\ue012",
    "ArrowUp": "\ue013",
    "ArrowRight": "\ue014",
    "ArrowDown": "\ue015",
}


@contextlib.contextmanager
def firefox(path):
    """Yields a function that opens a `FirefoxTab`."""
    from websockets.sync.client import connect

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        lines = (f"user_pref({json.dumps(key)}, {json.dumps(value)});" for key, value in PREFERENCES.items())
        Path(profile, "user.js").write_text("\n".join(lines))
        command = [path, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
        log = Path(profile, "log")
        with log.open("w") as out, processes.started(command, stdout=out, stderr=subprocess.STDOUT) as child:
            while not (address := re.search(r"ws://\S+(?=\n)", log.read_text())):
                assert child.poll() is None, log.read_text()
                time.sleep(0.1)
            with connect(f"{address[0]}/session", max_size=None, proxy=None, ping_interval=None) as socket:
                session = _Session(socket)
                session.send("session.new", capabilities={})
                session.send("session.subscribe", events=["log.entryAdded"])
                yield lambda *arguments: FirefoxTab(session, *arguments)


class _Session:
    def __init__(self, socket):
        self._socket, self._numbers, self.events = socket, itertools.count(), []

    def send(self, method, **params):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := self.receive()).get("id") != number:
            pass
        assert message["type"] == "success", message
        return message["result"]

    def receive(self):
        message = json.loads(self._socket.recv(processes.SECONDS))
        if message["type"] == "event":
            self.events.append(message)
        return message


class FirefoxTab:
    """What `ChromiumTab` does, in Firefox."""

    def __init__(self, session, width, height, touch, folder):
        self._session, self._pointer = session, "touch" if touch else "mouse"
        self._user = session.send("browser.createUserContext")["userContext"]
        self._tab = session.send("browsingContext.create", type="tab", userContext=self._user)["context"]
        self._send("browsingContext.setViewport", viewport={"width": width, "height": height})

    def _send(self, method, **params):
        return self._session.send(method, context=self._tab, **params)

    def _events(self, method):
        return [event["params"] for event in self._session.events if event["method"] == method]

    def _script(self, expression):
        target = {"context": self._tab}
        answer = self._session.send(
            "script.evaluate", expression=expression, target=target, awaitPromise=True
        )
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return answer["result"]

    def _point(self, x, y, *actions):
        steps = [{"type": "pointerMove", "x": round(x), "y": round(y)}, *actions]
        source = {"type": "pointer", "id": self._pointer, "parameters": {"pointerType": self._pointer}}
        self._send("input.performActions", actions=[source | {"actions": steps}])

    def _key(self, action, key):
        steps = [{"type": action, "value": _KEYS.get(key, key)}]
        self._send("input.performActions", actions=[{"type": "key", "id": "keys", "actions": steps}])

    def go_to(self, address):
        self._send("browsingContext.navigate", url=address, wait="complete")

    def evaluate(self, function, *arguments):
        call = f"(async () => JSON.stringify([await ({function})(...{json.dumps(arguments)})]))()"
        return json.loads(self._script(call)["value"])[0]

    def hover(self, x, y):
        self._point(x, y)

    def click(self, x, y):
        self._point(x, y, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0})

    def key_down(self, key):
        self._key("keyDown", key)

    def key_up(self, key):
        self._key("keyUp", key)

    def choose_file(self, selector, path):
        element = self._script(f"document.querySelector({json.dumps(selector)})")
        self._send("input.setFiles", element={"sharedId": element["sharedId"]}, files=[str(path)])

    def take_problems(self):
        entries = self._events("log.entryAdded")
        self._session.events.clear()
        return [entry["text"] for entry in entries if entry["level"] == "error"]
