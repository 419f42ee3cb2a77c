from base64 import b64decode
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from click.testing import CliRunner
from plot_checks import random_space

import embexplore as ee
from embexplore import plots
from embexplore.cli import cli
from embexplore.plots.saving import figure_bytes
from embexplore.report import write_report
from embexplore.survival.prose import detail_paragraphs


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = [], [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.addresses += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data

    @property
    def images(self):
        return [
            b64decode(address.partition(",")[2]) for address in self.addresses if "image/" in address[:20]
        ]


@pytest.fixture(scope="module")
def study():
    return ee.study(random_space(), dims=[3, 6], method="svd", sample=50, measures=["all"])


def test_the_page_holds_the_verdict_figures_tables_and_command(tmp_path, study):
    write_report(study, tmp_path / "report.html", command="embexplore study --dims 3,6")
    page = Page(tmp_path / "report.html")
    for paragraph in study.verdict.split("\n\n"):
        assert paragraph in page.text
    for row in study.results:
        assert f"{100 * row.neighbors_kept.cosine:.1f}" in page.text
    assert "Trustworthiness" in page.text
    assert "embexplore study --dims 3,6" in page.text
    assert len(page.images) == 2
    assert page.images[0] == figure_bytes(study.plot(), "svg")
    assert all(address.startswith("data:") for address in page.addresses)
    assert "script" not in page.tags


@pytest.mark.slow
def test_the_page_keeps_what_the_short_verdict_leaves_out(tmp_path):
    study = ee.study(ee.load(limit=1500), dims=[25, 50], sample=300)
    write_report(study, tmp_path / "report.html", command="")
    page = Page(tmp_path / "report.html")
    for text in (*detail_paragraphs(study), "Pair correlation", "lengths restored"):
        assert text in page.text
    assert page.images[1] == figure_bytes(plots.causes(study), "svg")


def test_names_and_the_command_stay_text(tmp_path):
    name = "<script>a</script> & <b>{{7*7}}.vec"
    study = ee.study(random_space(), random_space(seed=1), sample=30)
    write_report(
        replace(study, name=name, against=name), tmp_path / "report.html", command=f"study -m '{name}'"
    )
    page = Page(tmp_path / "report.html")
    assert not {"script", "b"} & set(page.tags)
    assert f"study -m '{name}'" in page.text
    assert f"Vectors: {name}" in page.text


def test_the_command_on_the_page_gives_the_same_page(tmp_path):
    first, second = tmp_path / "first.html", tmp_path / "second.html"
    options = ["--limit", "300", "--method", "pca", "--dims", "20", "--sample", "40", "--seed", "5"]
    assert CliRunner().invoke(cli, ["study", *options, "--html", str(first)]).exit_code == 0
    (command,) = [line for line in Page(first).text.splitlines() if line.startswith("embexplore study --")]
    assert CliRunner().invoke(cli, [*command.split()[1:], "--html", str(second)]).exit_code == 0
    assert first.read_bytes() == second.read_bytes()


def test_a_report_never_replaces_the_model(tmp_path):
    path = tmp_path / "model.npz"
    ee.load(limit=100).save(path)
    study = ee.study(ee.load(path), method="svd", dims=5)
    with pytest.raises(ee.OptionError, match="being read"):
        write_report(study, path, command="")
    assert len(ee.load(path)) == 100
