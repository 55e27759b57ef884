"""The reader needs neither pandas nor lxml."""

import subprocess
import sys

from tests.files.formats import xlsx

# Beautiful Soup and openpyxl load lxml wherever they find it, so both libraries are made to look absent.
PROGRAM = """
import sys
sys.modules["pandas"] = sys.modules["lxml"] = None
import explorer

for path in sys.argv[1:]:
    combat = explorer.read_table(path).game("1d6").procedure("combat")
    print(combat(attack=8, defense=4).distribution("result")["DE"])
try:
    explorer.read_table(3)
except explorer.ExplorerError:
    print("refused")
"""


def test_every_format_is_read_with_neither(tmp_path):
    files = {
        "crt.csv": "Dé;1:1;2:1\n1–4;AE;EX\n5–6;AR;DE\n".encode("cp1252"),
        "crt.md": b"|Die|1:1|2:1|\n|-|-|-|\n|1-4|AE|EX|\n|5-6|AR|DE|\n",
        "crt.html": b"<table><tr><th>Die<th>1:1<th>2:1<tr><td>1-4<td>AE<td>EX<tr><td>5-6<td>AR<td>DE",
        "crt.xlsx": xlsx([("Die", "1:1", "2:1"), ("1-4", "AE", "EX"), ("5-6", "AR", "DE")]),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    command = [sys.executable, "-c", PROGRAM, *(tmp_path / name for name in files)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.stdout.split() == ["1/3", "1/3", "1/3", "1/3", "refused"], done.stderr
