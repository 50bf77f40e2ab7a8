"""`--curve FILE`: the elliptic-curve kernels on a user's curve."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from pkbench import catalog
from pkbench.catalog import InputFile, Workload
from pkbench.crypto import keys
from pkbench.crypto.curves import file, record, shipped
from pkbench.crypto.curves.curve import Curve
from pkbench.crypto.curves.prime import PrimeCurve
from pkbench.errors import PkbenchError

_PAPER_KERNELS = ("ec-dh", "ec-sign", "ec-verify", "ec-elg")
_KERNELS = (*_PAPER_KERNELS, "ec-keygen", "eces-enc", "eces-dec")
_NEED_ORDER = ("ec-sign", "ec-verify")
# The order's least width for each level, from NIST SP 800-57. The paper's Table 1 agrees.
_SECURITY_BITS = ((512, 256), (384, 192), (256, 128), (224, 112), (160, 80))


@dataclass(frozen=True)
class CurveWorkloads:
    """`notes` are for the user to read before the work starts."""

    workloads: list[Workload]
    notes: list[str]


def for_curve_file(
    path: Path, patterns: Sequence[str], manifests: Iterable[Path] = ()
) -> CurveWorkloads:
    """The kernels that `patterns` pick, on the file's curve; with no pattern, the paper's four.

    A pattern that picks none of them selects from the catalog, as it does without a curve.
    """
    curve = file.load(path)
    name = _name(curve, path)
    kernels = dict(zip(_KERNELS, _on_curve(curve, name), strict=True))
    picks = {pattern: _picked(kernels, pattern) for pattern in patterns or ["public-key"]}
    chosen = list(dict.fromkeys(kernel for picked in picks.values() for kernel in picked))
    if not chosen:
        raise PkbenchError(
            f"nothing selected runs on the curve in {path}; name kernels from {', '.join(_KERNELS)}"
        )

    notes = [] if name == path.stem else [f"The curve in {path} is called {name} in the results."]
    if curve.order is None:
        reason = f"the base point's order, which {path} does not give and pkbench does not know"
        for picked in picks.values():
            if picked and set(picked) <= set(_NEED_ORDER):
                raise PkbenchError(f"{picked[0]} needs {reason}; add it to the file")
        if skipped := [kernel for kernel in chosen if kernel in _NEED_ORDER]:
            notes.append(f"Skipping {' and '.join(skipped)}: ECDSA needs {reason}.")
            chosen = [kernel for kernel in chosen if kernel not in skipped]

    others = [pattern for pattern, picked in picks.items() if not picked]
    workloads = [kernels[kernel] for kernel in chosen]
    workloads += catalog.select(others, manifests) if others else []
    return CurveWorkloads(list({each.info.name: each for each in workloads}.values()), notes)


def _name(curve: Curve, path: Path) -> str:
    """A standard curve's own name, or else the file's, kept apart from the standard ones."""
    for known in shipped.known():
        if known.curve == curve:
            return known.name
    taken = {known.name.lower() for known in shipped.known()}
    return f"{path.stem}-own" if path.stem.strip().lower() in taken else path.stem


def _picked(kernels: dict[str, Workload], pattern: str) -> list[str]:
    pattern = pattern.strip().lower()
    return [
        kernel
        for kernel, workload in kernels.items()
        for name in (kernel, workload.info.name.lower(), workload.info.suite)
        if name == pattern or fnmatchcase(name, pattern)
    ]


def _on_curve(curve: Curve, name: str) -> list[Workload]:
    if name in shipped.NIST_NAMES:
        return catalog.select([f"{kernel}.{name}" for kernel in _KERNELS])
    # One ELF serves every curve of a kind, so any shipped curve's workloads are a template.
    model = "p256" if isinstance(curve, PrimeCurve) else "b283"
    private, public = keys.curve_key_files(curve)
    content = {"curve.txt": record.write_curve(curve), "private.key": private, "public.key": public}
    return [
        _moved(workload, curve, name, content)
        for workload in catalog.select([f"{kernel}.{model}" for kernel in _KERNELS])
    ]


def _moved(model: Workload, curve: Curve, name: str, content: dict[str, bytes]) -> Workload:
    order_bits = (curve.order or 0).bit_length()
    info = replace(
        model.info,
        name=f"{model.info.tags['kernel']}.{name}",
        description=model.info.description.removesuffix(model.params["curve"]) + name,
        security_bits=next((level for least, level in _SECURITY_BITS if order_bits >= least), None),
        tags={**model.info.tags, "curve": name},
    )
    params = {**model.params, "curve": name, "curve_record": content["curve.txt"].decode()}
    if "bytes" in params:
        params["bytes"] = min(params["bytes"], curve.bits // 8)
    files = tuple(
        InputFile(each.name, content[each.name]) if each.name in content else each
        for each in model.files
    )
    return replace(model, info=info, params=params, files=files)
