"""A page in a real browser. It notes every console message, error, request and breach of policy."""

import json
import time

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

from tests import needs

WIDE, NARROW = (1280, 800), (390, 740)
_PATIENCE, _WALK_PATIENCE = 20, 600
_REPORT_BREACHES = """() => addEventListener(
    "securitypolicyviolation", (event) => console.error(event.violatedDirective))"""
_SEEN = """const seen = (selector) =>
    [...document.querySelectorAll(selector)].filter((node) => node.checkVisibility());"""
_WHEN_IDLE = """const wait = () => setTimeout(
    () => (document.querySelector("[aria-busy]") ? wait() : arguments[0]())); wait()"""


def _chromium(downloads):
    options = webdriver.ChromeOptions()
    options.binary_location, options.enable_bidi = needs.program("chromium"), True
    # Its sandbox does not start in a container.
    for flag in ("--headless", "--no-sandbox", "--disable-dev-shm-usage", "--disable-gpu"):
        options.add_argument(flag)
    # It would ignore a change of address after 200 in ten seconds, and the tests are that quick.
    options.add_argument("--disable-ipc-flooding-protection")
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    return webdriver.Chrome(options, webdriver.ChromeService(needs.program("chromedriver")))


def _firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = needs.program("firefox-esr"), True
    options.add_argument("-headless")
    preferences = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
        # It is to start no process that the page does not need.
        "dom.ipc.processPrelaunch.enabled": False,
        "ui.prefersReducedMotion": 1,
    }
    for name, value in preferences.items():
        options.set_preference(name, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(needs.program("geckodriver")))


BROWSERS = {"chromium": _chromium, "firefox": _firefox}
# For what does not depend on a browser's layout or its policies.
one_browser = pytest.mark.parametrize("browser", ["chromium"], indirect=True)


class Page:
    def __init__(self, name, downloads):
        self.name, self.driver, self._downloads = name, BROWSERS[name](downloads), downloads
        self.driver.set_script_timeout(_WALK_PATIENCE)
        self.faults, self._opened, self._size = [], set(), None
        script = self.driver.script
        script.add_console_message_handler(lambda entry: self.faults.append(entry.text))
        script.add_javascript_error_handler(lambda entry: self.faults.append(entry.text))
        script.add_preload_script(_REPORT_BREACHES)
        self.driver.network.add_event_handler("before_request_sent", self._note_request)

    def _note_request(self, event):
        url = event["request"]["url"]
        # These leave no browser. Firefox draws a list's bullets with a font of its own, as data.
        if not url.startswith((*self._opened, "blob:", "data:")):
            self.faults.append(url)

    def open(self, file, address="", size=WIDE):
        if size != self._size:
            viewport = dict(zip(("width", "height"), size, strict=True))
            window = self.driver.current_window_handle
            self.driver.browsing_context.set_viewport(context=window, viewport=viewport)
        self._size = size
        url = file if isinstance(file, str) else file.as_uri()
        is_open = self.driver.current_url.startswith(url)
        self._opened |= {url, url.replace("/index.html", "/polydrift-data-")}
        if is_open:
            self.run("history.replaceState(null, '', arguments[0])", address or "#")
            self.reload()
        else:
            self.driver.get(url + address)
            self._settle()

    def reload(self):
        self.driver.refresh()
        self._settle()

    def _settle(self):
        """Wait until nothing is loading, as a reader does."""
        self.driver.execute_async_script(_WHEN_IDLE)

    def run(self, script, *arguments):
        return self.driver.execute_script(_SEEN + script, *arguments)

    def read(self, selector, what="textContent"):
        """A property of each element that is drawn."""
        return self.run(f"return seen(arguments[0]).map((node) => node.{what})", selector)

    def expect(self, selector, wanted, what="textContent"):
        """`wanted` is a list of all, or words that one of them has."""

        def holds():
            found = self.read(selector, what)
            return found == wanted if isinstance(wanted, list) else any(wanted in x for x in found)

        assert _soon(holds), (selector, self.read(selector, what))

    def find(self, selector, words=""):
        script = "return seen(arguments[0]).find((node) => node.textContent.includes(arguments[1]))"
        node = _soon(lambda: self.run(script, selector, words))
        assert node, (selector, words)
        self.run("arguments[0].scrollIntoView({block: 'center'})", node)
        return node

    def click(self, selector, words=""):
        self.find(selector, words).click()
        self._settle()

    def double_click(self, selector, words=""):
        ActionChains(self.driver, duration=0).double_click(self.find(selector, words)).perform()

    def choose(self, selector, value):
        Select(self.find(selector)).select_by_value(value)
        self._settle()

    def press(self, *keys, shift=False):
        """Each argument's keys at once."""
        for key in keys:
            actions = ActionChains(self.driver)
            if shift:
                actions.key_down(Keys.SHIFT).send_keys(key).key_up(Keys.SHIFT).perform()
            else:
                actions.send_keys(key).perform()
            self._settle()

    def is_in_sight(self, selector):
        script = """const box = seen(arguments[0])[0].getBoundingClientRect();
            const hit = document.elementFromPoint(box.left + box.width / 2, box.top + 8);
            return Boolean(hit?.closest(arguments[0]))"""
        return self.run(script, selector)

    def stored(self, key, value):
        self.run("localStorage.setItem(...arguments)", key, json.dumps(value))

    def export(self, file):
        self.click("#export")
        saved = self._downloads / "verdicts.csv"
        assert _soon(lambda: [*self._downloads.iterdir()] == [saved] and saved.stat().st_size)
        return saved.rename(file)


def _soon(check):
    deadline = time.monotonic() + _PATIENCE
    while not (outcome := check()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return outcome
