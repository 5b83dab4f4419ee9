"""`domain`: the value that `_meta.ui.domain` must have."""

from typing import Annotated

import typer

from renderjournal.cli.options import JsonOption
from renderjournal.cli.output import emit_json, say, styled


def domain(
    url: Annotated[
        str, typer.Argument(metavar="URL", help="The connector's URL, exactly as entered in Claude.")
    ],
    declared: Annotated[
        str | None, typer.Option(metavar="VALUE", help="The value that the view declares.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Print the ui.domain that Claude expects, and what a wrong one is the hash of.

    \b
    renderjournal domain https://example.com/mcp
    renderjournal domain https://example.com/ --declared c3d80a4ed901ee05b21755a88273b4a4.claudemcpcontent.com
    """
    from renderjournal.diagnosis.domain import check_domain, require_connector_url

    require_connector_url(url)
    check = check_domain(url, declared)
    if as_json:
        emit_json(check)
    else:
        say(check.expected_domain)
        if check.matches:
            say("The declared value matches.")
        elif declared is not None:
            say(styled(f"The declared value does not match. {check.explain()}"))
            say("Declare the value above, or remove ui.domain: it is optional.")
    if check.matches is False:
        raise typer.Exit(1)
