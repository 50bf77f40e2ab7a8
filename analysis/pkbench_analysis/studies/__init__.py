"""One folder for each question that the rows can answer. docs/studies.md describes a folder."""

from pathlib import Path


def shipped_folders() -> list[Path]:
    return sorted(path for path in Path(__file__).parent.glob("[a-z]*") if path.is_dir())


def experiment_files(folder: Path) -> dict[str, Path]:
    """A study's experiments, by name. Finding them runs none of the study's code."""
    return {path.stem: path for path in sorted(folder.glob("experiments/[!.]*.toml"))}
