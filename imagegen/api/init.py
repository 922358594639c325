"""Writing a first matrix."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.hosts import with_driver
from imagegen.files.text import write_atomically
from imagegen.matrix.load import parse_matrix
from imagegen.matrix.model import Matrix
from imagegen.matrix.scaffold.choosing import Chooser, NothingSuits
from imagegen.matrix.scaffold.draft import Draft
from imagegen.matrix.scaffold.survey import survey
from imagegen.model.errors import BadInput
from imagegen.model.findings import Json, findings_json
from imagegen.model.host import Gpu, Host, parse_arch
from imagegen.read.hosts.driver_errors import NoDriver
from imagegen.read.hosts.sources import HostOptions, hosts_from
from imagegen.solve.pick import distinct_known_hosts


class FirstMatrix(NamedTuple):
    matrix: Matrix
    draft: Draft
    hosts: Sequence[Host]
    # This machine has no GPU, and no host was described.
    is_for_example_host: bool

    def to_json(self) -> Json:
        settings = [
            {"key": each.key, "value": each.value, "why": each.why, "guess": each.is_guess}
            for each in self.draft.every_setting()
        ]
        return {
            "path": str(self.matrix.path),
            "cells": [cell.to_json() for cell in self.matrix.cells],
            "findings": findings_json(self.matrix.findings),
            "settings": settings,
            "remarks": self.draft.remarks,
        }


def init(
    path: Path, host_options: HostOptions, force: bool, catalog: Catalog, resolve: bool = False
) -> FirstMatrix:
    if os.path.lexists(path) and not force:
        raise BadInput(f"{path} exists already. Add --force to replace it.")
    try:
        choices = [distinct_known_hosts(hosts_from(host_options, catalog))]
        is_for_example_host = False
    except NoDriver:
        if host_options.files:
            raise
        choices = _example_hosts(parse_arch(host_options.platform or "amd64"), catalog)
        is_for_example_host = True
    surveyed = survey(path, choices[0][0].arch, catalog, asks_index=resolve)
    for hosts in choices:
        try:
            draft = Chooser(path, hosts, catalog).complete(surveyed)
            break
        except NothingSuits:
            if hosts is choices[-1]:
                raise
    write_atomically(path, draft.text())
    return FirstMatrix(parse_matrix(draft.text(), path, catalog), draft, hosts, is_for_example_host)


def _example_hosts(platform: str, catalog: Catalog) -> list[list[Host]]:
    """The oldest driver of the newest CUDA major, with common GPUs. An old project gets fewer of them."""
    branch = catalog.first_branch_for((catalog.newest_toolkit.version[0], 0)) or catalog.branches[-1]
    gpus = tuple(Gpu(f"sm_{sm}", sm) for sm in catalog.section("general")["common_sms"])
    host = with_driver(Host(gpus=gpus, name="an example host", arch=platform), str(branch.number), catalog)
    return [[host], [host._replace(gpus=gpus[:-1])]]
