"""Links of version 1 open on what they opened on in the release."""

import pytest

from tests.released import adapter, answers
from tests.released.records import brief, names, read


def in_order(wanted, found):
    """A page may come to show more figures, but none may go."""
    rest = iter(found)
    return all(each in rest for each in wanted)


@pytest.mark.parametrize("page", names("links"))
def test_a_link_opens_whole_on_the_same_figures(page):
    for record in read(f"links/{page}"):
        link = record["ask"]["link"]
        board = adapter.open_link(page, link)
        shown, (result, pinned) = adapter.shown(board), adapter.results(board)
        assert (shown["tab"], shown["notices"]) == (record["tab"], []), link
        # The release counted a code with no meaning as no effect. Such figures are now withheld.
        is_withheld = bool(result and result.withheld)
        if not is_withheld:
            assert brief(answers.chances(result)) == record["chances"], link
        if is_withheld or (pinned and pinned.withheld):
            assert "no meaning yet" in board.view()["html"], link
            continue
        assert in_order(record["figures"], [figure for figure, _ in shown["figures"]]), (
            link,
            shown["figures"],
        )
        assert (pinned and brief(answers.chances(pinned))) == record.get("pinned"), link
        notes = " ".join(note for _, note in shown["figures"])
        assert all(figure in notes for figure in record.get("pinned_figures", ())), (link, notes)
