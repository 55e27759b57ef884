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
# For each game: a situation, a slider, five steps of it and then five leaps. Each relights the table.
SLIDERS = {
    "galicia": ("attack=1&defense=2", "attack", [2, 3, 4, 5, 6], [30, 1, 20, 2, 12]),
    "custoza": (
        "attacker_strength=1&defender_strength=2",
        "attacker_strength",
        [2, 3, 4, 5, 6],
        [1, 20, 2, 14, 3],
    ),
    "close_combat": ("attacker_morale=0", "attacker_morale", [1, 2, 3, 4, 5], [10, 0, 9, 1, 8]),
    "korsun": ("infantry_attack=1&defense=1", "infantry_attack", [2, 3, 4, 5, 6], [1, 30, 2, 20, 3]),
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
    query, name, steps, leaps = SLIDERS.get(game, ("", "", range(5), range(5)))
    start = time.perf_counter()
    page.goto(f"{server.url}{game}?v=1&{query}", wait_until="commit")
    page.wait_for_selector(".rx-lit" if game else "#figure")
    first = charts = time.perf_counter() - start
    if game:
        page.wait_for_selector(".rx-plot .main-svg")
        charts = time.perf_counter() - start

    def move(value):
        page.wait_for_timeout(400)
        return page.evaluate(MOVE_OURS if game else MOVE_BARE, [name, value])

    def leap(value):
        """The pointer rests where the click will fall."""
        low, high, width = slider.evaluate("slider => [+slider.min, +slider.max, slider.clientWidth]")
        slider.hover(position={"x": 8 + (width - 16) * (value - low) / (high - low), "y": 8})
        return move(value)

    slider = visitor.field(name) if game else page.locator(".noUi-handle")
    slider.focus()
    stepped = list(map(move, steps))
    leaped = list(map(leap if game else move, leaps))
    if game:  # With another slider in hand, no value of this one is drawn beforehand.
        page.mouse.move(0, 0)
        page.locator("[type=range][data-name^=defen]").first.focus()
    unforeseen = list(map(move, leaps))
    memory = max(server.kernels(), key=lambda kernel: kernel.create_time()).memory_info().rss / 1e6
    visitor.leave()
    wait_until(lambda: not game or not server.kernels(), "the kernel has gone")
    visitor.close()
    return first, charts, memory, stepped, leaped, unforeseen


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
    kinds = " | ".join(f"{kind}: table | charts" for kind in ("Step", "Leap", "Unforeseen"))
    print(f"| Page | First paint | With charts | {kinds} | Kernel |\n|---|{'--:|' * 9}")
    for game, seen in visits.items():
        first, with_charts, memory = (median(visit[part] for visit in seen) for part in range(3))
        moves = [
            [median(move[part] for visit in seen for move in visit[kind]) for part in (0, 1)]
            for kind in (3, 4, 5)
        ]
        if not game:
            bare_first, bare_move = first, median(move[0] for visit in seen for move in visit[3] + visit[4])
            print(f"| Bare slider | {first:.1f} s | | {bare_move:.0f} ms | | | | | | {memory:.0f} MB |")
            continue
        cells = [f"{seconds:.1f} s ({seconds / bare_first:.2f}×)" for seconds in (first, with_charts)]
        for table, charts in moves:
            cells += [f"{table:.0f} ms ({table / bare_move:.1f}×)", f"{charts:.0f} ms"]
        print(f"| {game} | {' | '.join(cells)} | {memory:.0f} MB |")


if __name__ == "__main__":
    main()
