"""Each kernel passes its check on qemu-arm, and each check refuses any other output."""

from dataclasses import replace

import pytest
from support import kernels, qemu

from pkbench import catalog, checks
from pkbench.crypto.curves import NIST_NAMES, record
from pkbench.errors import RunError

CLASSIC = ("dh", "dssign", "dsverify", "rsae", "rsad", "elge", "elgd")
ELLIPTIC = ("ec-dh", "ec-sign", "ec-verify", "ec-elg", "ec-keygen", "eces-enc", "eces-dec")
SMALLEST = [f"{kernel}.1024" for kernel in CLASSIC] + [
    f"{kernel}.{curve}" for kernel in ELLIPTIC for curve in ("p192", "b163")
]
LARGER = [
    *(f"{kernel}.3072" for kernel in ("dh", "dssign", "dsverify", "rsae", "rsad")),
    *(f"{kernel}.2048" for kernel in ("elge", "elgd", "rsad")),
    *(f"ec-sign.{curve}" for curve in NIST_NAMES),
    *("ec-dh.b571", "ec-verify.k283", "ec-elg.p521", "eces-enc.k409", "eces-dec.p384"),
]
VERIFIERS = ["dsverify.1024", "ec-verify.p192", "ec-verify.b163"]
# The paper's Table 1.
LEVELS = {
    80: "1024 p192 b163 k163",
    112: "2048 p224 b233 k233",
    128: "3072 p256 b283 k283",
    192: "p384 b409 k409",
    256: "p521 b571 k571",
}


def test_the_suites_hold_every_kernel_at_every_size_with_its_security_level():
    expected = {
        f"{kernel}.{size}": level
        for level, sizes in LEVELS.items()
        for size in sizes.split()
        for kernel in (CLASSIC if size.isdigit() else ELLIPTIC)
    }
    workloads = catalog.select(["public-key", "protocols"])
    assert {each.info.name: each.info.security_bits for each in workloads} == expected


@pytest.mark.parametrize("name", dict.fromkeys(SMALLEST + LARGER))
def test_the_output_passes_its_check(name):
    checks.check(*kernels.run(name))


@pytest.mark.parametrize("name", ["rsad.1024", "ec-verify.b163", "ec-elg.p192"])
def test_the_output_passes_its_check_in_the_papers_build_with_another_seed(name):
    checks.check(*kernels.run(name, 2**32 - 1, "paper"))


def wrong_outputs(output):
    """The output with one digit changed in each line in turn, and with each part missing."""

    def corruptions(content):
        ends = [index for index, byte in enumerate(content) if byte == 10] or [len(content)]
        for end in ends:
            yield content[: end - 1] + (b"1" if content[end - 1] == 48 else b"0") + content[end:]
        yield b""

    for name, content in output.files.items():
        yield from (replace(output, files={**output.files, name: c}) for c in corruptions(content))
        yield replace(output, files={k: v for k, v in output.files.items() if k != name})
    if output.stdout:
        yield from (replace(output, stdout=wrong) for wrong in corruptions(output.stdout))


@pytest.mark.parametrize("name", SMALLEST)
def test_a_wrong_output_is_refused(name):
    workload, program, output = kernels.run(name)
    wrong = list(wrong_outputs(output))
    assert len(wrong) >= 2
    for each in wrong:
        with pytest.raises(RunError):
            checks.check(workload, program, each)


@pytest.mark.parametrize("name", ["dh.1024", "dssign.1024", "rsae.1024", "ec-dh.b163"])
def test_another_seed_draws_other_secrets_in_the_same_elf(name):
    (workload, program, output), (_, other, other_output) = kernels.run(name), kernels.run(name, 2)
    assert other.elf == program.elf
    assert other_output.files != output.files
    checks.check(workload, other, other_output)


def test_one_elf_serves_every_size_and_every_curve_of_a_kind():
    elves = {curve: kernels.run(f"ec-sign.{curve}")[1].elf for curve in NIST_NAMES}
    assert len(set(elves.values())) == 2
    assert kernels.run("rsad.1024")[1].elf == kernels.run("rsad.3072")[1].elf


@pytest.mark.parametrize("part", ["message", "r", "s", "zero", "s plus order"])
@pytest.mark.parametrize("name", VERIFIERS)
def test_a_tampered_signature_fails_in_the_guest(name, part):
    workload, program, accepted = kernels.run(name)
    r, s = record.read(program.files["input.sig"]).values()
    if "curve.txt" in program.files:
        order = record.read_curve(program.files["curve.txt"]).order
    else:
        order = record.read(program.files["group.txt"])["q"]
    signatures = {"r": (r ^ 1, s), "s": (r, s ^ 1), "zero": (0, 0), "s plus order": (r, s + order)}
    if part == "message":
        files = {"input.asc": program.files["input.asc"][:-1] + b"!"}
    else:
        files = {"input.sig": record.write(dict(zip("rs", signatures[part], strict=True)))}
    tampered = kernels.with_files(program, files)

    output = qemu.run(tampered)
    assert (output.exit_status, output.stdout) == (1, b"signature rejected\n")
    with pytest.raises(RunError, match="verdict differs"):
        checks.check(workload, tampered, accepted)


@pytest.mark.parametrize(
    ("writer", "reader"),
    [
        ("dssign.1024", "dsverify.1024"),
        ("rsae.1024", "rsad.1024"),
        ("elge.1024", "elgd.1024"),
        ("ec-sign.b163", "ec-verify.b163"),
        ("eces-enc.p192", "eces-dec.p192"),
    ],
)
def test_each_reader_is_given_what_its_writer_wrote_and_recovers_the_message(writer, reader):
    (_, sender, sent), (_, receiver, received) = kernels.run(writer), kernels.run(reader)
    assert sent.files
    assert sent.files.items() <= receiver.files.items()
    assert received.files.get("test.asc") == sender.files.get("test.asc")


@pytest.mark.parametrize(
    ("name", "files", "reason"),
    [
        ("rsae.1024", {"test.asc": b"x" * 118}, b"longer than one block"),
        ("rsad.1024", {"test.enc": b"c = 1234\n"}, b"not padded"),
        ("eces-enc.b163", {"test.asc": b"x" * 21}, b"longer than a field element"),
        ("eces-dec.p192", {"point.txt": b"x = 1\ny = 1\n"}, b"not on the curve"),
        ("ec-dh.b163", {"curve.txt": b"bits = 163\na = 1\n"}, b"missing or out of order"),
    ],
)
def test_a_guest_stops_at_an_unusable_input(name, files, reason):
    output = qemu.run(kernels.with_files(kernels.run(name)[1], files))
    assert output.exit_status == 2
    assert reason in output.stderr
