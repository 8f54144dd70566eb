import functools
import shutil

import pytest
from support import BUILD, ROOT, run, unavailable


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def system_mono():
    return shutil.which("mono") or unavailable("Mono is not installed")


@pytest.fixture(scope="session", params=["system", "6.12"])
def mono(request, system_mono):
    if request.param == "system":
        return system_mono
    path = BUILD / "runtimes" / "mono-6.12" / "bin" / "mono"
    return path if path.exists() else unavailable("Mono 6.12 needs micromamba")


@pytest.fixture(scope="session")
def program(tmp_path_factory, system_mono):
    """Compiles one of tests/programs, once, and gives its path."""
    folder = tmp_path_factory.mktemp("programs")

    @functools.lru_cache(maxsize=None)
    def build(name):
        source, output = ROOT / "tests" / "programs" / name, folder / f"{name}.exe"
        if source.with_suffix(".il").exists():
            run("ilasm", f"-output:{output}", source.with_suffix(".il"))
        else:
            run("mcs", "-optimize", "-unsafe", f"-out:{output}", source.with_suffix(".cs"))
        return output

    return build
