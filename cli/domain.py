"""`domain`: the value that `_meta.ui.domain` must have."""

import sys

import click

from .options import (
    json_option,
)
from .output import echo, emit_json, styled


@click.command()
@click.argument("url")
@click.option("--declared", metavar="VALUE", help="The value that the view declares.")
@json_option
def domain(url: str, declared: str | None, as_json: bool) -> None:
    """Print the ui.domain that Claude expects.

    URL is the connector's, exactly as entered in Claude. For a wrong --declared value,
    it says what was hashed.

    \b
    renderjournal domain https://example.com/mcp
    renderjournal domain https://example.com/ --declared c3d80a4ed901ee05b21755a88273b4a4.claudemcpcontent.com
    """
    from ..diagnosis.hosts.domain import check_domain, require_connector_url

    require_connector_url(url)
    check = check_domain(url, declared)
    if as_json:
        emit_json(check)
    else:
        echo(check.expected_domain)
        if check.matches:
            echo("The declared value matches.")
        elif declared is not None:
            echo(styled(f"The declared value does not match. {check.explain()} {check.private()}".rstrip()))
            echo("Declare the value above, or remove ui.domain: it is optional.")
    if check.matches is False:
        sys.exit(1)
