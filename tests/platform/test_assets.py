import re
import subprocess
import sys
from collections import Counter

from causalprism_dash.callbacks.assets import ASSETS
from causalprism_dash.figures.glossary import TERMS

HOST = """
import sys, dash, causalprism_dash as cp
app = dash.Dash("host")
cp.register(app)
print(len(app.callback_map), *{"numba", "sklearn", "scipy", "semopy", "causallearn", "distributed"} & set(sys.modules))
"""


def test_registering_adds_no_callback_and_imports_no_engine():
    assert subprocess.check_output([sys.executable, "-c", HOST], text=True).strip() == "0"


def test_no_style_reaches_the_hosts_own_elements():
    for sheet in ASSETS.rglob("*.css"):
        text = re.sub(
            r"/\*.*?\*/|@keyframes[^{]*\{(?:[^{}]*\{[^{}]*\})*\s*\}", "", sheet.read_text("utf-8"), flags=re.S
        )
        for selectors in re.findall(r"(?:^|(?<=[{}]))\s*([^@{}\s][^{}]*)\{", text):
            unscoped = [one for one in re.split(r",(?![^()]*\))", selectors) if ".cp" not in one]
            assert not unscoped, sheet.name


def test_each_term_is_explained_once():
    terms = Counter(
        term for file in TERMS.glob("*.json") for term in re.findall(r'^\s*"(.*?)":', file.read_text("utf-8"), re.M)
    )
    assert terms
    assert [term for term, count in terms.items() if count > 1] == []
