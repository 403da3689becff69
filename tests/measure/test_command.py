import csv
import json
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from core.base.errors import ShapewrightError
from core.cli.measure import command
from core.data.dataset import Annotation, Dataset
from core.data.images import photo_from
from core.figures.study_report import study_files
from core.formats.samples import SAMPLE_DATA
from core.measurement.sources import load_any_shapes
from core.measurement.study import compare_groups
from core.measurement.table import measure
from tests.measure.making import drawn, ellipse, points, write_study

NAMES = [f"{group} {number}" for group in ("long", "round") for number in range(4)]


@pytest.fixture(scope="module")
def seeds(tmp_path_factory):
    return write_study(tmp_path_factory.mktemp("study") / "seeds")


@pytest.fixture
def run(tmp_path):
    def run(*words):
        words = [*words, "--out", tmp_path / "out", "--json", "--set", "permutations=199"]
        return json.loads(CliRunner().invoke(command, list(map(str, words)), catch_exceptions=False).stdout)

    return run


def read(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def table(tmp_path, text):
    (tmp_path / "facts.csv").write_text(text, encoding="utf-8")
    return tmp_path / "facts.csv"


def test_folders_of_plain_photos_give_a_finding(seeds, run, tmp_path):
    comparison = run(seeds, "--by", "folder", "--scale", "10", "--unit", "mm")["comparison"]
    assert comparison["p"] == pytest.approx(2 / 70) and comparison["df"] == [1, 6] and comparison["shape_accuracy"] == 1
    objects, photos = (read(tmp_path / "out" / name) for name in ("objects.csv", "photos.csv"))
    assert [float(row["width"]) for row in objects] == pytest.approx([2.8] * 24, rel=0.01)
    assert [row["count"] for row in photos] == ["3"] * 8
    for figure in (figures := list((tmp_path / "out" / "figures").glob("*.svg"))):
        assert ElementTree.parse(figure).getroot().tag.endswith("svg") and "nan" not in figure.read_text("utf-8")
    assert len(figures) > 10 and "199 permutations of whole photos" in (tmp_path / "out/report.html").read_text("utf-8")
    run(seeds)
    assert not (tmp_path / "out/tests.csv").exists()


def test_a_zip_and_separate_folders_give_the_same_test(seeds, run, tmp_path):
    archive = shutil.make_archive(tmp_path / "seeds", "zip", seeds)
    values = [
        run(*data, "--by", "folder", "--set", "appearance=off")["comparison"] for data in ([archive], seeds.iterdir())
    ]
    assert values[0]["f"] == pytest.approx(values[1]["f"], rel=0.01)
    assert values[0]["allometry"] is None and "area" not in values[0]["measures"]


def test_a_table_as_people_save_it(seeds, tmp_path):
    rows = [
        f"{n};C:\\lab\\{name.upper()};{name.split()[0].title() if n else 'long'};2,5;7" for n, name in enumerate(NAMES)
    ]
    text = "\ufeffSeeds of 2026;;;;\r\n\r\nNo;Photo;Kind;pixels_per_mm;length\r\n" + "\r\n".join(
        [*rows[:-1], "9;lost.png;a;1;1"]
    )
    measured = measure(seeds, table=table(tmp_path, text), scale="Pixels per mm")
    assert measured.scale.unit == "mm" and measured.facts == ("No", "Kind", "pixels_per_mm", "length_table")
    assert measured.objects["width"] == pytest.approx([28 / 2.5] * 21 + [np.nan] * 3, rel=0.01, nan_ok=True)
    assert [(problem.file, problem.line) for problem in measured.problems] == [
        ("facts.csv", 11),
        ("round/round 3.png", None),
    ]
    assert compare_groups(measured, "kind").design.names == ("Long", "Round")


def test_an_individual_counts_once(seeds, run, tmp_path):
    facts = table(tmp_path, "file,individual\n" + "\n".join(f"{name},{name.replace('3', '2')}" for name in NAMES))
    comparison = run(seeds, "--table", facts, "--by", "folder")["comparison"]
    assert (comparison["independent"], comparison["df"]) == ("individual", [1, 4])
    assert run(seeds, "--by", "folder", "--independent", "object")["comparison"]["df"] == [1, 22]


def test_names_stay_text(seeds, run, tmp_path):
    groups = ["=1+1", "<script>&$x$"]
    run(
        seeds, "--table", table(tmp_path, "file,g\n" + "\n".join(f"{n},{groups['l' in n]}" for n in NAMES)), "--by", "g"
    )
    assert read(tmp_path / "out/objects.csv")[-1]["g"] == "'=1+1"
    assert "<script>" not in (tmp_path / "out/report.html").read_text("utf-8")
    assert groups[1] in "".join(ElementTree.parse(tmp_path / "out/figures/pca.svg").getroot().itertext())


def test_too_little_gets_advice_and_keeps_the_measurements(seeds, run, tmp_path):
    assert "nothing to compare" in run(seeds / "long", "--by", "folder")["advice"]
    result = run(seeds, "--by", "folder", "--exclude", "long/long 0.png", "--exclude", "long/long 1.png")
    assert result["comparison"] is None and "at least 3" in result["advice"]
    assert [row["count"] for row in read(tmp_path / "out/photos.csv")][:3] == ["0", "0", "3"]


@pytest.mark.parametrize(
    ("words", "message"),
    [(["--by", "kind"], "no column 'kind'"), (["--scale", "0"], "above 0"), (["--scale", "mm"], "number or a column")],
)
def test_mistakes_are_named(seeds, run, words, message):
    with pytest.raises(ShapewrightError, match=message):
        run(seeds / "long", *words)


def test_detections_with_and_without_their_photos(seeds, tmp_path):
    ring = points(ellipse(20, 10)[0][::8] + 40 + 40j)
    rows = [
        {"file_name": "long/long 0.png", "label": "seed", "bbox": [0, 0, 9, 9], "score": score,
         "outline": [(np.vstack([ring, ring[:1]]) * (1, 1 + score)).tolist()]}
        for score in (0.9, 0.8, 0.6, 0.1)
    ]  # fmt: skip
    (found := tmp_path / "found.json").write_text(json.dumps(rows))
    alone, beside = measure(found), measure(found, seeds)
    assert alone.objects["area"] == pytest.approx(np.pi * 200 * np.array([1.9, 1.8, 1.6]), rel=0.01)
    assert np.isnan(alone.objects["mean_intensity"]).all() and np.isfinite(beside.objects["mean_intensity"]).all()
    assert beside.photos["count"].tolist() == [3, *[0] * 7]
    assert len(load_any_shapes(found).shapes) == 3 and len(load_any_shapes(seeds).shapes) == 24


def test_a_landmark_file_gives_goodalls_f(run, tmp_path):
    rng, groups = np.random.default_rng(0), np.arange(30) % 2
    z = (
        np.exp(1j * np.arange(6))
        + 0.03 * rng.normal(size=(30, 12)).view(complex)
        + 0.05 * np.outer(groups, np.eye(6)[0])
    )
    placed = z * np.exp(6j * rng.random((30, 1))) * rng.uniform(50, 90, (30, 1)) + 200 + 200j
    records = ["LM=6\n" + "".join(f"{x} {y}\n" for x, y in points(own)) + f"ID=s{n}\n" for n, own in enumerate(placed)]
    (tmp_path / "wings.tps").write_text("".join(records))
    facts = table(tmp_path, "id,sex\n" + "\n".join(f"s{n},{'FM'[group]}" for n, group in enumerate(groups)))
    comparison = run(tmp_path / "wings.tps", "--table", facts, "--by", "sex")["comparison"]
    # Full Procrustes fits to the leading eigenvector (Kent 1994), which is not how the product aligns.
    z = placed - placed.mean(axis=1, keepdims=True)
    sizes = np.linalg.norm(z, axis=1, keepdims=True)
    z = z / sizes
    z = z * (z.conj() @ np.linalg.eigh(z.T @ z.conj())[1][:, -1:])
    assert comparison["r2"] == pytest.approx(1 - (z[::2].var(0) + z[1::2].var(0)).sum() / 2 / z.var(0).sum(), rel=0.01)
    assert [float(row["centroid_size"]) for row in read(tmp_path / "out/objects.csv")] == pytest.approx(sizes[:, 0])


def test_a_files_own_calibration_is_used(tmp_path):
    image = Image.fromarray(drawn([ellipse(50, 50)[0] + 200 + 200j]))
    image.save(tmp_path / "a.tif", description="ImageJ=1.54\nunit=micron\n", resolution=4, resolution_unit=1)
    measured = measure(tmp_path / "a.tif")
    assert measured.scale.unit == "µm" and measured.objects["length"] == pytest.approx([25], rel=0.01)


def test_live_worms_bend_more_than_dead_ones():
    comparison = compare_groups(measure(SAMPLE_DATA / "worms", table=SAMPLE_DATA / "worms/wells.csv"), "group")
    dead, live = comparison.traits["bend"].means
    assert live > 4 * dead and comparison.traits["bend"].corrected_p < 0.05


@pytest.mark.parametrize("count", [0, 1, 2, 4])
def test_no_objects_or_a_few_identical_ones(count, run, tmp_path):
    rings = [ellipse(30, 15)[0] + 50 + 90 * number + 50j for number in range(count)]
    Image.fromarray(drawn(rings, (400, 100))).save(tmp_path / "a.png")
    result = run(tmp_path / "a.png", "--by", "folder")
    assert (result["objects"], result["comparison"]) == (count, None)
    assert read(tmp_path / "out/photos.csv")[0]["count"] == str(count)


def test_classes_within_one_photo_are_compared_within_it():
    rng = np.random.default_rng(0)
    rings = [points(ellipse(rng.uniform(20, 24) + 10 * (n % 2), 10)[0][::10] + 40 + 80 * n + 40j) for n in range(16)]
    objects = [Annotation("ab"[n % 2], (0, 0, 1, 1), (ring,)) for n, ring in enumerate(rings)]
    measured = measure(Dataset((photo_from(drawn([], (1300, 80)), objects),)))
    comparison = compare_groups(measured, "label")
    assert comparison.anova.p < 0.001 and comparison.anova.df == (1, 14) and comparison.shape_accuracy is None
    assert "report.html" in study_files(measured, comparison)
