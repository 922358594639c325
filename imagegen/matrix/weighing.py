"""What the rules' findings mean for a cell, which has no host and whose image is proven once it is built."""

from collections.abc import Sequence

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.notes import notes_on
from imagegen.matrix.model import Cell
from imagegen.matrix.records import ENVIRONMENT_KINDS
from imagegen.model.findings import Finding
from imagegen.model.host import Host
from imagegen.model.package import Package
from imagegen.model.stack import Stack
from imagegen.read.machine.inventory import decides_gpu_code
from imagegen.rules.assess import assess

# These assume that the targets are for extensions, compiled against the framework.
_ABOUT_EXTENSIONS = ("framework-toolkit-mismatch", "framework-unknown-arch")


def for_a_build(findings: Sequence[Finding], cell: Cell, catalog: Catalog) -> list[Finding]:
    faults = {(finding.code, finding.severity, finding.package) for finding in findings}
    kept = []
    for finding in findings:
        package = cell.stack.package(finding.package or "")
        follows_another = (
            package and package.brought_by and (finding.code, finding.severity, package.brought_by) in faults
        )
        # That an optional feature lacks a compiler is left to `check`.
        is_optional = (finding.code, finding.severity) == ("no-compiler", "info")
        if finding.code != "not-checked" and not is_optional and not follows_another:
            kept.append(_weighed(finding, package, cell, catalog))
    return kept


def unused_gpu(cell: Cell, catalog: Catalog) -> list[Finding]:
    """Every cell has targets, which the rules take for a use of the GPU even where nothing is compiled."""
    if _compiles(cell) or not cell.settings.sources or any(map(decides_gpu_code, cell.stack.packages)):
        return []
    findings = assess(cell.stack._replace(targets=()), Host(arch=cell.settings.platform), catalog).findings
    errors = [each for each in findings if (each.code, each.severity) == ("cpu-only-build", "error")]
    return [each._replace(severity="warning") for each in errors]


def as_it_runs(cell: Cell, catalog: Catalog) -> Stack:
    """For `check`, where targets that serve only the smoke program must not excuse a CPU build."""
    return cell.stack._replace(targets=()) if unused_gpu(cell, catalog) else cell.stack


def _compiles(cell: Cell) -> bool:
    return any(source.build not in ("copy", *ENVIRONMENT_KINDS) for source in cell.settings.sources)


def _weighed(finding: Finding, package: Package | None, cell: Cell, catalog: Catalog) -> Finding:
    is_named = package is not None and any(package.name == each.package_name for each in cell.named_wheels)
    is_incidental = package is not None and not is_named
    if finding.severity == "unknown" and (
        cell.settings.dockerfile or finding.code == "not-read" or is_incidental
    ):
        # A remedy that names a flag is for `check`.
        remedy = "`imagegen build` will read it from the image." if "--" in finding.remedy else finding.remedy
        return finding._replace(severity="warning", remedy=remedy)
    if finding.code in _ABOUT_EXTENSIONS and finding.blocks and is_incidental and not _compiles(cell):
        return finding._replace(severity="warning")
    is_mismatch = (finding.code, finding.severity) == ("package-mismatch", "error")
    if is_mismatch and package and notes_on(package.name, catalog).traits.outgrows_torch:
        # The image builds and the rest of it works, so a stored matrix is not refused for it.
        return finding._replace(severity="warning")
    return finding
