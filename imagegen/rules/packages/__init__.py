"""Every package finds the libraries, packages and tools that it needs."""

from collections.abc import Callable

from imagegen.rules.chain import Chain, Findings
from imagegen.rules.packages import (
    collisions,
    cpu_builds,
    extensions,
    glibc,
    imports,
    issues,
    libraries,
    recalled,
    requirements,
    shadows,
    tools,
    unread_pins,
)

ALIKE_ON_EVERY_HOST: tuple[Callable[[Chain], Findings], ...] = (
    cpu_builds.use_the_gpu,
    requirements.are_met,
    unread_pins.are_not_overridden,
    imports.succeed,
    extensions.suit_torch,
    extensions.have_library_for_cuda,
    libraries.are_found,
    glibc.is_new_enough,
    shadows.wheels_are_not_shadowed,
    collisions.own_their_files,
    tools.are_installed,
    recalled.contents_are_confirmed,
    issues.numpy_is_held_back,
)
RULES = (*ALIKE_ON_EVERY_HOST, issues.known_issues)
