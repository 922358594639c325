import pytest

from imagegen.model.host import Gpu, Host
from imagegen.read.start_requirements import requirements_in
from imagegen.rules.start_requirement import Malformed, admits

HOST = Host("535.104.05", (12, 2))
TESLA = Gpu("a", 80, brand="tesla")


@pytest.mark.parametrize(
    ("requirement", "outcome"),
    [
        ("cuda>=12.2", True),
        ("CUDA>=12.2.0", True),
        ("cuda>=12.10", False),
        ("cuda>=12.4 brand=Tesla,driver>=535,driver<536", True),
        ("cuda>=12.4 brand=geforce,driver>=535,driver<536", False),
        ("cuda>=12.4,brand=tesla driver>=550", False),
        ("arch>=8.0,brand!=geforce", True),
        ("arch=8.6", False),
        ("cuda>=11.0 nonsense=1", True),
    ],
)
def test_grammar(catalog, requirement, outcome):
    assert admits(requirement, HOST, TESLA, catalog) is outcome


@pytest.mark.parametrize("requirement", ["cuda>=13.0 nonsense=1", "brand>tesla", "cuda>=twelve"])
def test_a_bad_term_is_an_error_once_reached(catalog, requirement):
    with pytest.raises(Malformed):
        admits(requirement, HOST, TESLA, catalog)


def test_an_unknown_brand_leaves_it_open(catalog):
    assert admits("brand=tesla", HOST, Gpu("sm_80", 80), catalog) is None


@pytest.mark.parametrize(
    ("environment", "expected"),
    [
        (
            {"NVIDIA_REQUIRE_CUDA": "cuda>=12.0", "NVIDIA_REQUIRE_ARCH": "arch>=7.0"},
            ("cuda>=12.0", "arch>=7.0"),
        ),
        ({"NVIDIA_REQUIRE_CUDA": "", "CUDA_VERSION": "12.6.3"}, ("cuda>=12.6",)),
        ({"NVIDIA_REQUIRE_CUDA": "cuda>=12.6", "NVIDIA_DISABLE_REQUIRE": "true"}, ()),
        ({"NVIDIA_REQUIRE_JETPACK_HOST_MOUNTS": "base-only"}, ()),
    ],
)
def test_which_variables_count(environment, expected):
    assert requirements_in(environment) == expected
