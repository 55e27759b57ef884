"""Reading a pasted or saved table.

`plain_text`, `web_pages` and `workbooks` each turn one format into the lines of cells that `lines` defines.
`blocks` finds the tables among those lines, `edges` finds a table's rolls, and `reading` puts it together.
`rosters` reads the same lines as a list of units.
"""
