"""--report, in headless Chromium, and its marks as --labels."""

import csv
import json
import os
import shutil
import stat
import subprocess
import time
from pathlib import Path

import pytest

HOSTILE = """</script><script>document.title='run'</script><img src=x onerror="alert(1)">&amp;"""
IDS = ['=1+1,"a"', "<b>b</b>", "'-c", "d\ne"]


class Browser:
    """Speaks the DevTools protocol through two pipes."""

    def __init__(self, folder):
        self.number = 0
        self.session = None
        self.events = []
        self.unread = b""
        flags = "--headless --no-sandbox --disable-gpu --disable-background-networking"
        script = f'exec chromium {flags} --remote-debugging-pipe "$0" 3<&0 4>&1 >/dev/null 2>&1'
        self.process = subprocess.Popen(
            ["sh", "-c", script, f"--user-data-dir={folder}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )

    def receive(self):
        while b"\0" not in self.unread:
            more = self.process.stdout.read(1 << 16)
            assert more, "Chromium has ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(text))
        return self.events[-1]

    def call(self, method, **parameters):
        self.number += 1
        request = {"id": self.number, "method": method, "params": parameters}
        request |= {"sessionId": self.session} if self.session else {}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.number:
            pass
        return reply["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, path):
        self.session = None
        self.call("Browser.setDownloadBehavior", behavior="allow", downloadPath=os.getcwd())
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)["sessionId"]
        for domain in "Page", "Runtime", "Network":
            self.call(f"{domain}.enable")
        self.events = []
        address = Path(path).resolve().as_uri()
        self.call("Page.navigate", url=address)
        while not self.seen("Page.loadEventFired"):
            self.receive()
        assert [each["request"]["url"] for each in self.seen("Network.requestWillBeSent")] == [
            address
        ]

    def value(self, expression):
        result = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in result and not self.seen("Runtime.exceptionThrown")
        return result["result"].get("value")

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll({selector!r})].map(e => e.textContent)")

    def press(self, keys):
        for key in keys:
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, text=key)

    def save(self):
        self.press("s")
        for _ in range(600):
            if Path("labels.csv").exists():
                return Path("labels.csv").rename("saved.csv")
            time.sleep(0.05)
        raise TimeoutError("the page saved nothing")


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not shutil.which("chromium"):
        pytest.skip("needs chromium")
    browser = Browser(tmp_path_factory.mktemp("profile"))
    with browser.process:
        yield browser
        browser.session = None
        browser.call("Browser.close")


def write(path, rows):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def read(path):
    with open(path, newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file))


@pytest.fixture(autouse=True)
def shops(in_scratch_folder):
    names = [f"{HOSTILE} Bakery", f"{HOSTILE} Bakary", "Northgate Cycles", "Northgate Cycle"]
    towns = ["Ely", "Ely", "Leeds", ""]
    write("shops.csv", [["id", "<i>name</i>", "town"], *zip(IDS, names, towns, strict=True)])


LINK = ("shops.csv", "--id", "id", "--link", "--quiet")


def links(ssjoin, *options):
    lines = ssjoin(*LINK, "--output-format=jsonl", *options).splitlines()
    return {(row["left"], row["right"]) for row in map(json.loads, lines)}


def test_markup_stays_text_and_differences_are_marked(ssjoin, browser):
    ssjoin(*LINK, "--clusters", "--report", "page.html")
    browser.open("page.html")
    assert browser.value("document.title") == "shops.csv"
    assert browser.value("document.querySelectorAll('img, i, td b, th b').length") == 0
    assert {f"{HOSTILE} Bakery", "Northgate Cycle", "0"} <= set(browser.texts("#pairs td"))
    assert {*IDS, "<i>name</i>", "evidence"} <= set(browser.texts("#pairs th"))
    assert sorted(browser.texts("#pairs mark")) == ["Bakary", "Bakery", "s"]
    assert browser.texts("#weights td:first-child") == ["<i>name</i>", "town"]
    assert [text[:7] for text in browser.texts("summary")] == ["2 rows:"] * 2


def test_marks_are_saved_obeyed_and_kept(ssjoin, browser):
    assert links(ssjoin, "--report", "page.html") == {tuple(IDS[:2]), tuple(IDS[2:])}
    browser.open("page.html")
    browser.press("ynkunjy")
    header, *rows = read(browser.save())
    assert header == ["left", "right", "match"]
    assert sorted(row[:2] for row in rows) == [["''-c", "d\ne"], ['\'=1+1,"a"', "<b>b</b>"]]
    [right] = (row for row in rows if row[2] == "1")
    kept = links(ssjoin, "--labels", "saved.csv", "--report", "again.html")
    assert [pair[1] for pair in kept] == [right[1]]
    browser.open("again.html")
    assert sorted(read(browser.save())[1:]) == sorted(rows)


def test_without_ids_the_marks_name_records_by_number(ssjoin, browser):
    link = ("shops.csv", "--column=2", "--link", "--quiet")
    ssjoin(*link, "--report", "page.html")
    browser.open("page.html")
    browser.press("nn")
    header, *rows = read(browser.save())
    assert header == ["left_record", "right_record", "match"]
    assert sorted(rows) == [["1", "2", "0"], ["3", "4", "0"]]
    assert ssjoin(*link, "--labels", "saved.csv") == ""


def test_the_cut_moves_and_counts_what_a_threshold_would_keep(ssjoin, browser):
    Path("in").write_text("".join(" ".join(map(str, range(i, i + 9))) + "\n" for i in range(60)))
    join = ("in", "--tokens", "words", "--quiet")
    ssjoin(*join, "-t", "0.3", "--report", "page.html")
    browser.open("page.html")
    for slider, cut in (60, "0.60"), (10, "0.30"):
        browser.value(
            f"{{ const e = byId('cut'); e.value = {slider}; e.dispatchEvent(new Event('input')) }}"
        )
        pairs = ssjoin(*join, "-t", cut, "--count").strip()
        assert browser.texts("#at-cut") == [
            f"A cut of {cut} keeps {pairs} pairs. To use it, give -t {cut}"
        ]


@pytest.mark.parametrize("link", [[], ["--link"]])
@pytest.mark.parametrize(
    "answer", ["--dedup", "--clusters", "--unmatched", "--count", "--all-left", "shops.csv"]
)
def test_every_answer_has_a_report_and_stays_the_same(ssjoin, browser, link, answer):
    join = ("shops.csv", answer, *link, "--column=2", "-t", "0.5", "--quiet")
    assert ssjoin(*join, "--report", "page.html") == ssjoin(*join)
    browser.open("page.html")
    assert "Northgate Cycle" in browser.texts("#pairs td")


def test_no_pairs_is_a_page_too(ssjoin, browser):
    Path("empty").write_text("")
    ssjoin("empty", "--link", "--report", "page.html", "--quiet")
    browser.open("page.html")
    browser.press("yjn")
    assert browser.texts("#pairs") == ["There are none."]


def test_the_page_is_small_and_as_private_as_its_input(ssjoin):
    filler = "é" * 3000
    Path("in").write_text("".join(f"{filler} {i * i} {i}\n" for i in range(400)), encoding="utf-8")
    os.chmod("in", 0o600)
    ssjoin("in", "-t", "0.01", "--report", "page.html", "--count")
    assert len(Path("page.html").read_text(encoding="utf-8")) < 1_000_000
    assert stat.S_IMODE(os.stat("page.html").st_mode) == 0o600


def test_a_report_replaces_no_table(ssjoin):
    assert "ends in .html" in ssjoin.fails(2, *LINK, "--report", "shops.csv")
    assert "also the output" in ssjoin.fails(2, *LINK, "--report", "a.html", "-o", "a.html")
