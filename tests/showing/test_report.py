import json
import shutil
from dataclasses import replace
from html.parser import HTMLParser

from click.testing import CliRunner

from core.cli.evaluate import command
from core.data.dataset import Dataset
from core.evaluation.scores import evaluate
from core.figures.report import report_html
from core.pipeline.model import save_model
from core.workspace.splits import for_run

NAME = '</script><img src="//example.invalid/x">{{ 7 * 7 }}'


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.addresses, self.texts = [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data.strip())


def test_it_holds_the_scores_and_every_setting_and_no_outside_address(model, sample_test, found):
    photos = sample_test.photos[:4]
    page = Page(report_html(model, photos, found, title="Swans", facts={}))
    assert f"{evaluate(photos, found, ['swan']).summary()['mean']['outline_f']:.3f}" in page.texts
    assert {*model.settings.values(), "Seed", *(photo.file_name for photo in photos)} <= set(page.texts)
    assert len(page.addresses) == 5 and all(address.startswith("data:") for address in page.addresses)


def test_names_stay_text(model, sample_test, found):
    photo = sample_test.photos[0]
    photo = replace(photo, file_name=NAME, objects=tuple(replace(item, label=NAME) for item in photo.objects))
    named = replace(model, classes=(replace(model.classes[0], label=NAME),))
    own = replace(found[0], labels=(NAME,) * len(found[0]))
    text = report_html(named, [photo], [own], title=NAME, facts={"Data": NAME})
    assert Page(text).texts.count(NAME) == 7
    assert '<img src="//' not in text


def test_photos_without_truth_are_shown_but_not_scored(model, sample_test, found):
    photo = replace(sample_test.photos[0], objects=(), labelled=False)
    page = Page(report_html(model, [photo], found[:1], title="New", facts={}))
    assert photo.file_name in page.texts and "AP" not in page.texts


def test_it_keeps_to_the_chosen_class(model, sample_test, found):
    two = replace(model, classes=(*model.classes, replace(model.classes[0], label="heron")), notes=())
    page = Page(report_html(two, sample_test.photos[:4], found, title="Herons", facts={}, label="heron"))
    assert "0 of 0" in page.texts and any(text.startswith("0 scored 0.5") for text in page.texts)
    assert not any("swan" in text for text in page.texts if len(text) < 200 and not text.endswith(".jpg"))
    assert any(text.startswith("heron, from") and text.endswith("matched shapes") for text in page.texts)


def test_the_command_and_the_app_leave_out_copies_of_training_photos(model, sample_train, sample_test, tmp_path):
    copy = replace(sample_train.photos[0], file_name="again.jpg", split="test")
    fair = next(photo for photo in sample_test.photos if {item.label for item in photo.objects} == {"swan"})
    other = next(photo for photo in sample_test.photos if {item.label for item in photo.objects} == {"gecko"})
    data = Dataset((sample_train.photos[0], copy, fair, other))
    assert for_run(data).score == (2, 3) and "1 test photo, such as again.jpg" in for_run(data).note

    for number, photo in enumerate(data.photos):
        (folder := tmp_path / "data" / photo.split).mkdir(parents=True, exist_ok=True)
        shutil.copy(photo.source, folder / f"{number}.jpg")
        rows = [f"{number}.jpg,{item.label},{','.join(map(str, item.box))}" for item in photo.objects]
        (folder / f"{number}.csv").write_text("\n".join(["filename,class,xmin,ymin,xmax,ymax", *rows]))
    save_model(model, tmp_path / "m.model")
    arguments = [str(tmp_path / "m.model"), str(tmp_path / "data")]
    summary = json.loads(CliRunner().invoke(command, [*arguments, "--json"]).stdout)
    assert summary["photos"] == 2 and "copy of a training photo" in summary["notes"][-1]
    table = CliRunner().invoke(command, arguments)
    missed = str(len(other.objects))
    assert table.stdout.splitlines()[2].split() == ["gecko", "-", "-", "-", "-", missed, missed, "0"]
    assert "has not learnt gecko" in table.stderr
