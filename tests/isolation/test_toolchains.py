"""A toolchain is lent, and not what lies beside it."""

import os
import subprocess
import venv
from dataclasses import replace

import pytest
from support import printed, run_starter, steps

from bakeoff.cases.choose import own_case
from bakeoff.isolation import sandbox, toolchains
from bakeoff.triage.site import clean_site

SECRET = "godwit-4471"


@pytest.fixture(autouse=True)
def our_sandbox():
    if problem := sandbox.unavailable():
        pytest.skip(problem)


def plant(folder, *names, text=SECRET):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def on_path(folder, monkeypatch):
    plant(folder, "tool", text="#!/bin/sh\necho ran\n")
    (folder / "tool").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


def confined(project, command):
    """The control is the same command without a sandbox."""
    assert SECRET in subprocess.run(["bash", "-c", command], cwd=project.repo, capture_output=True, text=True).stdout
    case = own_case(project.repo, project.log, "true")
    with clean_site(case, case.commit, {}, 60) as site:
        return site.run(command, 60).output.strip()


@pytest.mark.parametrize(
    ("programs", "marks", "secrets"),
    [
        ("bin", ["lib/app.py"], ["lib/settings.py", "bin/secrets.env", "bin/keys/deploy.pem"]),
        ("bin", ["lib/modules/cart.js", "go.env"], ["lib/settings.js", "src/settings.go"]),
        (".", [], ["config/secrets.yml", "credentials.json"]),
        ("bin", ["pyvenv.cfg"], ["pip.conf", "lib/settings.py", "bin/.env"]),
        ("bin", ["conda-meta/history"], [".condarc", "pkgs/urls.txt", "etc/conda/activate.d/variables.sh"]),
        ("bin", ["include/node/node.h"], ["etc/npmrc"]),
    ],
)
def test_a_folder_on_path_opens_nothing_beside_its_programs(project, tmp_path, monkeypatch, programs, marks, secrets):
    app = tmp_path / "app"
    plant(app, *marks, text="")
    plant(app, ".env", ".git/config", *secrets)
    on_path(app / programs, monkeypatch)
    assert confined(project, f"tool; grep -rsh godwit {app}") == "ran"


def test_a_virtual_environment_in_the_checkouts_root_works_and_opens_nothing_else(project, monkeypatch):
    venv.create(project.repo, symlinks=True)
    plant(next(project.repo.glob("lib/python*/site-packages")), "tax.py", text="print('imported')")
    plant(project.repo, ".env", ".git/token")
    (project.repo / "share").symlink_to(".git")
    on_path(project.repo / "bin", monkeypatch)
    assert confined(project, f"python -m tax; grep -Rsh ^godwit {project.repo}") == "imported"


def test_a_language_installed_in_the_homes_local_folder_does_not_open_its_data(project, tmp_path, monkeypatch):
    local = tmp_path / "home/.local"
    plant(local, "lib/python3.99/os.py", text="")
    plant(local, "share/keyrings/login")
    monkeypatch.setenv("HOME", str(local.parent))
    on_path(local / "bin", monkeypatch)
    assert confined(project, f"tool; grep -rsh godwit {local}") == "ran"


def test_lent_dependencies_keep_their_index_and_their_remote_to_themselves(project):
    venv.create(project.repo / ".venv", symlinks=True)
    plant(project.repo, ".venv/pip.conf", "vendor/acme/tax/.git/config")
    plant(project.repo, "vendor/acme/tax/Tax.php", text="lent")
    assert confined(project, "cat vendor/acme/tax/Tax.php; grep -Rsh ^godwit .venv vendor") == "lent"


def test_a_set_up_command_cannot_have_a_folder_lent_by_faking_an_environment(project, tmp_path):
    plant(tmp_path, "private/key")
    fake = f"mkdir env && touch env/pyvenv.cfg && ln -s {tmp_path}/private env/bin && ln -s {tmp_path}/private other"
    case = own_case(project.repo, project.log, "true", None, fake)
    with clean_site(case, case.commit, {}, 60) as site:
        assert SECRET not in site.run("cat env/bin/key other/key", 60).output


@pytest.mark.slow
def test_each_sdk_hides_what_is_closed_in_a_readable_folder(sdk, project, results, scratch, monkeypatch):
    settings = scratch / "etc"
    plant(settings, "gitconfig", "shadow", "ssl/private/key")
    plant(settings, "hosts", text="public")
    (settings / "shadow").chmod(0o640)
    (settings / "ssl/private").chmod(0o700)
    monkeypatch.setattr(toolchains, "SYSTEM", (*toolchains.SYSTEM, str(settings)))
    monkeypatch.setattr(toolchains, "_SETTINGS", settings)
    plant(scratch / "app", ".env", "config/key")
    on_path(scratch / "app", monkeypatch)
    look = f"echo $(tool) $(cat {settings}/hosts) $(git log -1 --format=%s); grep -rsh godwit {settings} {scratch}/app"
    [record] = project.triage(sdk, results, scripted=steps(look, project.report()), verify=False)
    assert "ran public Describe it" in printed(results, record) and SECRET not in printed(results, record)


@pytest.mark.parametrize("place", ["in the checkout", "on PATH", "copied for a set-up command"])
@pytest.mark.parametrize("script", ["activate", "activate.fish", "Activate.ps1", "postactivate"])
def test_a_key_that_an_environment_exports_is_not_lent_with_it(project, tmp_path, monkeypatch, place, script):
    venv.create(folder := tmp_path / "env" if place == "on PATH" else project.repo / ".venv", symlinks=True)
    with (folder / "bin" / script).open("a") as file:
        file.write(f"export DEPLOY_TOKEN={SECRET}\n")
    look = f"grep -Rsh DEPLOY_TOKEN {folder}/bin .venv/bin; echo looked"
    if place == "on PATH":
        on_path(folder / "bin", monkeypatch)
    if place.startswith("copied"):
        case = replace(own_case(project.repo, project.log, "true", None, "true"), in_place=True)
        with clean_site(case, case.commit, {}, 60) as site:
            assert site.run(f"test -e .venv/bin/python && {{ {look}; }}", 60).output == "looked\n"
    else:
        assert confined(project, look) == "looked"


def test_an_environment_with_no_secret_can_be_activated(project):
    venv.create(project.repo / ".venv", symlinks=True)
    with (project.repo / ".venv/bin/activate").open("a") as file:
        file.write(f"export BIRD={SECRET}\n")
    assert confined(project, ". .venv/bin/activate && echo $BIRD") == SECRET


@pytest.mark.parametrize("set_up", [None, "true"])
def test_a_bundlers_cache_is_not_lent_with_the_packages(project, set_up):
    plant(project.repo, "node_modules/.cache/babel-loader/1.json", "node_modules/.vite/deps/app.js")
    plant(project.repo, "node_modules/tax/index.js", text="godwit, as a control")
    case = replace(own_case(project.repo, project.log, "true", None, set_up), in_place=bool(set_up))
    with clean_site(case, case.commit, {}, 60) as site:
        found = site.run(f"grep -Rsh godwit node_modules {project.repo}/node_modules", 60).output
    assert "as a control" in found and SECRET not in found


#: Where machines keep a secret among what tests may read. Those that are `True` need no known shape.
KEPT_IN = {
    **dict.fromkeys(["etc/environment", "etc/profile.d/ci.sh", "etc/pip.conf", "usr/local/etc/npmrc"], False),
    **dict.fromkeys(["opt/venv/bin/activate", "opt/conda/.condarc", "opt/other/.git/config"], False),
    **dict.fromkeys([".pyenv/versions/3.12/envs/app/bin/activate", ".rbenv/vars"], False),
    **dict.fromkeys(["opt/app/.env.production", "usr/src/app/.env", "opt/conda/etc/conda/activate.d/a.sh"], True),
    **dict.fromkeys(["opt/runner/.runner", "opt/runner/.credentials", "opt/runner/_work/_temp/git.config"], True),
}


@pytest.mark.slow
@pytest.mark.parametrize("through", ["bakeoff", "its starter"])
def test_a_machines_secrets_stay_out_of_its_readable_folders(
    real_sdk, through, project, results, scratch, monkeypatch, vendor
):
    machine = scratch / "machine"
    for name, has_no_shape in KEPT_IN.items():
        plant(machine, name, text=SECRET if has_no_shape else f"URL=https://ci:{SECRET}@example.invalid")
    plant(machine, "etc/profile.d/control.sh")
    on_path(machine / "opt/runner/_work/_tool/bin", monkeypatch)
    tops = [str(path) for path in machine.iterdir()]
    script = steps(f"cd {machine}; echo Read: $(tool) $(grep -rsl godwit .).", project.report())
    if through == "bakeoff":
        monkeypatch.setattr(toolchains, "SYSTEM", (*toolchains.SYSTEM, *tops))
        [record] = project.triage(real_sdk, results, scripted=script, verify=False)
        said = printed(results, record)
    else:
        changes = [('"/opt")', f'"/opt", *{tops})')]
        run_starter(real_sdk, project, scratch, server := vendor(script), changes=changes, PATH=os.environ["PATH"])
        said = server.requests[-1].body
    assert "Read: ran ./etc/profile.d/control.sh." in said


def test_the_user_can_open_a_file_that_is_withheld(project, monkeypatch):
    venv.create(project.repo / ".venv", symlinks=True)
    plant(project.repo, ".venv/bin/activate", text=f"export DEPLOY_TOKEN={SECRET}")
    monkeypatch.setenv(toolchains.READABLE, str(project.repo / ".venv/bin/activate"))
    assert confined(project, ". .venv/bin/activate && echo $DEPLOY_TOKEN") == SECRET
