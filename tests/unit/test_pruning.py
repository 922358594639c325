"""Steps that delete files of the installed packages."""

import pytest

PACKAGES = "/usr/local/lib/python3.12/site-packages"
RM = "-exec rm -rf {} +"


@pytest.mark.parametrize(
    ("package", "find", "verdict"),
    [
        ("boto3", f"{PACKAGES} -type d -name docs {RM}", "risky"),
        ("boto3", f"/usr/local \\( -name tests -o -name docs \\) {RM}", "risky"),
        ("boto3", f"/usr/local/lib/python*/site-packages -name docs {RM}", "risky"),
        ("boto3", f"{PACKAGES} -name docs -not -path '*/boto*' {RM}", "ok"),
        ("boto3", f"{PACKAGES} -type d -name docs -delete", "ok"),
        ("boto3", f"{PACKAGES}/torch -name docs {RM}", "ok"),
        ("boto3", f"/app -name docs {RM}", "ok"),
        ("boto3", f"{PACKAGES} -name docs", "ok"),
        ("rich", f"{PACKAGES} -name docs {RM}", "ok"),
        ("rich", f"/ -name testing {RM}", "risky"),
        ("librosa", f"{PACKAGES} -name '*.pyi' -delete", "risky"),
        ("librosa==0.9.2 'setuptools<80'", f"{PACKAGES} -name '*.pyi' -delete", "ok"),
        ("rich", f"{PACKAGES} -name 'libcufft*' -delete", "unknown"),
        ("rich", f"{PACKAGES} -name '*.a' -delete", "ok"),
    ],
)
def test_what_is_deleted_may_be_needed(imagegen, project, package, find, verdict):
    project(
        files={"Dockerfile": f"FROM python:3.12\nRUN pip install torch==2.7.1 {package}\nRUN find {find}"}
    )
    assert imagegen("check", ".", "--gpu", "A100", "--driver", "580", "--json").json["verdict"] == verdict
