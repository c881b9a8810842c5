"""The `plugin` command."""

import click

from coco_clustering.plugin import registration


@click.command()
@click.argument("action", type=click.Choice(["enable", "disable", "status"]))
def plugin(action: str) -> None:
    """Make cocoex and cocopp know the suite in every process of this Python environment."""
    if action == "enable":
        registration.enable()
    elif action == "disable":
        registration.disable()
    path = registration.start_up_file()
    click.echo(f"The plugin is {'enabled' if path.exists() else 'disabled'} in {path.parent}.")
