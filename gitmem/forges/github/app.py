"""Signing in as a GitHub App, which gives a team's agents an identity of their own."""

import time
from pathlib import Path
from urllib.parse import quote

from github3.apps import create_token

from gitmem import environment
from gitmem.errors import AuthError
from gitmem.forges.github.session import JWT_SECONDS, connect

# GitHub's last an hour, and github3.py never renews one.
_RENEW_AFTER_SECONDS = 45 * 60
_tokens: dict[tuple[str, str, str], tuple[float, str]] = {}


def installation_token(api_url: str, repository: str) -> str:
    app_id = environment.setting("APP_ID") or ""
    key = (api_url, repository, app_id)
    if key not in _tokens or time.time() - _tokens[key][0] > _RENEW_AFTER_SECONDS:
        api = connect(api_url, _signed_claim(app_id), as_app=True)
        installation = environment.setting("APP_INSTALLATION_ID")
        installation = installation or api.get(f"/repos/{quote(repository)}/installation")["id"]
        path = f"/app/installations/{quote(str(installation))}/access_tokens"
        _tokens[key] = (time.time(), api.send("POST", path, {}, repeatable=True)["token"])
    return _tokens[key][1]


def _signed_claim(app_id: str) -> str:
    given = environment.setting("APP_PRIVATE_KEY") or ""
    try:
        pem = given.encode() if "PRIVATE KEY" in given else Path(given).expanduser().read_bytes()
        return str(create_token(pem.replace(b"\\n", b"\n"), app_id, JWT_SECONDS))
    except Exception:
        # Whatever the cause, its text could quote the key.
        cause = "GITMEM_APP_PRIVATE_KEY is neither the App's private key nor the path of it"
        raise AuthError(cause, "give the .pem file that GitHub made for the App") from None
