"""`init --resolve`: ask the index for the packages of imports that nothing else explains.

Anyone can publish under such a name. So a package counts only if it was there when the code last changed, and
holds every name that the code takes from it.
"""

import re
from collections.abc import Collection
from datetime import date, timedelta

from imagegen.matrix.scaffold.draft import Draft
from imagegen.matrix.scaffold.mending import mend
from imagegen.matrix.scaffold.unlisted import add_wishes
from imagegen.matrix.scaffold.wishes import Wish
from imagegen.model.errors import BrokenEnvironment, ImagegenError
from imagegen.model.requirement import Requirement
from imagegen.model.versions import USUAL_PYTHON
from imagegen.read.code.modules import is_usually_its_own
from imagegen.read.installer import InstallOptions
from imagegen.read.projects.markers import canonical
from imagegen.read.wheels.archive import Wheel, open_wheel
from imagegen.read.wheels.uv import NeedsBuilding, Question, Resolved, ask_uv

_MOST_LOOKUPS = 20
_WHY = "The index has these under the names that the code imports. Make sure that they are the ones you mean."


def look_up_imports(draft: Draft, platform: str) -> None:
    for module, names in list(draft.unknown_imports.items())[:_MOST_LOOKUPS]:
        found = _release_for(module, draft, platform)
        if not found or not found.download or not found.download.is_wheel:
            continue
        with open_wheel(found.download) as wheel:
            if not _holds(wheel, module, names):
                continue
        # An upper bound lets pip go back if this release does not suit the other packages.
        add_wishes([Wish(Requirement(found.release.name, f"<={found.release.version}"))], draft, _WHY)
        del draft.unknown_imports[module]


def _release_for(module: str, draft: Draft, platform: str) -> Resolved | None:
    wishes = mend([Wish(Requirement(canonical(module)))], ()).wishes
    if not wishes or is_usually_its_own(module) or not re.fullmatch(r"[A-Za-z]\w*[^\W_]", module, re.ASCII):
        return None
    options = InstallOptions(platform, with_dependencies=False)
    python = draft.preferred_python or USUAL_PYTHON
    before = draft.month and _first_day_after(draft.month)
    try:
        return ask_uv(Question([wishes[0].name], (), python, options, {}, {}, before))[0]
    except BrokenEnvironment:
        raise
    except (ImagegenError, NeedsBuilding):
        return None


def _first_day_after(month: str) -> str:
    in_next_month = date.fromisoformat(f"{month}-01") + timedelta(days=31)
    return in_next_month.replace(day=1).isoformat()


def _holds(wheel: Wheel, module: str, names: Collection[str]) -> bool:
    paths = wheel.paths()
    main_file = next((each for each in (f"{module}/__init__.py", f"{module}.py") if each in paths), None)
    if not main_file:
        return False
    parts = {re.split(r"[/.]", path)[1] for path in paths if path.startswith(f"{module}/")}
    text = wheel.text(main_file)
    words = set(re.findall(r"\w+", text))
    return "import *" in text or all(name in parts or name in words for name in names)
