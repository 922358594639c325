"""Wheels with GPU code, and an index on loopback that serves them by range and counts what it sends."""

import base64
import hashlib
import io
import json
import re
import struct
import tarfile
import threading
import zipfile
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

from imagegen.model.targets import parse_targets
from tests.support import sh

LINUX = "py3-none-manylinux_2_28_x86_64"


def fatbin(targets):
    """One compiled unit, with headers as nvcc writes them and filler for code."""
    entries = b""
    for target in parse_targets(targets):
        for kind in [2] * target.cubin + [1] * target.ptx:
            header = struct.pack("<H2xIQ8xHHI8xQ8xQ", kind, 64, 8, 7, 8, target.sm, 0, 0)
            entries += header + b".text.k\0"
    return struct.pack("<4sHHQ", b"\x50\xed\x55\xba", 1, 16, len(entries)) + entries


@cache
def library(*units, links="", calls="", run_path=""):
    """A real shared library that holds one compiled unit for each list of targets."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        code = ",".join(map(str, b"".join(map(fatbin, units))))
        source = f'__attribute__((section(".nv_fatbin"))) const char code[] = {{{code}}};\n' if units else ""
        for function in calls.split():
            source += f"void {function}(void); void call_{function}(void) {{ {function}(); }}\n"
        (folder / "library.c").write_text(source)
        compile_shared = ["gcc", "-shared", "-nostdlib", "-fPIC", "-Wl,-z,noseparate-code"]
        for soname in links.split():
            sh(*compile_shared, f"-Wl,-soname,{soname}", "-o", folder / soname, "-xc", "/dev/null")
        linked = ["-Wl,--no-as-needed", *(folder / soname for soname in links.split())]
        if run_path:
            linked.append(f"-Wl,-rpath,{run_path}")
        sh(*compile_shared, "-o", folder / "out.so", folder / "library.c", *linked)
        return (folder / "out.so").read_bytes()


def metadata(name, version, requires=()):
    lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", "Requires-Python: >=3.9"]
    lines += [f"Provides-Extra: {extra}" for extra in re.findall(r'extra == "(\w+)"', " ".join(requires))]
    return "\n".join([*lines, *(f"Requires-Dist: {line}" for line in requires), ""])


def wheel(name, version, files=None, requires=()):
    info = f"{name.replace('-', '_')}-{version}.dist-info"
    about = {f"{info}/METADATA": metadata(name, version, requires), f"{info}/RECORD": ""}
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, data in ((files or {}) | about).items():
            archive.writestr(path, data)
    return content.getvalue()


class Index:
    def __init__(self):
        self.files = {}
        self.yanked = set()
        self.days = {}
        self.asked = []
        self.bytes_sent = 0
        self.password = None
        self.serves_ranges = True
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), type("Handler", (_Handler,), {"index": self}))
        self.url = f"http://127.0.0.1:{self.server.server_port}/simple"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()

    def publish(self, name, version, files=None, requires=(), tag=LINUX):
        filename = f"{name.replace('-', '_')}-{version}-{tag}.whl"
        self.files[filename] = wheel(name, version, files, requires)
        return filename

    def publish_source(self, name, version, files, requires=()):
        content = io.BytesIO()
        with tarfile.open(fileobj=content, mode="w:gz") as archive:
            for path, text in (files | {"PKG-INFO": metadata(name, version, requires)}).items():
                member = tarfile.TarInfo(f"{name}-{version}/{path}")
                member.size = len(text)
                archive.addfile(member, io.BytesIO(text.encode()))
        self.files[f"{name.replace('-', '_')}-{version}.tar.gz"] = content.getvalue()

    def page(self, name):
        files = [
            {
                "filename": filename,
                "url": f"/files/{filename}",
                "hashes": {"sha256": hashlib.sha256(content).hexdigest()},
                "size": len(content),
                "upload-time": f"{self.days.get(filename, '2025-01-01')}T00:00:00Z",
                "yanked": filename in self.yanked,
            }
            for filename, content in self.files.items()
            if filename.partition("-")[0] == name.replace("-", "_")
        ]
        return (
            json.dumps({"meta": {"api-version": "1.1"}, "name": name, "files": files}).encode()
            if files
            else None
        )


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_HEAD(self):
        self.do_GET()

    def do_GET(self):
        index = self.index
        index.asked.append(self.path)
        _, kind, name = self.path.rstrip("/").replace("%2B", "+").split("/", 2)
        content = index.page(name) if kind == "simple" else index.files.get(name)
        credentials = "Basic " + base64.b64encode(f"user:{index.password}".encode()).decode()
        if index.password and self.headers["Authorization"] != credentials:
            return self.send_error(401)
        if content is None:
            return self.send_error(404)
        wanted = index.serves_ranges and re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers["Range"] or "")
        self.send_response(206 if wanted else 200)
        if wanted:
            start, end = int(wanted[1]), min(int(wanted[2]), len(content) - 1)
            self.send_header("Content-Range", f"bytes {start}-{end}/{len(content)}")
            content = content[start : end + 1]
        self.send_header("Content-Type", "application/vnd.pypi.simple.v1+json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        if self.command == "GET":
            index.bytes_sent += len(content)
            self.wfile.write(content)
        return None


def serve(monkeypatch, tmp_path):
    """For a fixture: an index that is the only one, and empty caches."""
    index = Index()
    monkeypatch.setenv("PIP_INDEX_URL", index.url)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("UV_HTTP_RETRIES", "0")
    for name in ("PIP_EXTRA_INDEX_URL", "UV_INDEX", "UV_DEFAULT_INDEX", "UV_INDEX_URL", "UV_CACHE_DIR"):
        monkeypatch.delenv(name, raising=False)
    yield index
    index.close()
