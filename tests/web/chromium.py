"""Chromium, driven through Playwright."""

import contextlib

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextlib.contextmanager
def chromium(path):
    """Yields a function that opens a `ChromiumTab`."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=FLAGS)

        def open_tab(width, height, touch, folder):
            size = {"width": width, "height": height}
            return ChromiumTab(
                browser.new_context(viewport=size, has_touch=touch, is_mobile=touch), touch, folder
            )

        yield open_tab
        browser.close()


class ChromiumTab:
    """A tab of a browser profile. Downloads go to `folder`."""

    def __init__(self, profile, touch, folder):
        self.page = profile.new_page()
        self._devtools = profile.new_cdp_session(self.page)
        self._problems, self._touch, self._folder = [], touch, folder
        self.page.set_default_timeout(120_000)
        self.page.on("console", self._on_console)
        self.page.on("pageerror", lambda error: self._problems.append(str(error)))
        own = ("http://127.0.0.1:", "blob:http://127.0.0.1:")
        self.page.on("request", lambda sent: sent.url.startswith(own) or self._problems.append(sent.url))

    def _on_console(self, line):
        # The page shows a refused request itself.
        if line.type == "error" and "/api/" not in line.location["url"]:
            self._problems.append(line.text)

    @contextlib.contextmanager
    def sibling(self):
        """Another tab of the same profile."""
        tab = ChromiumTab(self.page.context, self._touch, self._folder)
        with contextlib.closing(tab.page):
            yield tab
            assert tab.take_problems() == []

    @contextlib.contextmanager
    def slowed(self, times):
        self._devtools.send("Emulation.setCPUThrottlingRate", {"rate": times})
        try:
            yield
        finally:
            self._devtools.send("Emulation.setCPUThrottlingRate", {"rate": 1})

    def click_late(self, x, y, count, began):
        """A click that the hand made at the time `began`, and that a busy machine delivers only now."""
        click = {"x": x, "y": y, "button": "left", "clickCount": count, "timestamp": began}
        for kind in ("mousePressed", "mouseReleased"):
            self._devtools.send("Input.dispatchMouseEvent", click | {"type": kind})

    def enter_late(self, began):
        enter = {"key": "Enter", "text": "\r", "windowsVirtualKeyCode": 13, "timestamp": began}
        for kind in ("keyDown", "keyUp"):
            self._devtools.send("Input.dispatchKeyEvent", enter | {"type": kind})

    def go_to(self, address):
        self.page.goto(address)

    def evaluate(self, function, *arguments):
        return self.page.evaluate(f"given => ({function})(...given)", list(arguments))

    def hover(self, x, y):
        self.page.mouse.move(x, y)

    def click(self, x, y):
        (self.page.touchscreen.tap if self._touch else self.page.mouse.click)(x, y)

    def key_down(self, key):
        """While the key is down already, this is a repeat."""
        self.page.keyboard.down(key)

    def key_up(self, key):
        self.page.keyboard.up(key)

    def choose_file(self, selector, path):
        self.page.set_input_files(selector, path)

    def download(self, start):
        with self.page.expect_download() as download:
            start()
        path = self._folder / download.value.suggested_filename
        download.value.save_as(path)
        return path

    def take_problems(self):
        """The script errors, and the requests to other sites, since the last call."""
        problems, self._problems = self._problems, []
        return problems
