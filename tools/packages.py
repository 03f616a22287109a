#!/usr/bin/env python3
"""Builds the packages for npm, Unity and Bevy into target/dist, and prints their paths.

It needs Rust, and for npm also Node and the Rust target wasm32-unknown-unknown.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
import uuid
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
PACKAGES = ROOT / "packages"
DIST = ROOT / "target" / "dist"
LICENCES = sorted(ROOT.glob("LICENSE-*"))
VERSION = tomllib.loads((ROOT / "Cargo.toml").read_text("utf-8"))["workspace"]["package"]["version"]


class Platform(NamedTuple):
    """In Unity's words."""

    system: str
    player: str
    cpu: str


PLATFORMS = {
    "petriplot.dll": Platform("Windows", "Win64", "x86_64"),
    "libpetriplot.dylib": Platform("OSX", "OSXUniversal", "AnyCPU"),
    "libpetriplot.so": Platform("Linux", "Linux64", "x86_64"),
}

# Has Unity use a native library in the editor and the player of one system, and nowhere else.
PLUGIN_IMPORTER = """\
PluginImporter:
  serializedVersion: 2
  platformData:
  - first:
      Any:
    second:
      enabled: 0
      settings: {{}}
  - first:
      Editor: Editor
    second:
      enabled: 1
      settings:
        CPU: {0.cpu}
        DefaultValueInitialized: true
        OS: {0.system}
  - first:
      Standalone: {0.player}
    second:
      enabled: 1
      settings:
        CPU: {0.cpu}
"""


def run(folder: Path, program: str, *arguments: str | Path) -> None:
    # On Windows `npm` is `npm.cmd`.
    found = shutil.which(program) or sys.exit(f"{program} is not installed")
    if subprocess.run([found, *arguments], cwd=folder, stdout=sys.stderr, check=False).returncode:
        sys.exit(f"{program} {arguments[0]} failed in {folder}")


def build_library(*arguments: str) -> None:
    runtime = ["--lib", "--crate-type=cdylib", "--no-default-features", "--features=ffi"]
    run(ROOT, "cargo", "rustc", "--locked", "--release", "--target-dir=target", *runtime, *arguments)


def archive_of(package: Path) -> Path:
    """What npm, and so Unity, calls the package in that folder."""
    manifest = json.loads((package / "package.json").read_text("utf-8"))
    if manifest["version"] != VERSION:
        sys.exit(f"{package}/package.json has version {manifest['version']}, and Cargo.toml {VERSION}")
    return DIST / f"{manifest['name']}-{VERSION}.tgz"


def npm(wasm: Path | None) -> list[Path]:
    package = PACKAGES / "npm"
    archive = archive_of(package)
    if not wasm:
        build_library("--target=wasm32-unknown-unknown", "--", "-Cstrip=symbols")
        wasm = ROOT / "target/wasm32-unknown-unknown/release/petriplot.wasm"
    dist = package / "dist"
    if dist.exists():
        shutil.rmtree(dist)
    shutil.copytree(ROOT / "wrappers/js", dist)
    shutil.copy(package / "node.mjs", dist)
    shutil.copyfile(wasm, dist / "petriplot.wasm")
    for licence in LICENCES:
        shutil.copy(licence, package)
    run(package, "npm", "ci", "--silent", "--ignore-scripts")
    run(package, "npm", "run", "--silent", "types")
    run(package, "npm", "pack", "--silent", "--pack-destination", DIST)
    return [archive]


def write_meta(package: Path, asset: Path) -> None:
    """Unity passes over a file of a package that has no .meta."""
    # Scenes refer to a script by this id, so it must be the same in every release.
    guid = uuid.uuid5(uuid.NAMESPACE_URL, f"petriplot:{asset.relative_to(package).as_posix()}")
    text = f"fileFormatVersion: 2\nguid: {guid.hex}\n"
    if asset.is_dir():
        text += "folderAsset: yes\n"
    elif asset.name in PLATFORMS:
        text += PLUGIN_IMPORTER.format(PLATFORMS[asset.name])
    asset.with_name(asset.name + ".meta").write_bytes(text.encode())


def unity(libraries: list[Path]) -> list[Path]:
    archive = archive_of(PACKAGES / "unity")
    if not libraries:
        build_library()
        libraries = [it for it in (ROOT / "target/release").iterdir() if it.name in PLATFORMS]
    with tempfile.TemporaryDirectory() as scratch:
        package = shutil.copytree(PACKAGES / "unity", Path(scratch) / "package")
        shutil.copytree(ROOT / "wrappers/csharp", package / "Runtime/Core")
        shutil.copy(ROOT / "plots/starter.plot", package / "Samples~/Starter")
        shutil.copy(ROOT / "CHANGELOG.md", package)
        licences = "\n\n---\n\n".join(it.read_text("utf-8") for it in LICENCES)
        (package / "LICENSE.md").write_bytes(f"Either of these, as you choose.\n\n{licences}".encode())
        for library in libraries:
            folder = package / "Runtime/Plugins" / PLATFORMS[library.name].system
            folder.mkdir(parents=True)
            shutil.copy(library, folder)
        for asset in sorted(package.rglob("*")):
            if not asset.name.endswith("~"):
                write_meta(package, asset)
        with tarfile.open(archive, "w:gz", compresslevel=6, format=tarfile.USTAR_FORMAT) as tar:
            tar.add(package, "package")
    return [archive]


def bevy() -> list[Path]:
    """The plug-in, and the two crates of ours that it needs."""
    # A lock file would be resolved against the registry, where this version is not yet.
    package = ["package", "--quiet", "--allow-dirty", "--no-verify", "--exclude-lockfile"]
    with tempfile.TemporaryDirectory() as scratch:
        run(ROOT, "cargo", *package, "--target-dir", scratch, "-ppetriplot-syntax", "-ppetriplot-engine")
        run(PACKAGES / "bevy", "cargo", *package, "--target-dir", scratch)
        return [Path(shutil.copy(it, DIST)) for it in sorted(Path(scratch).glob("package/*.crate"))]


def existing(path: str) -> Path:
    if not Path(path).is_file():
        raise argparse.ArgumentTypeError(f"there is no file {path}")
    return Path(path).absolute()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["npm", "unity", "bevy"], help="build this one alone")
    parser.add_argument("--wasm", type=existing, help="a WebAssembly build to use in place of a new one")
    parser.add_argument(
        "--library",
        type=existing,
        action="append",
        default=[],
        help="a native library for Unity, once for each system [default: a new one for this system]",
    )
    options = parser.parse_args()
    names = [it.name for it in options.library]
    if len(PLATFORMS.keys() & names) != len(names):
        parser.error(f"the libraries are {', '.join(PLATFORMS)}, each at most once")

    DIST.mkdir(parents=True, exist_ok=True)
    if options.only in (None, "npm"):
        print(*npm(options.wasm))
    if options.only in (None, "unity"):
        print(*unity(options.library))
    if options.only in (None, "bevy"):
        print(*bevy(), sep="\n")


if __name__ == "__main__":
    main()
