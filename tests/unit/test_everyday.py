"""The updater of the packages that bring no GPU code."""

from packaging.utils import canonicalize_name

from tools.updaters import imports
from tools.updaters.everyday import main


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


def test_an_import_is_listed_for_the_one_package_that_it_is_named_after(index, tmp_path):
    files = {
        "Fast_Plot": {"fast_plot/__init__.py": b"", "utils/__init__.py": b""},
        "python-rain": {"rain.py": b""},
        "snow": {"snow.cpython-312-x86_64-linux-gnu.so": b""},
        "pysnow": {"snow/__init__.py": b""},
        "pyhail": {"hail.py": b""},
        "hail-python": {"hail.py": b""},
    }
    names = [canonicalize_name(name) for name in files]
    for name, members in zip(names, files.values(), strict=True):
        index.publish(name, "1.0", members)
    (tmp_path / "everyday.txt").write_text(" ".join([*names, "absent"]))
    imports.main(["--data", str(tmp_path), "--index-url", index.url])
    assert (tmp_path / "imports.txt").read_text() == "fast_plot rain=python-rain snow\n"
