"""Sign in to a remote server through the SDK's OAuth client. Its tokens stay in the user's own folder."""

from functools import partial
from pathlib import Path

import httpx2
from msgspec.structs import replace

from ...core.errors import RenderJournalError, reason
from ...core.text import one_line
from ...core.user_folder import user_folder
from ...diagnosis.hosts.csp import is_loopback
from ..target import Target


def login_folder() -> Path:
    """Return the folder that holds the tokens, in a file that only the user can read."""
    return user_folder() / "logins"


async def signed_in(target: Target, *, login: bool) -> Target:
    """Add the stored token for the target's URL to its headers. With `login`, sign in first."""
    if not target.url or not (login or login_folder().exists()):
        return target
    if not login and "Authorization" in target.headers:
        return target
    from mcp.client.oauth import BrowserAuth, FileOAuthStore, OAuthError

    store = FileOAuthStore(login_folder(), encryption_key=None)
    new_client = partial(httpx2.AsyncClient, trust_env=not is_loopback(target.url))
    try:
        auth = BrowserAuth("renderjournal", store=store, http_client_factory=new_client).for_server(
            target.url
        )
        if login:
            await auth.authorize()
        token = await auth.get_access_token()
    except OAuthError as error:
        if login:
            advice = "If the server offers no OAuth sign-in for new clients, pass a token with --token."
            raise RenderJournalError(f"The sign-in failed: {one_line(reason(error), 400)}", advice) from None
        return target  # if the server wants a token, its refusal becomes a finding that offers --login
    return replace(target, headers={**target.headers, "Authorization": f"Bearer {token}"})
