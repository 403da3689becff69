import os

import pytest

from core.workspace.roles import make_keys, read_keys, role_of_key, role_of_user


def test_keys_last_until_they_are_replaced(tmp_path):
    assert role_of_key("", read_keys(tmp_path)) is None
    keys = make_keys(tmp_path)
    assert [role_of_key(key, read_keys(tmp_path)) for key in keys.values()] == ["editor", "viewer"]
    assert [role_of_key(key, keys) for key in ("", "é", keys["editor"][:-1])] == [None] * 3
    make_keys(tmp_path)
    assert role_of_key(keys["editor"], read_keys(tmp_path)) is None
    assert os.name == "nt" or (tmp_path / "private").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("claims", "role"),
    [
        ({"email": "Editor@example.org", "email_verified": True}, "editor"),
        ({"email": "other@example.org"}, "viewer"),
        ({"email": "editor@example.org", "email_verified": False}, None),
        ({"email": "other@notexample.org"}, None),
        ({"email": "editor@example.org@example.com"}, None),
        ({}, None),
    ],
)
def test_a_login_has_only_the_role_that_it_is_listed_for(claims, role):
    assert role_of_user(claims, {"editors": ["editor@example.org"], "viewers": "@example.org"}) == role
    assert role_of_user(claims, {}) is None
