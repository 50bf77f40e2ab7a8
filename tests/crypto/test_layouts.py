"""Curve files in the text layouts, as people write them and as they get them wrong."""

import textwrap
from dataclasses import replace

import pytest

from pkbench.crypto.curves import NIST_NAMES, PrimeCurve, file, named, record, shipped
from pkbench.errors import PkbenchError
from pkbench.paths import PARAMS

P192, B163, K233 = named("p192"), named("b163"), named("k233")
CURVES = {known.name: known.curve for known in shipped.known()}


@pytest.fixture
def load(tmp_path):
    def load(lines, encoding="utf-8"):
        path = tmp_path / "my curvé.txt"
        path.write_bytes("\n".join(lines).encode(encoding))
        return file.load(path)

    return load


def four_lines(curve, number="{:x}".format):
    prime = isinstance(curve, PrimeCurve)
    field = str(curve.p) if prime else " ".join(map(str, curve.field.degrees))
    return [field, *map(number, (curve.b, *curve.base))]


def ecs(curve):
    rest = [f"{value:X}" for value in (curve.b, curve.order, *curve.base)]
    if isinstance(curve, PrimeCurve):
        return [str(curve.bits), f"{curve.p:X}", f"{curve.a and curve.a - curve.p:X}", *rest]
    middle = (*curve.field.degrees[1:-1], 0, 0)[:3]
    return [str(curve.bits), f"{curve.a:X}", *rest, *map(str, middle)]


def labelled(curve, **changes):
    fields = dict(line.split(" = ") for line in record.write_curve(curve).decode().splitlines())
    return [f"{key} = {value}" for key, value in (fields | changes).items() if value is not None]


def changed(lines, index, line):
    return [*lines[:index], line, *lines[index + 1 :]]


@pytest.mark.parametrize("name", NIST_NAMES)
def test_the_shipped_files_are_valid_and_in_the_form_that_guests_read(name):
    path = PARAMS / f"{name}.txt"
    assert record.write_curve(file.load(path)) == path.read_bytes()


@pytest.mark.parametrize("layout", [four_lines, ecs, labelled])
@pytest.mark.parametrize("name", ["p192", "b163", "k233", "secp256k1", "secp160r1"])
def test_every_layout_gives_the_same_curve(load, layout, name):
    assert load(layout(CURVES[name])) == CURVES[name]


@pytest.mark.parametrize("layout", [four_lines, ecs, labelled])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("curve", [P192, B163], ids=["prime", "binary"])
def test_as_windows_saves_it_with_comments_and_stray_spaces(load, layout, encoding, curve):
    lines = [f" \t{line.swapcase()}\xa0 # a remark\r\n\r" for line in layout(curve)]
    assert load(["# my curve\r", *lines], encoding) == curve


@pytest.mark.parametrize(
    "number",
    [
        "0x{:X}".format,
        "{:_x}".format,
        "{:d}".format,
        "{:,d}".format,
        lambda value: value.to_bytes(24).hex(" ", 4),
        lambda value: value.to_bytes(25).hex(":"),
        lambda value: ", ".join(f"0x{word}" for word in value.to_bytes(24).hex(" ", 4).split()),
    ],
)
def test_spellings_of_a_number(load, number):
    assert load(four_lines(P192, number)) == P192
    assert load(changed(four_lines(P192), 0, number(P192.p))) == P192
    assert load(labelled(P192, p=number(P192.p), order=number(P192.order))) == P192


@pytest.mark.parametrize(
    "polynomial",
    ["163, 7, 6, 3, 0", "[163,7,6,3,0]", "0 3 6 7 163", "x^163 + x^7 + x^6 + x^3 + 1"],
)
def test_spellings_of_a_polynomial(load, polynomial):
    assert load(changed(four_lines(B163), 0, polynomial)) == B163
    assert load(labelled(B163, polynomial=polynomial)) == B163


def test_labelled_lines_in_any_order_with_other_names_and_numbers_that_run_on(load):
    x, y = P192.base
    lines = [f"Gy: {y:x}", f'Gx = "{x:x}"', "a: −3", f"b = {P192.b:x}", f"N = {P192.order}", "h=1"]
    assert load([*lines, "format = 1", "Prime:", *textwrap.wrap(f"{P192.p:x}", 16)]) == P192


def test_rows_pasted_from_a_table_with_their_captions(load):
    captions = ["prime p (dec)", "curve term b (hex)", "point x coord. (hex)", "point y"]
    assert load(map("\t".join, zip(captions, four_lines(P192), strict=True))) == P192


def test_a_fifth_line_is_the_order(load):
    assert load([*four_lines(B163), f"{B163.order:x}"]) == B163


def test_the_order_is_looked_up_for_another_base_point_of_a_known_curve(load):
    moved = replace(K233, base=K233.multiply(12345, K233.base))
    assert load(four_lines(moved)) == moved


def test_the_order_of_an_unknown_curve_stays_unknown(load):
    curve = PrimeCurve(p=P192.p, a=P192.p - 3, b=7, base=(2, 3))
    assert load(four_lines(curve)) == curve


OUTSIDE_SUBGROUP = replace(B163, base=B163.add(B163.base, B163.decompress(0, 0)))
FAULTS = {
    "holds no curve": ["", "# nothing"],
    "ends before the base point's y": four_lines(P192)[:3],
    "ends before b": four_lines(B163)[:1],
    "has 6 lines": [*four_lines(P192), "1", "2"],
    "has 8 lines.*9 for a binary": ecs(B163)[:8],
    "has 7 lines.*9 for a binary": ecs(B163)[:7],
    "has 4 lines.*7 for a prime": ecs(P192)[:4],
    r"x \(line 3\) is not a number: it holds 'o'": changed(four_lines(P192), 2, "1O2"),
    "holds '-'": changed(four_lines(P192), 2, "12-34"),
    "more than 1000 digits": changed(four_lines(P192), 0, "7" * 5000),
    "p is not prime": changed(four_lines(P192), 0, str(P192.p + 2)),
    "has 5 bits; the kernels take 32 to 2048": ["23", "1", "3", "10"],
    "has 99999 bits": changed(four_lines(B163), 0, "99999 1 0"),
    "163 7 6 0 is reducible": changed(four_lines(B163), 0, "163 7 6 0"),
    "163 7 6 2 0 is reducible": changed(four_lines(B163), 0, "163 7 6 2 0"),
    "no constant term": changed(four_lines(B163), 0, "163 7 6 3"),
    "repeated": changed(four_lines(B163), 0, "163 7 7 3 0"),
    "7 terms, and MIRACL": changed(four_lines(B163), 0, "32 7 5 3 2 1 0"),
    "MIRACL would mistake": changed(four_lines(B163), 0, "127 63 7 1 0"),
    "supersingular": changed(ecs(B163), 0, "-163"),
    "states 256 bits, but its field has 192": changed(ecs(P192), 0, "256"),
    "b is not in the field: it is too large": labelled(B163, b=f"{2**163:#x}"),
    "x is not in the field: it is too large": labelled(P192, x=f"{P192.base[0] + P192.p:x}"),
    "y is not in the field: it is negative": labelled(P192, y="-5"),
    "singular: its": labelled(P192, b="2", x="2", y="2", order=None),
    "singular": labelled(B163, b="0"),
    f"not on the curve; it is p192 but for y, which should be {P192.base[1]:X}": labelled(
        P192, y=f"{P192.base[1] ^ 16:x}"
    ),
    "not on the curve; it is b163 but for b": changed(four_lines(B163), 1, f"{B163.b ^ 1:x}"),
    "not on the curve; this layout has a = -3": four_lines(replace(P192, base=P192.base[::-1])),
    "not on the curve$": labelled(B163, x="1", y="1"),
    "order is wrong": labelled(P192, order=f"{P192.order - 2:x}"),
    "order is not prime": labelled(B163, order=f"{2 * B163.order:x}"),
    "order is too small: it is only 2": labelled(K233, x="0", y="1", order="2"),
    "too small: it has only tiny": labelled(P192, b="-0x12", x="3", y="0", order=None),
    "outside b163's subgroup": four_lines(OUTSIDE_SUBGROUP),
    "cofactor is wrong": labelled(K233, cofactor="2"),
    "unknown key 'ordre' on line 7; did you mean order": labelled(P192, order=None, ordre="1"),
    "x is given twice": [*labelled(P192), "gx = 1"],
    "a and y are missing": labelled(P192, a=None, y=None),
    "give one of p": labelled(P192, polynomial="163 7 6 3 0"),
    r"b \(line 4\) has no value": labelled(P192, b=""),
    "must list its terms' degrees": labelled(B163, polynomial="163"),
    "line 1 is not of the form": ["Curve P-192", *labelled(P192)],
    "format 2": labelled(P192, format="2"),
    "larger than|limit": ["#" * 100_000],
}


@pytest.mark.parametrize("cause", FAULTS, ids=lambda cause: cause[:40])
def test_a_faulty_file_is_refused_with_its_name_and_the_cause(load, cause):
    with pytest.raises(PkbenchError, match=cause) as refusal:
        load(FAULTS[cause])
    assert "my curvé.txt" in str(refusal.value)
