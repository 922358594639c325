from typing import Annotated

from typer import Option

from imagegen.api.init import FirstMatrix, init
from imagegen.catalog.catalog import load_catalog
from imagegen.cli import options, output
from imagegen.cli.hosts import host_in_words
from imagegen.matrix.scaffold.draft import as_yaml
from imagegen.read.hosts.sources import HostOptions

_LONGEST_VALUE = 60


def command(
    matrix: options.MatrixFile = options.DEFAULT_MATRIX,
    host: options.HostFiles = None,
    gpu: options.Gpus = None,
    driver: options.Driver = None,
    instance: options.Instances = None,
    platform: options.Platform = None,
    force: Annotated[bool, Option("--force", help="Replace the matrix if there is one.")] = False,
    resolve: Annotated[
        bool, Option("--resolve", help="Look on the package index for imports that no file lists.")
    ] = False,
    catalog: options.CatalogFile = None,
    as_json: options.AsJson = False,
) -> None:
    """Write a first matrix for this repository and host.

    \b
    Example:
      imagegen init --gpu A100 --gpu H100 --driver 570
    """
    hosts = HostOptions(host or (), gpu or (), driver, platform, instance or ())
    first = init(matrix, hosts, force, load_catalog(catalog), resolve)
    if first.is_for_example_host:
        output.paragraph(
            "This machine has no GPU, so an example host stands in. Describe yours with --gpu and --driver."
        )
    if as_json:
        output.as_json(first.to_json())
    else:
        _show(first)
    output.finish(first.matrix.is_possible)


def _show(first: FirstMatrix) -> None:
    output.result(str(first.matrix.path))
    for title, is_guess in (("Found:   ", False), ("Guessed: ", True)):
        for setting in first.draft.every_setting():
            if setting.is_guess == is_guess and setting.key != "repository":
                value = as_yaml(setting.value)
                shown = value if len(value) <= _LONGEST_VALUE else f"{value[:_LONGEST_VALUE]}...]"
                output.paragraph(f"{setting.key}: {shown}. {setting.why}", title)
    for remark in first.draft.remarks:
        output.paragraph(remark, "Look at: ")
    output.paragraph(
        f"Written for {host_in_words(first.hosts)}. Next: `imagegen generate`, then `imagegen build --all`."
    )
