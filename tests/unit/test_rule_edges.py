"""What flags cannot say: faults in files, packages of our own making, and hosts that report odd things."""

# One row a line reads better than wrapped rows.
# ruff: noqa: E501

import pytest

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.hosts import with_driver
from imagegen.catalog.images import find_image
from imagegen.model.build import Build, Dependency, Library
from imagegen.model.files import Fault, Files, GpuFile
from imagegen.model.host import Gpu, Host
from imagegen.model.image import Image
from imagegen.model.origin import Origin
from imagegen.model.package import BASE_IMAGE, Package, SystemPackage
from imagegen.model.requirement import Requirement
from imagegen.model.stack import Stack
from imagegen.model.targets import Fatbin, parse_targets
from imagegen.read.flags import StackFlags, stack_from_flags
from imagegen.rules.assess import assess
from imagegen.rules.chain import Chain
from imagegen.rules.start_requirement import possible_brands
from imagegen.rules.wording import nearest_target, other_build

A100 = Gpu("A100", 80, "datacenter")


@pytest.fixture
def judge(catalog):
    """One line for each finding."""

    def lines(stack, driver="570.133.07", gpu=A100, known=catalog):
        host = with_driver(Host(gpus=(gpu,)), driver, known)
        findings = assess(stack, host, known).findings
        return "\n".join(f"{each.severity} {each.code}: {each.message} {each.remedy}" for each in findings)

    return lines


def widget(**fields):
    return Package("widget", "1.0", build=Build("widget", "1.0", **fields))


def code(path, targets, **fields):
    return GpuFile(path, ((Fatbin(parse_targets(targets), (8, 0)), 1),), **fields)


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (Fault("unknown-user", "/etc/passwd", "app"), "error cannot-start: The image runs as app"),
        (Fault("absent", "serve"), "serve is not on the image's PATH"),
        (Fault("not-a-program", "/run.sh"), "neither a sound binary"),
        (Fault("no-interpreter", "/run.sh", "/bin/sh\r"), "Windows line endings"),
        (Fault("no-interpreter", "/run.sh", "/bin/zsh"), "needs the interpreter /bin/zsh"),
        (Fault("not-executable", "/run.sh"), "chmod a+rx /run.sh"),
        (Fault("not-executable", "/a/run", found="/a"), "/a/run cannot be read by the user root, who has no"),
        (
            Fault("not-readable", "/a/run", "/a/x.so", "/a/run"),
            "which /a/run needs, cannot be read by the user root.",
        ),
        (Fault("not-readable", "/root/run", found="/root"), "Install it outside /root"),
        (Fault("bad-library", "/run", "x.so", "/lib/x.so"), "error missing-library: /run needs x.so, and"),
        (Fault("no-symbol", "/run", "go"), "needs the symbol go,"),
        (Fault("no-version", "/run", "GLIBC_2.38", "/lib/libc.so.6"), "built on a newer system"),
        (Fault("no-version", "/run", "X_2", "/lib/x.so"), "Use the release of x.so"),
        (Fault("no-library", "/run", "x.so", "/usr/local/lib/x.so"), "RUN ldconfig /usr/local/lib"),
        (Fault("no-library", "/run", "x.so", "/opt/x.so"), "Put /opt on LD_LIBRARY_PATH"),
        (Fault("no-library", "/run", "libGL.so.1"), "Install libgl1"),
        (Fault("no-library", "/run", "libcudnn.so.9"), "Use a cudnn-runtime image"),
        (Fault("no-library", "/run", "libcudart.so.12"), "Use a base image"),
        (Fault("no-library", "/run", "libnvinfer.so.10"), "Install its package"),
        (
            Fault("absent", "/run", part_of="the entry point"),
            "error cannot-start: The entry point fails: /run",
        ),
        (
            Fault("no-symbol", "/x.so", "go", part_of="torch", certain=False),
            "warning missing-library: torch may fail",
        ),
    ],
    ids=range(21),
)
def test_a_fault_in_the_files_is_put_into_words(judge, fault, said):
    assert said in judge(Stack(cuda=(12, 4), files=Files(faults=(fault,))))


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ([code("/libcublas.so", "90", role="nvidia")], "error sm-not-built: NVIDIA's /libcublas.so"),
        ([code("/libcublas.so", "80", role="nvidia", cuda=13)], "built with CUDA 13, and driver"),
        ([code("/a", "80"), code("/b.so", "90", role="nvidia"), code("/c.so", "90", role="nvidia", is_linked=True)], "warning sm-not-built: NVIDIA's /c.so"),
        ([code("/w/k.so", "90", role="package", package="widget")], "warning sm-not-built: widget has no code"),
        ([code("/a", "80", cuda=13)], "supports only up to CUDA 12.8. Use CUDA 12.8, or upgrade the driver to 580"),
        ([code("/a", "90", cuda=13)], "error sm-not-built: A100 (sm_80) cannot load /a, built for sm_90"),
        ([], "unknown no-gpu-code"),
    ],
    ids=range(7),
)  # fmt: skip
def test_files_are_judged_by_their_role(judge, files, said):
    findings = judge(Stack(files=Files(tuple(files))))
    assert said in findings
    assert "\n" not in findings


@pytest.mark.parametrize(
    "files",
    [
        [code("/a", "80", cuda=12), code("/libcublas.so", "90", role="nvidia")],
        [code("/libcublas.so", "80", role="nvidia")],
        [
            code("/w/a.so", "90", role="package", package="w"),
            code("/w/b.so", "80", role="package", package="w"),
        ],
        [code("/cache/k.so", "90", role="stored")],
    ],
)
def test_files_that_serve_the_gpu_or_are_never_loaded_are_no_fault(judge, files):
    assert judge(Stack(files=Files(tuple(files)))) == ""


@pytest.mark.parametrize(
    ("soname", "said"),
    [
        ("libgomp.so.1", "Install libgomp1 with apt"),
        ("libnvinfer.so.7", "Install TensorRT."),
        ("libcupti.so.12", "Use a devel image of CUDA 12, or install nvidia-cuda-cupti-cu12,"),
        ("libcurand.so.10", "Use a runtime image of nvidia/cuda, or"),
    ],
)
def test_the_remedy_names_what_has_the_library(judge, catalog, soname, said):
    needs = (Library("libdriver.so.1"), Library(soname))
    stack = Stack(image=find_image("ubuntu:22.04", "amd64", catalog), packages=(widget(requires=needs),))
    assert said in judge(stack)
    assert "error" not in judge(stack._replace(image=None))


@pytest.mark.parametrize(
    ("package", "said"),
    [
        (widget(targets=None), "unknown unknown-package: The catalog does not know which GPUs"),
        (widget(unverified=("published",)), "info unverified: That widget 1.0 is published"),
        (widget(unverified=("assumed",)), "info second-hand"),
        (widget(oldest_python=(3, 12))._replace(python=(3, 11)), "Use Python 3.12 or later."),
        (widget(newest_python=(3, 10))._replace(python=(3, 11)), "Use Python 3.10 or older."),
        (widget(platform="arm64"), "no CUDA wheel for amd64. Use an NGC image, or build it from source."),
        (widget(cuda=(12, 9), targets=parse_targets("compute_75")), "error ptx-too-new"),
        (widget(cuda=(12, 9), targets=parse_targets("compute_75"), ptx_isa=(8, 7)), "info runs-through-ptx"),
        (widget(cuda=(12, 9), driver_api=(12, 9)), "Upgrade the driver to 575 or later."),
    ],
    ids=range(9),
)
def test_a_package_is_judged_by_its_record(judge, package, said):
    assert said in judge(Stack(packages=(package,)))


@pytest.mark.parametrize(
    ("other", "is_offered"),
    [
        ({}, True),
        ({"cuda": (12, 9)}, True),
        ({"cuda": (13, 0)}, False),
        ({"cpu_only": True}, False),
        ({"yanked": True}, False),
        ({"platform": "arm64"}, False),
        ({"oldest_python": (3, 12)}, False),
        ({"targets": parse_targets("90")}, False),
        ({"targets": ()}, True),
        ({"version": "1.0"}, False),
    ],
    ids=str,
)
def test_a_remedy_offers_only_a_build_that_suits_the_host(monkeypatch, other, is_offered):
    own = Catalog()
    offered = Build("widget", "2.0", targets=parse_targets("80"))._replace(**other)
    monkeypatch.setattr(own.packages, "builds", lambda name, platform: [offered])
    package = widget()._replace(python=(3, 11))
    chain = Chain(Stack(packages=(package,)), with_driver(Host(gpus=(A100,)), "570", own), own)
    assert other_build(chain, package, lambda build: True) == ("use widget==2.0" if is_offered else None)


def test_a_remedy_offers_the_nearest_build(monkeypatch):
    own = Catalog()
    builds = [
        Build("widget", "1.0.3", cuda=(12, 8), unverified=("published",)),
        Build("widget", "3.0", cuda=(11, 8)),
        Build("widget", "2.0", cuda=(12, 8)),
        Build("widget", "1.0.2", cuda=(12, 8)),
        Build("widget", "1.0", "cu128", cuda=(12, 8), on_pypi=False, index_url="https://wheels.example"),
    ]
    monkeypatch.setattr(own.packages, "builds", lambda name, platform: builds)
    package = widget(cuda=(12, 4))
    offers = []
    while builds:
        offers.append(other_build(Chain(Stack(packages=(package,)), None, own), package, lambda build: True))
        builds.pop()
    versions = ["1.0 from https://wheels.example", "1.0.2", "2.0", "3.0", "1.0.3"]
    assert offers == [f"use widget=={version}" for version in versions]


def test_source_is_a_risk_and_no_unknown_code(judge):
    findings = judge(Stack(packages=(widget(targets=None, source_only=True),)))
    assert findings.startswith("warning unverified: widget 1.0 comes only as source")
    assert "\n" not in findings


@pytest.mark.parametrize(
    ("image", "cdi", "said"),
    [
        (Image("own", requirements=("os=linux", "cuda>=13")), False, "cannot read 'os=linux'"),
        (
            Image("own", requirements=("os=linux", "cuda>=13")),
            False,
            "unsatisfied condition: cuda>=13. Use an image",
        ),
        (Image("own", requirements=("os=linux", "cuda>=13")), True, "info container-requirement"),
        (Image("own", requirements=("arch>=9.0",)), False, "with A100: unsatisfied"),
        (Image("own", "opaque"), False, "unknown unknown-image: The config of own"),
        (Image("own", cuda=(12, 4), unverified=("cuda",)), False, "The CUDA version of own is unverified"),
    ],
    ids=range(6),
)
def test_an_image_of_ones_own(judge, image, cdi, said):
    findings = judge(Stack(image=image, cdi=cdi))
    assert said in findings
    assert not cdi or "error" not in findings


def test_an_image_that_says_nothing_may_be_described(judge):
    assert judge(Stack(image=Image("own", "opaque"), cuda=(12, 4))) == ""
    assert judge(Stack(image=Image("own", requirements=("arch>=8.0,arch<8.1",)))) == ""


def test_a_gpu_may_report_that_it_has_no_pools(judge):
    stack = Stack(cuda=(12, 4), needs=frozenset({"memory-pools"}))
    assert "by its own report" in judge(stack, gpu=A100._replace(memory_pools=False))
    assert judge(stack, gpu=A100._replace(memory_pools=True)) == ""


def test_a_host_that_could_not_be_read_is_not_judged(catalog):
    found = assess(Stack(cuda=(9, 0)), Host(unread="It was cut off."), catalog)
    assert [(each.code, each.message) for each in found.findings] == [("not-read", "It was cut off.")]


def test_a_newer_driver_runs_at_least_the_newest_known_cuda(judge, catalog):
    newest = catalog.newest_toolkit
    findings = judge(Stack(cuda=newest.version), driver="990.10")
    assert findings.startswith("info catalog-behind")
    assert f"at least CUDA {newest.name}" in findings
    assert judge(Stack(cuda=newest.version), driver=str(catalog.branches[-1].last_windows)) == ""


def test_workarounds_apply_only_where_their_condition_holds(catalog):
    def constraints(framework):
        stack = stack_from_flags(StackFlags(frameworks=[framework]), "amd64", catalog)
        return [line for each in Chain(stack, None, catalog).workarounds for line in each.constraints]

    assert (constraints("torch==2.2.2"), constraints("torch==2.3.1")) == (["numpy<2"], [])


def test_a_framework_of_ones_own_may_need_the_images_cudnn(judge):
    variant = {"cuda": "11.8", "targets": "80", "toolkits": ">=11.8,<12", "cudnn": True}
    release = {"python": ["3.8", "3.12"], "variants": {"cu118": variant}}
    record = {"title": "Widget", "requirement": "widget=={version}", "releases": {"1.0.0": release}}
    own = Catalog({"frameworks": {"widget": record}})

    def on(tag):
        flags = StackFlags(image=f"nvidia/cuda:{tag}-ubuntu22.04", frameworks=["widget"])
        return judge(stack_from_flags(flags, "amd64", own), known=own)

    assert "needs libcudnn.so.8" in on("11.8.0-runtime")
    assert "error framework-toolkit-mismatch: widget 1.0.0+cu118 brings no CUDA" in on("11.8.0-base")
    assert "error framework-toolkit-mismatch" in on("11.7.1-cudnn8-runtime")
    assert "error" not in on("11.8.0-cudnn8-runtime")


@pytest.mark.parametrize(("gpu", "target"), [(70, "80+PTX"), (86, "80"), (90, "90"), (120, "90+PTX")])
def test_the_nearest_target(gpu, target):
    assert nearest_target([90, 80], gpu) == target


def test_a_library_that_no_wheel_has_does_not_hide_the_others(judge, catalog):
    needs = (Library("libgomp.so.1"), Library("libnvinfer.so.7"), Library("libcurand.so.10"))
    stack = Stack(image=find_image("ubuntu:22.04", "amd64", catalog), packages=(widget(requires=needs),))
    assert "or install nvidia-curand" in judge(stack)


def test_another_major_is_found_after_a_library_that_has_none(judge, catalog):
    cudnn = stack_from_flags(StackFlags(packages=["nvidia-cudnn-cu12==9.1.0.70"]), "amd64", catalog).packages
    needs = (Library("libcufft.so.11"), Library("libcudnn.so.8"))
    assert "beside it has libcudnn.so.9" in judge(Stack(packages=(widget(requires=needs), *cudnn)))


@pytest.mark.parametrize(
    ("file", "system_packages", "is_missing"),
    [("pins.txt", (), True), ("uv.lock", (), False), ("pins.txt", (SystemPackage("cuda", installer="conda"),), False)],
)  # fmt: skip
def test_a_required_wheel_is_missed_only_in_a_whole_list(judge, catalog, file, system_packages, is_missing):
    dependencies = (Dependency(Requirement("nvidia-curand-cu12")),)
    package = widget(requires=(Library("libcurand.so.10"),), dependencies=dependencies)
    stack = Stack(
        image=find_image("ubuntu:22.04", "amd64", catalog),
        packages=(package._replace(origin=Origin(file, 1)),),
        system_packages=system_packages,
    )
    assert ("missing-library" in judge(stack)) is is_missing


@pytest.mark.parametrize(
    ("first", "second", "severity"),
    [
        ({"origin": Origin("r.txt", 1)}, {"origin": Origin("r.txt", 2)}, "error"),
        ({"origin": Origin("r.txt", 1)}, {"origin": Origin("s.txt", 1)}, "warning"),
        ({"origin": Origin("Dockerfile", 1)}, {"origin": Origin("Dockerfile", 2)}, "warning"),
        ({"origin": Origin("r.txt", 1)}, {}, "warning"),
        ({}, {"origin": Origin("r.txt", 1)}, "warning"),
        ({}, {"brought_by": BASE_IMAGE}, "warning"),
        ({"brought_by": BASE_IMAGE}, {}, "warning"),
        ({"brought_by": BASE_IMAGE}, {"brought_by": BASE_IMAGE}, ""),
    ],
    ids=range(8),
)
@pytest.mark.parametrize("needed", ["gadget", "torch"])
def test_an_unmet_pin_stops_only_an_installer_that_is_given_both(judge, needed, first, second, severity):
    package = widget(dependencies=(Dependency(Requirement(needed, "==2.0")),))._replace(**first)
    other = Package(needed, "1.0", build=Build(needed, "1.0"))._replace(**second)
    lines = judge(Stack(packages=(package, other))).split("\n")
    assert [line.split()[0] for line in lines if f"requires {needed}==2.0" in line] == severity.split()


def test_a_remedy_names_the_package_that_the_user_chose(monkeypatch):
    own = Catalog()
    builds = [Build("widget", "3.0"), Build("widget", "0.5")]
    monkeypatch.setattr(own.packages, "builds", lambda name, platform: builds)
    pins = (Dependency(Requirement("widget", "==1.0")), Dependency(Requirement("other", ">=0.1")))
    middle = Package("middle", "1", build=Build("middle", "1", dependencies=pins), brought_by="top")
    package = widget()._replace(brought_by="middle")

    def offer(*others):
        return other_build(Chain(Stack(packages=(package, *others)), None, own), package, lambda build: True)

    assert offer(middle, Package("top", "1")) == "use a release of top that takes a newer widget"
    assert offer(middle._replace(build=None)) == "use widget==3.0"
    builds.reverse()
    assert offer(middle) == "use a release of middle that takes an older widget"


def test_the_newest_known_toolkit_is_judged_and_not_doubted(judge, catalog):
    newest = catalog.newest_toolkit
    stack = Stack(cuda=(*newest.version, 1), gcc=newest.max_gcc + 1, targets=parse_targets("80"))
    findings = judge(stack, driver="990.10")
    assert findings.startswith("error host-compiler-too-new")
    assert "unknown" not in findings


def test_a_package_with_no_record_does_not_hide_the_next(judge):
    stack = Stack(packages=(Package("first", "1"), widget(platform="arm64")))
    assert "widget 1.0 has no CUDA wheel for amd64" in judge(stack)


@pytest.mark.parametrize(
    ("gpu", "brands"),
    [
        (Gpu("TITAN RTX", 75, "geforce"), ("geforce", "titan")),
        (Gpu("RTX 3090", 86, "geforce"), ("geforce",)),
        (Gpu("Titan's cluster", 80, "datacenter"), ("tesla", "nvidia")),
    ],
)
def test_the_brands_that_a_gpu_may_report(catalog, gpu, brands):
    assert possible_brands(gpu, Host("535"), catalog) == brands


def test_a_later_minor_than_a_framework_was_made_for_is_only_a_risk(judge):
    variant = {"cuda": "12.1", "targets": "80", "toolkits": ">=12.1,<=12.3"}
    release = {"python": ["3.8", "3.12"], "variants": {"cu121": variant}}
    record = {"title": "Widget", "requirement": "widget=={version}", "releases": {"1.0.0": release}}
    own = Catalog({"frameworks": {"widget": record}})
    severities = []
    for cuda in ("12.0", "12.3.2", "12.4", "13.0"):
        stack = stack_from_flags(StackFlags(cuda=cuda, frameworks=["widget"]), "amd64", own)
        severities.append(judge(stack, driver="580.95.05", known=own).partition(" ")[0])
    assert severities == ["error", "", "warning", "error"]


@pytest.mark.parametrize(
    ("driver", "brands"), [("450.80.02", ("tesla",)), ("460.27.04", ("tesla", "nvidia"))]
)
def test_an_old_driver_reports_only_the_first_brand_of_a_kind(catalog, driver, brands):
    assert possible_brands(A100, Host(driver), catalog) == brands


WHISPER = "from faster_whisper import WhisperModel\nWhisperModel('base', compute_type={})"
ON_CUDA_12 = "FROM pytorch/pytorch:2.5.1-cuda12.4-cudnn9-devel\nRUN pip install faster-whisper==1.1.1\n"
VLLM = "FROM vllm/vllm-openai:v0.8.5\n"
ASKS_VLLM = "vLLM is asked for bfloat16, which needs sm_80 or later, and so stops on Tesla T4 (sm_75)."


@pytest.mark.parametrize(
    ("dockerfile", "program", "gpu", "said"),
    [
        (f'{VLLM}CMD ["--model", "a", "--dtype", "bfloat16"]', "", "T4", ASKS_VLLM),
        (f"{VLLM}ENTRYPOINT vllm serve a --dtype=bfloat16", "", "T4", ASKS_VLLM),
        (f'{VLLM}CMD ["--model", "a", "--dtype", "bfloat16"]', "", "A100", None),
        (f'{VLLM}CMD ["--model", "a", "--dtype", "half"]', "", "T4", None),
        (
            f"{VLLM}COPY . .\nENTRYPOINT python3 app.py",
            "import vllm\nvllm.LLM(dtype='bfloat16')",
            "T4",
            ASKS_VLLM,
        ),
        (f"{ON_CUDA_12}COPY . .\nCMD python app.py", WHISPER.format("'float16'"), "P40", "needs sm_70"),
        (f"{ON_CUDA_12}COPY . .\nCMD python app.py", WHISPER.format("'float16'"), "V100", None),
        (f"{ON_CUDA_12}COPY . .\nCMD python app.py", WHISPER.format("'auto'"), "P40", None),
    ],
)
def test_a_line_that_needs_a_later_gpu(imagegen, project, dockerfile, program, gpu, said):
    project(files={"Dockerfile": dockerfile, "app.py": program})
    findings = imagegen("check", "Dockerfile", "--gpu", gpu, "--driver", "570", "--json").json["findings"]
    found = [each for each in findings if each["code"] == "gpu-lacks-feature"]
    assert [(each["severity"], said in each["message"]) for each in found] == [("warning", True)] * bool(said)
    assert all(each["file"] == ("app.py" if program else "Dockerfile") for each in found)
