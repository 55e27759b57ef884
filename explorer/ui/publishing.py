"""The tab, reached from the Export menu, that builds a page with no server."""

from markupsafe import Markup

from explorer.core.inputs import Flag
from explorer.core.notation import bare
from explorer.ui.controls import grouped, option
from explorer.ui.html import Child, button, card, tag
from explorer.ui.layout import side_by_side
from explorer.ui.page import Feature, Page
from explorer.ui.session import Action, Session
from explorer.ui.sharing import PUBLISH_TAB, offer
from explorer.ui.standalone import check_controls, count_situations, standalone_page, usual_controls


def _tab(page: Page) -> Markup:
    session = page.session
    procedure, usual = session.procedure, usual_controls(session.procedure)
    flags = {
        name: Flag(
            f"{bare(each.label)}: {len(each.values())} values",
            group=each.group,
            name=f"live.{name}",
            default=name in usual,
        )
        for name, each in procedure.inputs.items()
        if each.values()
    }
    varied = tuple(name for name, flag in flags.items() if page.option(flag))
    job = (session.game, procedure.key, session.situation, varied)

    def body() -> Child:
        check_controls(procedure, varied)
        words = (
            f"One HTML file of the {procedure.title} tab that opens from disk, with no network. "
            "The ticked controls stay live; the others are fixed as you have them now. "
            f"It will hold {count_situations(procedure, varied):,} situations."
        )
        step = button("Build the page", "build-page")
        if session.scratch.pop("page-wanted", False):
            session.scratch["page-job"] = job
        if session.scratch.get("page-job") == job:
            session.scratch["page"] = html = page.run(("page", job), lambda: standalone_page(*job))
            step = button(f"Download the page ({len(html) / 1e6:.1f} MB)", "download-page")
        return card(
            "A page with no server", tag("div.rx-stack", tag("p", words), tag("div", step)), key="publish"
        )

    controls = tag("h3", "Live controls"), grouped(flags.values(), lambda flag: option(page, flag))
    return side_by_side(controls, body, key=PUBLISH_TAB)


def _download(session: Session, action: Action) -> None:
    offer(session, session.procedure.key, "html", session.scratch["page"].encode())


PUBLISHING = Feature(
    key=PUBLISH_TAB,
    title="Publish",
    tab=_tab,
    listed=False,
    actions={
        "build-page": lambda session, action: session.scratch.update({"page-wanted": True}),
        "download-page": _download,
    },
)
