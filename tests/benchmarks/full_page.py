"""The full page beside the served dashboard, in one run.

python -m tests.benchmarks.full_page
"""

import subprocess
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

from explorer.gamefile.shipped import FOLDER
from tests.benchmarks.screen import MOVE_OURS, SLIDERS, TIMERS
from tests.browser.driver import BIN, Visitor, chromium, running

VISITS = 5
ATTACKERS = "20 infantry, 8 artillery, 9 tank, 5 fighter, 3 bomber"
DEFENDERS = "26 infantry, 5 artillery, 6 tank, 5 fighter, bomber"
# The most that the page may take, in times of the served dashboard's.
TARGETS = {
    "First figures": 1,
    "Live, with charts": 1.5,
    "An unforeseen move": 1,
    "A sweep of 10,000": 4,
    "A battle of 45 against 43": 4,
}
MOST_MEGABYTES, MOST_BUILD_SECONDS = 22, 5

# Sends an action as any button does, and waits until its figures and charts are drawn.
ACT = """async ([act, name, value]) => {
    const button = Object.assign(document.createElement("button"), {value});
    Object.assign(button.dataset, {act, name});
    document.querySelector(".rx-page").append(button);
    const start = performance.now();
    button.click();
    do await new Promise(done => setTimeout(done, 5));
    while (document.querySelector(".rx-waiting, .rx progress, .rx-drawing"));
    return await painted() - start;
}"""


def wide_galicia(folder):
    """Galicia with both strengths from 1 to 100, so that its sweep has 10,000 points."""
    text = (FOLDER / "galicia.toml").read_text("utf-8")
    for low in (0, 1):
        text = text.replace(f'"Strength", from = {low}, to = 40', '"Strength", from = 1, to = 100')
    file = Path(folder, "wide.toml")
    file.write_text(text, "utf-8")
    return file


def publish(game, file):
    """The seconds that the command takes."""
    start = time.perf_counter()
    subprocess.run([BIN / "rule-explorer", "publish", game, file], check=True, capture_output=True)
    return time.perf_counter() - start


def time_galicia(visitor, url):
    page = visitor.page
    start = time.perf_counter()
    page.goto(url, wait_until="commit")
    page.wait_for_selector(".rx-lit")
    times = {"First figures": 1000 * (time.perf_counter() - start)}
    page.wait_for_selector(".rx-plot .main-svg")
    page.wait_for_selector("[type=range]:enabled")
    times["Live, with charts"] = 1000 * (time.perf_counter() - start)

    _, name, _, leaps = SLIDERS["galicia"]
    visitor.set("defense", 2)
    # With another slider in hand, no value of this one is drawn beforehand.
    visitor.field("defense").focus()
    moves = []
    for value in leaps:
        page.wait_for_timeout(400)
        table, _ = page.evaluate(MOVE_OURS, [name, value])
        moves.append(table)
    return times | {"An unforeseen move": median(moves)}


def time_sweep(visitor, url):
    visitor.open(url).page.wait_for_selector(".rx-plot .main-svg")
    visitor.page.wait_for_timeout(1000)
    milliseconds = visitor.page.evaluate(ACT, ["tab", "", "sweep"])
    heatmap, *_ = visitor.chart("sweep")
    assert len(heatmap["x"]) * len(heatmap["y"]) == 10_000
    return {"A sweep of 10,000": milliseconds}


def time_battle(visitor, url):
    link = urlencode({"v": 1, "attackers": "30 infantry", "defenders": DEFENDERS})
    before = visitor.open(f"{url}?{link}").headlines()
    visitor.charts()
    visitor.page.evaluate("scrollTo(0, 0)")
    visitor.page.wait_for_timeout(1000)
    milliseconds = visitor.page.evaluate(ACT, ["set", "attackers", ATTACKERS])
    assert visitor.headlines() != before
    return {"A battle of 45 against 43": milliseconds}


def report(name, served, page, ratio, most, met):
    print(f"| {name} | {served} | {page} | {ratio} | {most} | {'met' if met else 'missed'} |")


def main():
    times = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        games = {time_galicia: "galicia", time_sweep: wide_galicia(folder), time_battle: "land_battle"}
        urls = {}
        for timer, game in games.items():
            file = Path(folder, f"{timer.__name__}.html")
            publish(game, file)
            urls[timer, "page"] = file.as_uri()
            urls[timer, "served"] = stack.enter_context(running("rule-explorer", "serve", game)).url
        file = Path(folder, "galicia.html")
        seconds = median(publish("galicia", file) for _ in range(VISITS))
        megabytes = file.stat().st_size / 1e6

        browser = stack.enter_context(chromium())
        for _ in range(VISITS):
            for (timer, host), url in urls.items():
                visitor = Visitor(browser)
                visitor.page.add_init_script(TIMERS)
                for name, milliseconds in timer(visitor, url).items():
                    times[name, host].append(milliseconds)
                visitor.close()

    print("| | Served | Full page | Times | At most | |\n|---|--:|--:|--:|--:|---|")
    for name, most in TARGETS.items():
        served, page = median(times[name, "served"]), median(times[name, "page"])
        report(
            name, f"{served:,.0f} ms", f"{page:,.0f} ms", f"{page / served:.2f}", most, page <= most * served
        )
    report("The file", "", f"{megabytes:.1f} MB", "", f"{MOST_MEGABYTES} MB", megabytes < MOST_MEGABYTES)
    report("Building it", "", f"{seconds:.1f} s", "", f"{MOST_BUILD_SECONDS} s", seconds < MOST_BUILD_SECONDS)


if __name__ == "__main__":
    main()
