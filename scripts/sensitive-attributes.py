#!/usr/bin/env python3
"""Writes internal/object/secret/sensitive_attributes.txt from the schemas of the providers below.

Needs micromamba, and the Terraform that `make tools` installs. A provider that .tools/ lacks
is fetched from conda-forge into a temporary folder, and deleted before the next one.
"""
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

# An old release is listed for the types and attributes that states of its time still hold.
PROVIDERS = [
    ("archive", "2.8.0"),
    ("aws", "2.70.0"),
    ("aws", "6.46.0"),
    ("azurerm", "4.74.0"),
    ("github", "5.45.0"),
    ("google", "7.33.0"),
    ("helm", "3.1.2"),
    ("kubernetes", "3.1.0"),
    ("local", "2.9.0"),
    ("null", "3.3.0"),
    ("postgresql", "1.26.0"),
    ("random", "3.9.0"),
    ("tls", "4.3.0"),
    ("vault", "5.9.0"),
]
ROOT = Path(__file__).resolve().parent.parent
TABLE = ROOT / "internal/object/secret/sensitive_attributes.txt"
HEADER = """\
# Written by scripts/sensitive-attributes.py. Do not edit.
# Each line is a type and the paths that its provider marks sensitive. A * is any key of a map.
# From {providers}.
"""


def install(name: str, version: str, work: Path) -> Path:
    """Returns the provider's program."""
    package = f"terraform-provider-{name}"
    prefix = ROOT / ".tools/packages" / f"{package}-{version}"
    if not prefix.exists():
        prefix = work / "package"
        command = ["micromamba", "create", "--yes", "--quiet", "--prefix", str(prefix)]
        command += ["--override-channels", "--channel", "conda-forge", f"{package}=={version}"]
        subprocess.run(command, check=True, env={**os.environ, "CONDA_PKGS_DIRS": str(work / "downloads")})
    programs = (path for path in prefix.rglob(f"{package}*") if path.is_file() and path.suffix != ".json")
    return next(programs).resolve()


def read_schema(name: str, version: str) -> dict:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        plugins = work / "plugins"
        plugins.mkdir()
        (plugins / f"terraform-provider-{name}").symlink_to(install(name, version, work))
        # A development override needs neither init nor a registry.
        override = f'provider_installation {{\n  dev_overrides {{\n    "hashicorp/{name}" = "{plugins}"\n  }}\n}}\n'
        (work / "terraformrc").write_text(override)
        (work / "main.tf").write_text(f'provider "{name}" {{}}\n')
        env = {**os.environ, "TF_CLI_CONFIG_FILE": str(work / "terraformrc"), "CHECKPOINT_DISABLE": "1"}
        command = [str(ROOT / ".tools/bin/terraform"), "providers", "schema", "-json"]
        output = subprocess.run(command, check=True, cwd=work, env=env, stdout=subprocess.PIPE).stdout
    return json.loads(output)["provider_schemas"][f"registry.terraform.io/hashicorp/{name}"]


def inside(name: str, nesting: dict, body: dict) -> Iterator[str]:
    prefix = f"{name}.*." if nesting["nesting_mode"] == "map" else f"{name}."
    return (prefix + path for path in sensitive_paths(body))


def sensitive_paths(body: dict) -> Iterator[str]:
    for name, attribute in body.get("attributes", {}).items():
        if attribute.get("write_only"):
            continue  # No state holds it.
        if attribute.get("sensitive"):
            yield name
        elif "nested_type" in attribute:
            yield from inside(name, attribute["nested_type"], attribute["nested_type"])
    for name, block in body.get("block_types", {}).items():
        yield from inside(name, block, block["block"])


def main() -> None:
    paths: dict[str, set[str]] = defaultdict(set)
    for name, version in PROVIDERS:
        print(f"Reading {name} {version}", file=sys.stderr)
        schema = read_schema(name, version)
        for prefix, kind in (("", "resource_schemas"), ("data.", "data_source_schemas")):
            for type_name, type_schema in schema.get(kind, {}).items():
                paths[prefix + type_name].update(sensitive_paths(type_schema["block"]))
    header = HEADER.format(providers=", ".join(f"{name} {version}" for name, version in PROVIDERS))
    lines = [" ".join([type_name, *sorted(found)]) + "\n" for type_name, found in sorted(paths.items()) if found]
    TABLE.write_text(header + "".join(lines))


if __name__ == "__main__":
    main()
