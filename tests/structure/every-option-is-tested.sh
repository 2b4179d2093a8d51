# Some test that links must name each implemented option, by one of its spellings and outside comments.
"$PYTHON" - "$ROOT" <<'EOF'
import re
import sys
from pathlib import Path

root = Path(sys.argv[1])
scripts = "\n".join(path.read_text() for path in root.glob("tests/behaviour/**/*.sh"))
scripts = re.sub(r"(?m)^ *# .*", "", scripts).replace("-z,", "-z ")
table = (root / "src/options/table.def").read_text()
options = re.findall(r'(?m)^OPTION\("([^"]+)", "([^"]*)"(.*(?:\n +.*)*)', table)
assert len(options) > 100


def is_named(name, value):
    # A single letter, or a name like --lto-O, may have its value joined on.
    joins = (len(name) == 2 and value) or value[:1].isalpha()
    dashes = "-" if len(name) == 2 else "--?"
    return re.search(rf"(?<![\w-]){dashes}{re.escape(name.lstrip('-'))}" + ("" if joins else r"(?![\w-])"), scripts)


def is_implemented(rest):
    actions = re.findall(r'VALUE\("[^"]*", (\w+)', rest)
    return not actions or set(actions) - {"IGNORE", "REFUSE"}


untested = [
    name
    for name, value, rest in options
    if is_implemented(rest)
    and not any(is_named(spelling, value) for spelling in [name, *re.findall(r'ALIAS\("([^"]+)"', rest)])
]
if untested:
    sys.exit("no test in tests/behaviour names: " + ", ".join(untested))
EOF
