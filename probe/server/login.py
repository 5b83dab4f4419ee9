"""Sign in to a remote server through the SDK's OAuth client. Its tokens stay in the user's own folder."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import httpx2
from msgspec.structs import replace

from ...core.errors import RenderJournalError, reason
from ...core.text import one_line
from ...core.user_folder import user_folder
from ...diagnosis.hosts.csp import is_loopback
from ..target import Target

_REDIRECT_URI = "http://127.0.0.1:8977/{issuer_hash}/callback"
"""A registered client needs a fixed port. The hash keeps one authorization server from posing as another."""


def login_folder() -> Path:
    """Return the folder that holds the tokens, in a file that only the user can read."""
    return user_folder() / "logins"


async def signed_in(
    target: Target, *, login: bool, client_id: str | None, tell: Callable[[str], None]
) -> Target:
    """Add the stored token for the target's URL to its headers. With `login`, sign in first.

    `tell` gets the redirect URI that a client of `client_id` must have.
    """
    url = target.url
    if not url or not (login or login_folder().exists()):
        return target
    if not login and "Authorization" in target.headers:
        return target
    from mcp.client.oauth import (
        BrowserAuth,
        FileOAuthStore,
        OAuthError,
        RegisteredClient,
        ServerSettings,
        issuer_hash,
    )

    browser_auth = partial(
        BrowserAuth,
        "renderjournal",
        store=FileOAuthStore(login_folder(), encryption_key=None),
        http_client_factory=partial(httpx2.AsyncClient, trust_env=not is_loopback(url)),
    )

    async def refresh(rejected: str) -> str | None:
        with suppress(OAuthError):
            return await auth.get_access_token(rejected_token=rejected)
        return None

    try:
        auth = browser_auth().for_server(url)
        if client_id:
            client = RegisteredClient(
                issuer=str((await auth.discover()).authorization_server.issuer), client_id=client_id
            )
            tell(_REDIRECT_URI.format(issuer_hash=issuer_hash(client.issuer)))
            settings = {url: ServerSettings(client=client, redirect_uri=_REDIRECT_URI)}
            auth = browser_auth(server_settings=settings).for_server(url)
        if login:
            await auth.authorize()
        token = await auth.get_access_token()
    except OAuthError as error:
        if login:
            advice = "If the server takes no new clients, pass --client-id, or a token with --token."
            raise RenderJournalError(f"The sign-in failed: {one_line(reason(error), 400)}", advice) from None
        return target  # if the server wants a token, its refusal becomes a finding that offers --login
    return replace(target, headers={**target.headers, "Authorization": f"Bearer {token}"}, refresh=refresh)
