"""The imports at which a stack's programs stop. Only warnings, since no code is run to make sure."""

from imagegen.catalog.brought import UNREAD
from imagegen.model.stack import Stack
from imagegen.read.code.absent import absent_modules, absent_packages
from imagegen.read.code.checkpoints import checkpoint_faults
from imagegen.read.code.cpu_wheels import calls_without_cuda
from imagegen.read.code.cut_version import cut_version_faults
from imagegen.read.code.demands import demands_of_code
from imagegen.read.code.diarization import decoder_faults
from imagegen.read.code.hub_models import hub_model_faults
from imagegen.read.code.language import language_faults
from imagegen.read.code.loading import Loading
from imagegen.read.code.namesakes import namesake_faults
from imagegen.read.code.opencv import opencv_faults
from imagegen.read.code.optional import unmet_needs
from imagegen.read.code.other_environment import environment_faults
from imagegen.read.code.stale import code_limits, stale_imports, stale_uses
from imagegen.read.code.system_needs import absent_system_libraries
from imagegen.read.code.uncopied import uncopied_modules
from imagegen.read.code.undeclared import undeclared_needs
from imagegen.read.code.unlisted import absent_launchers, installed_names, unlisted_imports
from imagegen.read.code.wrong_folder import imports_from_the_wrong_folder
from imagegen.read.machine.limits import PastLimit
from imagegen.read.machine.machine import Machine


def with_import_faults(machine: Machine, stack: Stack) -> Stack:
    try:
        loading = Loading(machine.files, machine.scripts)
    except PastLimit:
        return stack
    if not loading.files and not machine.opencvs:
        return stack
    uses = list(stale_uses(loading, machine))
    names = installed_names(loading, machine, stack)
    installed = names if names and UNREAD not in names else None
    faults = [
        *stale_imports(uses, machine, stack),
        *(absent_launchers(installed, machine) if installed else ()),
        *(unlisted_imports(loading, names, machine) if names else ()),
        *undeclared_needs(loading, machine, stack),
        *namesake_faults(loading, machine),
        *uncopied_modules(loading, machine),
        *imports_from_the_wrong_folder(loading, machine),
        *absent_modules(loading, machine),
        *absent_packages(loading, installed, machine),
        *(language_faults(loading, stack.python, machine.asked_for) if stack.python else ()),
        *opencv_faults(loading, machine),
        *absent_system_libraries(loading, machine),
        *unmet_needs(loading, installed, machine, stack),
        *calls_without_cuda(loading, machine),
        *checkpoint_faults(loading, machine, stack),
        *cut_version_faults(loading, stack),
        *decoder_faults(loading, machine, stack),
        *hub_model_faults(loading, installed, machine, stack),
        *environment_faults(loading, machine),
    ]
    return stack._replace(
        gaps=(*stack.gaps, *faults),
        code_limits=tuple(code_limits(uses, stack)),
        gpu_demands=(*stack.gpu_demands, *demands_of_code(loading, machine)),
    )
