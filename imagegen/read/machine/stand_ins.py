"""What a later install does to NVIDIA's wheels that only stand in for the libraries of conda's PyTorch."""

from imagegen.model.package import Package
from imagegen.read.machine.environments import Environment
from imagegen.read.machine.unknown import Omissions


def with_stand_ins_settled(
    packages: tuple[Package, ...], changed: list[Package], environment: Environment, omissions: Omissions
) -> tuple[Package, ...]:
    """Once pip has replaced conda's PyTorch, they are gone too. Until then, pip replaces none of them."""
    names = {each.name for each in changed}
    torch = next((each for each in packages if each.name == "torch"), None)
    if not torch or not torch.build or not environment.stand_ins:
        return packages
    if torch in changed:
        needed = {each.requirement.name for each in torch.build.dependencies}
        stale = environment.stand_ins - needed - names
        environment.stand_ins = frozenset()
        return tuple(each for each in packages if each.name not in stale)
    doubled = names & environment.stand_ins
    if not doubled:
        return packages
    sonames: list[str] = []
    for package in environment.packages:
        sonames += package.build.provides if package.build and package.name in doubled else ()
    for added in changed:
        if added.name in doubled and added.build and not set(sonames).isdisjoint(added.build.provides):
            what = (
                f"Conda's {torch} has its own copy of {added.name}, in another release. "
                "A program that loads both gets only the first."
            )
            omissions.fault(what, "Keep the two in separate environments.", added.origin, is_sure=False)
            break
    needs = tuple(each for each in torch.build.dependencies if each.requirement.name not in doubled)
    build = torch.build._replace(dependencies=needs, provides=(*torch.build.provides, *sonames))
    return tuple(torch._replace(build=build) if each is torch else each for each in packages)
