"""Each package can be imported beside the releases of what it depends on."""

from imagegen.catalog.broken_imports import BrokenImport, broken_imports
from imagegen.model.findings import Finding, Severity
from imagegen.model.package import Package
from imagegen.rules.chain import Chain, Findings
from imagegen.rules.wording import about, in_words


def succeed(chain: Chain) -> Findings:
    """Only a warning, since a project may patch the package, or never import it."""
    for environment in chain.software.environments:
        for package in environment.packages:
            for fault in broken_imports(package.name, package.version):
                other = environment.by_name.get(fault.beside)
                if other and other.version and not fault.bound.allows(other.version):
                    yield about(package, _finding(chain, package, other, fault))


def _finding(chain: Chain, package: Package, other: Package, fault: BrokenImport) -> Finding:
    # The package that brought it has a record of its own, if it imports this one as it loads.
    severity: Severity = "info" if package.brought_by else "warning"
    message = f"With {in_words(package)} and {in_words(other)}, {fault.failure_of(package.version)}"
    return Finding("package-mismatch", severity, message, _remedy(chain, package, fault))


def _remedy(chain: Chain, package: Package, fault: BrokenImport) -> str:
    builds = chain.catalog.packages.builds(package.name, chain.stack.platform)
    if builds and not broken_imports(package.name, builds[0].version):
        return f"Ask for '{fault.bound}', or use {package.name} {builds[0].version}."
    return f"Ask for '{fault.bound}'."
