"""First paint, repaint and memory of each dashboard, beside a bare Voila page with one slider.

python -m tests.benchmarks.screen
"""

import tempfile
import time
from pathlib import Path
from statistics import median

import nbformat

from tests.browser.driver import Visitor, chromium, running, wait_until

VISITS = 5
BARE = """
import ipywidgets
slider, label = ipywidgets.IntSlider(max=100), ipywidgets.HTML("<b id=figure>0</b>")
slider.observe(lambda change: setattr(label, "value", f"<b id=figure>{change.new}</b>"), "value")
ipywidgets.VBox([slider, label])
"""
# For each game, a slider and values of it that each change the result.
SLIDERS = {
    "galicia": ("attack", [1, 5, 11, 23, 29, 35]),
    "custoza": ("attacker_cohesion", [4, 7, 10, 5, 9, 6]),
    "close_combat": ("attacker_morale", [0, 5, 1, 6, 2, 7]),
    "korsun": ("infantry_attack", [2, 16, 28, 40, 22, 8]),
}
# Each time runs to the end of the frame in which the change is painted.
TIMERS = """
window.painted = () => new Promise(done => requestAnimationFrame(() => {
    scheduler.postTask(() => done(performance.now()), {priority: "user-blocking"});
}));
window.changed = (element) => new Promise(done => new MutationObserver(done)
    .observe(element, {subtree: true, childList: true, characterData: true}));
"""
MOVE_BARE = """async () => {
    const shown = changed(document.querySelector("#figure").parentElement), start = performance.now();
    const handle = document.querySelector(".noUi-handle");
    handle.dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowRight", bubbles: true}));
    await shown;
    const end = await painted();
    return [end - start, end - start];
}"""
MOVE_OURS = """async ([name, value]) => {
    const slider = document.querySelector(`[type=range][data-name=${name}]`);
    const shown = changed(document.querySelector(".rx-results")), start = performance.now();
    slider.value = value;
    slider.dispatchEvent(new Event("input", {bubbles: true}));
    await shown;
    const table = await painted();
    while (document.querySelector(".rx-drawing")) await new Promise(done => setTimeout(done));
    return [table - start, await painted() - start];
}"""


def one_visit(browser, server, game):
    visitor = Visitor(browser)
    page = visitor.page
    page.add_init_script(TIMERS)
    start = time.perf_counter()
    page.goto(server.url + game, wait_until="commit")
    page.wait_for_selector(".rx-lit" if game else "#figure")
    first = charts = time.perf_counter() - start
    if game:
        page.wait_for_selector(".rx-chart .main-svg")
        charts = time.perf_counter() - start
    name, values = SLIDERS.get(game, ("", range(6)))
    moves = []
    for value in values:
        page.wait_for_timeout(400)
        moves.append(page.evaluate(MOVE_OURS if game else MOVE_BARE, [name, value]))
    memory = max(server.kernels(), key=lambda kernel: kernel.create_time()).memory_info().rss / 1e6
    visitor.leave()
    wait_until(lambda: not game or not server.kernels(), "the kernel has gone")
    visitor.close()
    return first, charts, moves, memory


def main():
    with tempfile.TemporaryDirectory() as folder:
        notebook = Path(folder, "bare.ipynb")
        nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(BARE)]), notebook)
        # The bare page is spared plotly's extension, as ours is.
        lean = "--VoilaConfiguration.extension_denylist=jupyterlab-plotly"
        with (
            running("voila", notebook, lean) as bare,
            running("rule-explorer") as ours,
            chromium() as browser,
        ):
            visits = {game: [] for game in ("", *SLIDERS)}
            for _ in range(VISITS):
                for game, seen in visits.items():
                    seen.append(one_visit(browser, ours if game else bare, game))
    print("| Page | First paint | With charts | Slider to table | Slider to charts | Kernel |")
    print("|---|---|---|---|---|---|")
    for game, seen in visits.items():
        first, with_charts, memory = (median(visit[part] for visit in seen) for part in (0, 1, 3))
        table, charts = (median(move[part] for visit in seen for move in visit[2]) for part in (0, 1))
        if not game:
            bare_first, bare_table = first, table
            print(f"| Bare slider | {first:.1f} s | | {table:.0f} ms | | {memory:.0f} MB |")
            continue
        print(
            f"| {game} | {first:.1f} s ({first / bare_first:.2f}×) | {with_charts:.1f} s "
            f"({with_charts / bare_first:.2f}×) | {table:.0f} ms ({table / bare_table:.2f}×) "
            f"| {charts:.0f} ms | {memory:.0f} MB |"
        )


if __name__ == "__main__":
    main()
