"""The manual's examples work.

A page's ```sh and ```python blocks run in order, and must print its ```output blocks.
No other block is run.
"""

import pytest

from tests.acceptance.support import Server, new_database, ok
from tests.docs.following import blocks, follow
from tests.installing import ROOT

# The commands of these pages start, stop and replace services, and have tests of their own.
OPERATING = {ROOT / "docs" / "operations.md", ROOT / "docs" / "backups.md"}
MANUAL = sorted(set(ROOT.glob("docs/**/*.md")) - OPERATING)
# Pages may name the same model, so those that show their output come first.
PAGES = sorted(filter(blocks, [*MANUAL, ROOT / "README.md"]), key=lambda p: not blocks(p, "output"))
PUBLIC_DATA = ("japan_gdp_nominal.csv",)


@pytest.fixture(scope="module")
def demo_server(tmp_path_factory):
    """What `make run` starts. On the shared server, other tests have taken the manual's names."""
    folder = tmp_path_factory.mktemp("demo")
    with new_database(folder, None) as url, Server(folder, url, "--demo") as running:
        yield running


@pytest.fixture
def demo(demo_server):
    """A page's datasets are deleted after it, so that the next may use their names."""

    def datasets():
        return {dataset["id"] for dataset in ok(demo_server.admin.get("/v1/datasets"))["items"]}

    before = datasets()
    yield demo_server
    for id in datasets() - before:
        ok(demo_server.admin.delete(f"/v1/datasets/{id}"), 204)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_examples_of_a_page_succeed(page, demo, tmp_path, request):
    for name in PUBLIC_DATA:
        if any(name in block["code"] for block in blocks(page)):
            (tmp_path / name).symlink_to(request.getfixturevalue("shared") / "data/series" / name)
    printed = follow(page, demo, tmp_path)
    assert printed or not blocks(page, "sh")
    for shown in blocks(page, "output"):
        assert shown["code"] in printed


def page_of(folder, *examples):
    page = folder / "page.md"
    page.write_text("".join(f"```{language}\n{code}\n```\n" for language, code in examples))
    return page


@pytest.mark.parametrize("command", ['curl "$URL/v1/jobs"', "factorscreen models show absent"])
def test_a_command_that_fails_is_noticed(command, server, tmp_path):
    with pytest.raises(AssertionError):
        follow(page_of(tmp_path, ("sh", f"ANSWER=$({command} | cat)\necho done")), server, tmp_path)


def test_a_python_block_that_fails_is_noticed_and_ends_the_page(server, tmp_path):
    with pytest.raises(ZeroDivisionError):
        follow(page_of(tmp_path, ("python", "1 / 0"), ("sh", "touch later")), server, tmp_path)
    assert not (tmp_path / "later").exists()


def test_blocks_run_in_order_and_share_their_names_and_files(server, tmp_path):
    page = page_of(
        tmp_path,
        ("sh", "WORD=one; printf $WORD | tee first"),
        ("python", "import os, pathlib\nword = pathlib.Path('first').read_text().upper()"),
        ("python", "print(word, os.environ['FACTORSCREEN_URL'])\nos.rename('first', 'second')"),
        ("sh", "echo $WORD; cat second"),
    )
    assert follow(page, server, tmp_path) == f"oneONE {server.url}\none\none"
