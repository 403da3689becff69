import pytest

from core.base.errors import ShapewrightError
from core.pipeline.settings import Settings


def test_text_becomes_the_settings_own_type():
    changed = Settings().updated({"edges.blur": "2", "regions.enabled": "Off", "refinement.match.steps": "7.0"})
    assert changed.changed() == {"regions.enabled": False, "edges.blur": 2.0, "refinement.match.steps": 7}
    assert type(changed.edges.blur) is float and type(changed.refinement.match.steps) is int


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("edges.blur", "99", "edges.blur must be a number from 0.5 to 4"),
        ("edges.blur", "nan", "edges.blur must be a number"),
        ("parts.count", "7.5", "whole number"),
        ("outline.constraint", "svd", "one of"),
        ("edges.blurr", "1", "Did you mean edges.blur"),
    ],
)
def test_a_bad_setting_is_named_with_what_is_allowed(key, value, message):
    with pytest.raises(ShapewrightError, match=message):
        Settings().updated({key: value})


def test_every_value_survives_as_text():
    assert Settings().updated({key: str(value) for key, value in Settings().values().items()}) == Settings()


def test_a_removed_switch_is_accepted_from_stored_runs_only_while_off():
    assert Settings().updated({"verifier.shape_kernel": False}) == Settings()
    with pytest.raises(ShapewrightError, match="was removed"):
        Settings().updated({"verifier.shape_kernel": "on"})
