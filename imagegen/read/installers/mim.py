"""OpenMMLab's mim: pip, with the page of mmcv's wheels for the torch that is installed."""

import posixpath

from imagegen.catalog.package_variants import CPU, variant_of
from imagegen.read.installers.poetry import other_installer
from imagegen.read.shell.command import Command, Result


def mim(command: Command) -> Result:
    builds = [each.build for each in command.environment.packages if each.name == "torch"]
    torch = builds[0] if builds else None
    if not torch or command.arguments[:1] != ["install"]:
        return other_installer(command)
    series = ".".join(torch.version.split(".")[:2])
    variant = variant_of(torch) or CPU
    page = f"https://download.openmmlab.com/mmcv/dist/{variant}/torch{series}.0/index.html"
    pip = posixpath.join(posixpath.dirname(command.words[0]), "pip")
    return command.run([pip, *command.arguments, "--find-links", page])
