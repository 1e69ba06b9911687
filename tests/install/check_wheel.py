"""The self-contained wheel. It needs a build of its own, so pytest runs this only by name."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parents[2]
IN_EVERY_LINUX = {"libc", "libgcc_s", "libm", "libresolv", "libstdc++", "libz"}

SESSION = """
import cortimap, h5py, numpy
run = cortimap.run("goodhill", set={"steps": 500})
run.plot().save("figure.pdf")
with h5py.File(run) as log:
    assert (log["maps/ocularity"][-1] == run.maps["ocularity"][-1]).all()
cortimap.SOM().fit(numpy.eye(9))
print(cortimap.__path__[0])
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    subprocess.run([PROJECT / "scripts" / "wheel"], check=True)
    (wheel,) = (PROJECT / "build" / "wheel").iterdir()
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", folder, wheel]
    subprocess.run(install, check=True)
    return folder


@pytest.fixture
def environment(site, tmp_path):
    """Without the system's font settings, and with the wheel in place of build/python."""
    changes = {"FONTCONFIG_FILE": "/absent", "PYTHONPATH": site, "XDG_CACHE_HOME": tmp_path}
    return os.environ | changes


def test_it_needs_only_the_libraries_of_every_linux(site):
    package = site / "cortimap"
    for binary in (package / "bin" / "cortimap", *package.glob("_core.*.so")):
        lines = subprocess.check_output(["ldd", binary], text=True).splitlines()
        outside = [line for line in lines if "=>" in line and str(site) not in line]
        assert {line.strip().split(".so")[0] for line in outside} <= IN_EVERY_LINUX


def test_it_carries_its_types_and_the_notices_of_others(site):
    assert (site / "cortimap" / "py.typed").exists()
    assert (site / "cortimap" / "_core.pyi").exists()
    (notices,) = site.glob("cortimap-*.dist-info/licenses/bundled")
    for name in ("fonts-dejavu-core", "libcairo2", "libeigen3-dev", "nanobind"):
        assert "copyright" in (notices / name).read_text().lower()


def test_the_command_draws_with_the_shipped_fonts(cortimap, site, environment, tmp_path):
    cortimap.path = site / "bin" / "cortimap"
    arguments = ("run", "goodhill", "--set", "steps=500", "--quiet", "-o", "run.h5")
    assert cortimap(*arguments, env=environment).stderr == ""
    assert (tmp_path / "run.html").exists()
    caches = (tmp_path / "cortimap" / "fontconfig").iterdir()
    known = b"".join(cache.read_bytes() for cache in caches)
    assert bytes(site / "cortimap" / "share" / "cortimap" / "fonts" / "DejaVuSans.ttf") in known


def test_the_package_works_beside_h5py(cortimap, site, environment, tmp_path):
    cortimap.path = sys.executable
    result = cortimap("-c", SESSION, env=environment)
    assert (result.stdout.strip(), result.stderr) == (str(site / "cortimap"), "")
    assert b"DejaVuSans" in (tmp_path / "figure.pdf").read_bytes()


def test_the_notebooks_and_the_commands_for_own_code_work(site, environment):
    tests = [
        PROJECT / "tests" / "python" / f"test_{x}.py" for x in ("notebook", "own_code_commands")
    ]
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *tests]
    subprocess.run(command, env=environment | {"CORTIMAP_TESTED_PACKAGE": site}, check=True)
