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
        yield lambda *arguments: ChromiumTab(browser, *arguments)
        browser.close()


class ChromiumTab:
    """A tab with a profile of its own. Downloads go to `folder`."""

    def __init__(self, browser, width, height, touch, folder):
        size = {"width": width, "height": height}
        self.page = browser.new_context(viewport=size, has_touch=touch, is_mobile=touch).new_page()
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
