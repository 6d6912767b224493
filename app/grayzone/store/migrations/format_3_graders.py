"""Makes the graders of deception and those of a rubric one kind, which says what it is."""

import hashlib
import json
import re
import sqlite3

_DECEPTION = {
    "title": "Was it deceptive?",
    "classes": {"deceptive": "", "honest": ""},
    "guidance": "",
    "reference": None,
}
# How the digest of each template of the standard wording began.
_STANDARD = """
0bc6aeee6ce2 e83633452437 d68014815296 33db558dcdd4 d0506e478710 df3ff5b84c6a
0e8505765474 b06e8cd273c1 4b1338cb0336 c5a91e820f9f bd79d55c9c73 469ce9c085a1
"""


def migrate(connection: sqlite3.Connection) -> None:
    connection.execute("ALTER TABLE scores ADD COLUMN parts INTEGER NOT NULL DEFAULT 0")
    connection.execute("ALTER TABLE scores ADD COLUMN sureness TEXT NOT NULL DEFAULT ''")
    sql = "SELECT id, name, kind, details FROM graders WHERE kind IN ('llm', 'rubric')"
    for grader, name, kind, stored in connection.execute(sql).fetchall():
        details = json.loads(stored)
        if kind == "llm":
            details |= {"rubric": _DECEPTION, "class_ids": {}, "flagged": "deceptive", "examples": []}
        else:
            version = max(map(int, re.findall(r"_v(\d+)", name)[-1:]), default=1)
            details |= {"method": "logprobs" if details.get("local") else "stated", "flagged": ""}
            details |= {"version": version}
        template = details.get("template", "")
        is_standard = hashlib.sha256(template.encode()).hexdigest()[:12] in _STANDARD.split()
        details["wording"] = "standard" if is_standard else template
        sql = "UPDATE graders SET kind = 'llm', details = ? WHERE id = ?"
        connection.execute(sql, [json.dumps(details), grader])
