"""Expands AMCL's `.in` templates for one curve or RSA size, as its CMake build would."""

import re
from pathlib import Path

from pkbench.build.recipe import RecipeContext
from pkbench.errors import RunError

_WORD_BITS = 32
_PARAMETERS = "cmake/AMCLParameters.cmake"
# AMCL pastes this before some names, and pasting onto nothing does not compile.
_PREFIX = "amcl_"
_MAX_EXCESS_BITS = 30


def expand(context: RecipeContext) -> None:
    """Writes to `expanded/` the headers and the only sources that `choice` needs."""
    choice = str(context.params["choice"])
    row = _parameter_row(context.tree, "RSA" if choice.isdigit() else "CURVE", choice)
    values = {"WL": str(_WORD_BITS), "AMCL_CHUNK": str(_WORD_BITS), "AMCL_PREFIX": _PREFIX, **row}
    limbs = f"{row['TB']}_{row['BASE']}"
    names = {"XXX": limbs}
    headers = {"arch": "", "amcl": "", "config_big": limbs}
    modules = {"big": limbs}
    plain = ["oct"]

    if choice.isdigit():
        names["WWW"] = choice
        headers |= {"config_ff": choice, "chosen_rsa": ""}
        modules |= {"ff": choice, "rsa": choice}
    else:
        field, curve = row["TF"], row["TC"]
        names |= {"YYY": field, "ZZZ": curve}
        values |= {"SH": str(_excess_bits(row)), "AB": _ate_bits(context, row)}
        headers |= {"config_field": field, "config_curve": curve, "chosen_curve": ""}
        modules |= {"fp": field, "ecp": curve}
        plain += [f"rom_field_{field}", f"rom_curve_{curve}"]
        if row["PF"] != "NOT":
            modules |= {"fp2": field, "fp4": field, "fp12": field, "ecp2": curve, "pair": curve}
        elif row["CT"] == "WEIERSTRASS":
            modules["ecdh"] = curve
            plain += ["ecdh_support", "hash", "rand"]

    out = context.tree / "expanded"
    out.mkdir()
    for folder, extension, stems in (("include", "h", headers | modules), ("src", "c", modules)):
        for stem, suffix in stems.items():
            template = context.tree / folder / f"{stem}.{extension}.in"
            name = f"{stem}_{suffix}" if suffix else stem
            text = _fill(template.read_text("latin-1"), values, names)
            (out / f"{name}.{extension}").write_text(text, "latin-1")
    for stem in plain:
        (out / f"{stem}.c").write_bytes((context.tree / "src" / f"{stem}.c").read_bytes())


def _parameter_row(tree: Path, table: str, choice: str) -> dict[str, str]:
    """The library's own limb size, modulus form and so on, for a 32-bit machine."""
    lists = dict(re.findall(r"^set\((\w+)\s+([^)]*)\)", (tree / _PARAMETERS).read_text(), re.M))
    row = lists.get(f"AMCL_{table}_{_WORD_BITS}_{choice}")
    if row is None:
        raise RunError(f"AMCL has no curve or RSA size {choice!r}; its {_PARAMETERS} lists them")
    return dict(zip(lists[f"AMCL_{table}_FIELDS"].split(), row.split(), strict=True))


def _excess_bits(row: dict[str, str]) -> int:
    """The bits to spare above the modulus, which bound lazy reduction."""
    limb_bits = int(row["BASE"])
    limbs = -(-8 * int(row["NB"]) // limb_bits)
    return min(limbs * limb_bits - int(row["NBT"]), _MAX_EXCESS_BITS)


def _ate_bits(context: RecipeContext, row: dict[str, str]) -> str:
    if row["PF"] == "NOT":
        return "0"
    bits = context.params["ate_bits"].get(row["TC"])
    if bits is None:
        raise RunError(f"the amcl pin has no ate_bits for {row['TC']}")
    return str(bits)


def _fill(template: str, values: dict[str, str], names: dict[str, str]) -> str:
    text = re.sub(r"@(\w+)@", lambda found: values.get(found[1], ""), template)
    return re.sub("|".join(names), lambda found: names[found[0]], text)
