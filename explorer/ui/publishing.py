"""The tab, reached from the Export menu, that builds a page with no server."""

from dataclasses import dataclass

from markupsafe import Markup

from explorer.core.inputs import Flag
from explorer.core.notation import bare
from explorer.ui.controls import grouped, option
from explorer.ui.exports import PUBLISH_TAB, offer
from explorer.ui.html import Child, button, card, tag
from explorer.ui.layout import side_by_side
from explorer.ui.live_controls import LiveControls, live_values, usual_controls
from explorer.ui.notes import picked_note
from explorer.ui.page import Feature, Page
from explorer.ui.session import Action, Session
from explorer.ui.standalone import plot_options, standalone_page


@dataclass
class _Build:
    wanted: bool = False
    job: object = None  # All that the page being built rests on.
    html: str = ""


def _tab(page: Page) -> Markup:
    session = page.session
    procedure, usual = session.procedure, usual_controls(session.procedure, session.situation)
    flags = {
        name: Flag(
            f"{bare(each.label)}: {len(live_values(procedure, session.situation, name))} values",
            group=each.group,
            name=f"live.{name}",
            default=name in usual,
        )
        for name, each in procedure.inputs.items()
        if each.values()
    }
    varied = tuple(name for name, flag in flags.items() if page.option(flag))
    job = (
        session.game,
        procedure.key,
        session.situation,
        varied,
        session.pinned(),
        *plot_options(session).items(),
    )

    def body() -> Child:
        count = LiveControls(procedure, session.situation, varied).count
        words = (
            f"One HTML file of the {procedure.title} tab that opens from disk, with no network. "
            "It opens on what you have now, with any edited cells, baseline and picked column. "
            f"The ticked controls stay live and the others are fixed, which makes {count:,} situations. "
            "Dice, editing and the other tabs' figures are left out."
        )
        step = button("Build the page", "build-page")
        build = session.state(_Build)
        if build.wanted:
            build.wanted, build.job = False, job
        if build.job == job:
            build.html = html = page.run(("page", job), lambda: standalone_page(session, varied))
            step = button(f"Download the page ({len(html) / 1e6:.1f} MB)", "download-page")
        return card(
            "A page with no server", tag("div.rx-stack", tag("p", words), tag("div", step)), key="publish"
        )

    controls = tag("h3", "Live controls"), grouped(flags.values(), lambda flag: option(page, flag))
    return side_by_side(controls, body, key=PUBLISH_TAB, note=picked_note(page))


def _build(session: Session, action: Action) -> None:
    session.state(_Build).wanted = True


def _download(session: Session, action: Action) -> None:
    offer(session, session.procedure.key, "html", session.state(_Build).html.encode())


PUBLISHING = Feature(
    key=PUBLISH_TAB,
    title="Publish",
    tab=_tab,
    listed=False,
    actions={
        "build-page": _build,
        "download-page": _download,
    },
)
