"""The updater of the packages that bring no GPU code."""

import pytest

from tests.published_wheels import serve
from tools.updaters.everyday import main


@pytest.fixture
def index(monkeypatch, tmp_path):
    yield from serve(monkeypatch, tmp_path)


def test_only_a_package_whose_whole_install_is_plain_is_listed(index, tmp_path, capsys):
    requirements = {
        "plain": ["helper", 'torch; extra == "fast"'],
        "helper": ["plain"],
        "hasty": ["plain[fast]"],
        "distant": ["hasty"],
        "lost": ["absent"],
    }
    for name, requires in requirements.items():
        index.publish(name, "1.0", {}, requires=requires)
    index.publish("kernels", "1.0", {"kernels/libkernels_cuda.so": b""})
    (tmp_path / "everyday.txt").write_text("plain distant")
    (tmp_path / "more.txt").write_text("Helper\nlost\nkernels\n")
    main([str(tmp_path / "more.txt"), "--data", str(tmp_path), "--index-url", index.url])
    assert (tmp_path / "everyday.txt").read_text() == "helper plain\n"
    assert capsys.readouterr().out.splitlines() == [
        "distant brings torch",
        "kernels brings kernels, which holds GPU code",
        "lost brings absent, which was not read",
    ]
