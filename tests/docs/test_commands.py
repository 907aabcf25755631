"""The manual's commands work.

A page's ```sh blocks run as one script, which must print its ```output blocks. No other is run.
"""

import re

import pytest

from tests.acceptance.support import ADMIN_KEY, COMMAND, Server, new_database
from tests.installing import ROOT, outside_environment, require, run

# The commands of operations.md start, stop and replace services, and have tests of their own.
PAGES = sorted(set(ROOT.glob("docs/**/*.md")) - {ROOT / "docs" / "operations.md"})
PUBLIC_DATA = ("japan_gdp_nominal.csv",)

# An HTTP error stops the script. A decision, which is exit code 3 to 5, does not.
STRICT = """
set -euo pipefail
shopt -s inherit_errexit
curl() { command curl --fail-with-body "$@"; }
factorscreen() { command factorscreen "$@" || (( 3 <= $? && $? <= 5 )); }
"""


def blocks(page, language="sh"):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def follow(page, server, folder):
    """Run the page's commands in an empty folder, and give what they print."""
    require("bash", "curl", "jq")
    env = outside_environment(COMMAND.parent) | {"PYTHONPATH": str(ROOT)}
    for prefix in ("", "FACTORSCREEN_"):
        env |= {f"{prefix}URL": server.url, f"{prefix}KEY": ADMIN_KEY}
    env["FACTORSCREEN_DATA_DIR"] = str(folder)
    return run("bash", "-c", STRICT + "\n".join(blocks(page)), cwd=folder, env=env)


@pytest.mark.parametrize("page", [*filter(blocks, PAGES)], ids=lambda page: page.stem)
def test_the_commands_of_a_page_succeed(page, server, tmp_path, request):
    for name in PUBLIC_DATA:
        if name in "".join(blocks(page)):
            (tmp_path / name).symlink_to(request.getfixturevalue("shared") / "data/series" / name)
    printed = follow(page, server, tmp_path)
    assert printed
    for shown in blocks(page, "output"):
        assert shown in printed


def test_the_commands_of_the_readme_succeed_against_the_demo(tmp_path):
    with new_database(tmp_path, None) as url, Server(tmp_path, url, "--demo") as demo:
        assert bool(follow(ROOT / "README.md", demo, tmp_path)) == bool(blocks(ROOT / "README.md"))


@pytest.mark.parametrize("command", ['curl "$URL/v1/jobs"', "factorscreen models show absent"])
def test_a_command_that_fails_is_noticed(command, server, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(f"```sh\nANSWER=$({command} | cat)\necho done\n```\n")
    with pytest.raises(AssertionError):
        follow(page, server, tmp_path)
