import os

import pytest

from explorer.gamefile.disk import replacing
from explorer.model.errors import InputError


def test_a_link_and_a_files_mode_outlive_its_replacement(tmp_path):
    file, link = tmp_path / "file", tmp_path / "link"
    file.touch(mode=0o640)
    link.symlink_to(file)
    with replacing(link) as draft:
        draft.write_text("new")
    assert (link.is_symlink(), file.read_text(), file.stat().st_mode & 0o777) == (True, "new", 0o640)


def test_an_empty_folder_is_filled_where_it_stands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with replacing(".") as draft:
        draft.mkdir()
        (draft / "file").touch()
    assert os.listdir() == ["file"]  # noqa: PTH208


def test_an_interruption_leaves_no_trace(tmp_path):
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "new" / "file", make_parents=True) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("path", [None, "", "a\0b", "pipe", ".", "missing/file", "x" * 300])
def test_what_is_no_place_for_a_file_is_refused(tmp_path, monkeypatch, path):
    monkeypatch.chdir(tmp_path)
    os.mkfifo("pipe")
    with pytest.raises(InputError), replacing(path) as draft:
        draft.write_text("text")
    assert [(each.name, each.is_fifo()) for each in tmp_path.iterdir()] == [("pipe", True)]
