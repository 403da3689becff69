"""One visitor's browser tab."""

from itertools import count
from pathlib import Path

from playwright.sync_api import expect

PATIENCE = 180_000  # milliseconds; a first page may have to compile the loops and train
_WAITS = count()
_ACTIVITY = Path(__file__).with_name("activity.js")
# Streamlit takes this for the browser's Back or Forward, and draws the page that the address names.
_TURN = """address => {
    History.prototype.pushState.call(history, null, '', address);
    dispatchEvent(new PopStateEvent('popstate'));
}"""
_FAILED = '[data-testid="stException"], .chart:has-text("could not be drawn")'


class Tab:
    """`page` is Playwright's, and its methods can be called on the tab itself."""

    def __init__(self, browser, url, width=1280, height=900, dark=False):
        context = browser.new_context(
            viewport={"width": width, "height": height}, color_scheme="dark" if dark else "light", base_url=url
        )
        context.set_default_timeout(PATIENCE)
        context.add_init_script(path=_ACTIVITY)
        self.allowed, self.outside = [url, "blob:", "data:"], []
        # Requests are only watched, since intercepting them would turn the browser's cache off.
        context.on("request", self._watch)
        self.page = context.new_page()

    def beside(self, path):
        """Open another tab of the same browser."""
        other = Tab.__new__(Tab)
        vars(other).update(vars(self), page=self.page.context.new_page())
        return other.open(path)

    def __getattr__(self, name):
        return getattr(self.page, name)

    def open(self, path):
        self.page.goto(f"/{path}")
        return self.settle()

    def turn_to(self, path):
        """Like `open` at a sixth of the cost, since the scripts stay loaded and the session goes on."""
        self.page.evaluate(_TURN, f"/{path}")
        return self.settle()

    def settle(self):
        """Wait until the server has answered every action so far, and the page is drawn and still."""
        self.page.wait_for_function("wait => settled(wait)", arg=next(_WAITS), polling=20)
        return self

    def sign_in(self, key):
        self.page.get_by_role("textbox", name="Access key").fill(key)
        self.press("Open")
        expect(self.page.get_by_role("textbox", name="Access key")).to_have_count(0)
        return self.settle()

    def sign_out(self):
        with self.page.expect_event("load"):
            self.page.get_by_role("button", name="Sign out").click()
        expect(self.page.get_by_role("heading", name="Shapewright")).to_be_visible()
        return self.settle()

    def go(self, name):
        """Switch page by the top bar."""
        self.settle().get_by_test_id("stTopNavLink").filter(has_text=name, visible=True).first.click()
        expect(self.page).to_have_title("Shapewright" if name == "Home" else f"{name} · Shapewright")
        return self.settle()

    def press(self, label):
        """Click the button with this text."""
        text = self.settle().get_by_text(label, exact=True)
        self.page.locator("button").filter(has=text, visible=True).first.click()
        return self.settle()

    def pick(self, label, option):
        """Choose from a select box."""
        self.settle().get_by_role("combobox", name=label).first.click()
        self.page.get_by_role("option", name=option).first.click()
        return self.settle()

    def nudge(self, label, steps=1):
        """Move a slider."""
        self.settle()
        for _ in range(abs(steps)):
            self.page.get_by_role("slider", name=label).first.press("ArrowRight" if steps > 0 else "ArrowLeft")
        return self.settle()

    def drop(self, label, *files):
        """Give files to the uploader with this label, and wait until the server has taken them."""
        uploader = self.settle().get_by_test_id("stFileUploader").filter(has_text=label)
        widget = uploader.locator("input[type=file]").element_handle()
        widget.set_input_files(files)
        self.page.wait_for_function("widget => !widget.isConnected", arg=widget)
        return self.settle()

    def click_plot(self, plot, x, y):
        """Click a Plotly chart at a place in the window. A click picks what is hovered, and hovering lags."""
        element = plot.element_handle()
        self.page.mouse.move(0, 0)
        self.page.wait_for_function("plot => !plot._hoverdata?.length", arg=element)
        self.page.mouse.move(x, y)
        self.page.wait_for_function("plot => plot._hoverdata?.length", arg=element)
        self.page.mouse.down()
        self.page.mouse.up()
        return self.settle()

    def faults(self):
        return self.outside + self.page.locator(_FAILED).all_inner_texts()

    def _watch(self, request):
        if not request.url.startswith(tuple(self.allowed)):
            self.outside.append(f"Outside request: {request.url}")
