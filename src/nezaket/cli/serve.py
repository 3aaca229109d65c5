"""nezaket serve"""

from typing import Annotated

import typer

from nezaket import load
from nezaket.cli import options
from nezaket.cli.terminal import needs_extra, tell


def serve(
    host: Annotated[
        str, typer.Option(help="Any address but loopback needs an API key.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    api_key: Annotated[
        str | None,
        typer.Option(envvar="NEZAKET_API_KEY", help="Clients send it as a bearer token."),
    ] = None,
    no_api_key: Annotated[
        bool, typer.Option("--no-api-key", help="Serve other machines without a key.")
    ] = False,
    allow_host: Annotated[
        list[str] | None, typer.Option(help="A name to answer to without a key.")
    ] = None,
    model: options.Model = None,
    profile: options.Profile = options.ProfileName.balanced,
    threshold: options.Threshold = None,
    policy: options.Policy = None,
    threads: options.Threads = None,
) -> None:
    """Run the HTTP service and the review page."""
    with needs_extra("serve"):
        from nezaket.server.guard import Access
        from nezaket.server.run import run

    detector = load(
        model, profile=profile.value, threshold=threshold, policy=policy, threads=threads
    )
    access = Access((api_key or "").strip() or None, [name.lower() for name in allow_host or ()])
    run(
        detector,
        host,
        port,
        access,
        open_to_all=no_api_key,
        on_start=lambda url: tell(f"Serving {detector.version} at {url}"),
    )
