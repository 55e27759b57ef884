import pytest

from explorer.gamefile.shipped import BUILT_IN
from tests.games.pages import FOLDER, page


@pytest.mark.parametrize("key", BUILT_IN)
def test_each_games_page_matches_its_declarations(key):
    written = (FOLDER / f"{key}.md").read_text(encoding="utf-8")
    assert written == page(key), "Run: python -m tests.games.pages"
