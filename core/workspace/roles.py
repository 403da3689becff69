"""Who may see a shared workspace, and who may change it."""

import hmac
import json
import secrets
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal

from ..base.storage import replacing

Role = Literal["editor", "viewer"]
ROLES: tuple[Role, ...] = ("editor", "viewer")


def read_keys(root: Path) -> dict[Role, str]:
    """The access keys of the workspace at `root`: none if it was never shared."""
    try:
        return json.loads((root / "private" / "keys.json").read_bytes())
    except OSError, ValueError:
        return {}


def make_keys(root: Path) -> dict[Role, str]:
    """New keys, which end the use of any earlier ones."""
    keys = {role: secrets.token_urlsafe(18) for role in ROLES}
    (root / "private").mkdir(mode=0o700, exist_ok=True)
    with replacing(root / "private" / "keys.json") as file:
        file.write(json.dumps(keys).encode())
    return keys


def role_of_key(given: str, keys: Mapping[Role, str]) -> Role | None:
    matches = (role for role in ROLES if keys.get(role) and hmac.compare_digest(given.encode(), keys[role].encode()))
    return next(matches, None)


def role_of_user(claims: Mapping[str, object], members: Mapping[str, Iterable[str] | str]) -> Role | None:
    """`members` lists "editors" and "viewers", each by address or by "@domain". `claims` come from the OIDC token."""
    email = str(claims.get("email") or "").lower()
    if "@" not in email or str(claims.get("email_verified")).lower() == "false":
        return None
    for role in ROLES:
        listed = members.get(f"{role}s", ())
        entries = {entry.lower() for entry in ([listed] if isinstance(listed, str) else listed)}
        if entries & {email, email[email.rindex("@") :]}:
            return role
    return None
