"""Each shipped pin gives the version and the licence that the library's own files state."""

import re
from dataclasses import replace

import pytest

from pkbench.build.pin import load_pin
from pkbench.build.sources import obtain
from pkbench.catalog import LibraryUse
from pkbench.paths import BENCHMARKS

# The file that states a library's version, and a pattern for each of the version's parts.
VERSIONS = {
    "amcl": ("VERSION", r"^(\S+)"),
    "cln": ("include/cln/version.h", r"define CL_VERSION_(?:MAJOR|MINOR|PATCHLEVEL) (\d+)"),
    "cryptopp": ("config_ver.h", r"define CRYPTOPP_(?:MAJOR|MINOR|REVISION) (\d+)"),
    "gmp": ("gmp-h.in", r"define __GNU_MP_VERSION\w* +(\d+)"),
    "mbedtls": ("include/mbedtls/version.h", r'define MBEDTLS_VERSION_STRING +"(.+)"'),
    "mlkem-native": ("/aws-lc/include/openssl/base.h", r'AWSLC_VERSION_NUMBER_STRING "(.+)"'),
    "monocypher": ("monocypher.c", r"Monocypher version (\S+)"),
    "ntl": ("include/NTL/version.h", r'define NTL_VERSION "(.+)"'),
    "openssl": ("VERSION.dat", r"^(?:MAJOR|MINOR|PATCH)=(\d+)"),
    "slhdsa-c": ("/slh_dsa_multi/_vendor/UPSTREAM.md", r"(?s)\A.*?Pinned commit: `(\w{8})"),
}
# The file that states a library's licence. A path from / starts at the top of the package.
LICENCE_FILES = {
    "amcl": "LICENSE",
    "cln": "src/base/cl_free.cc",
    "cryptopp": "License.txt",
    "falcon": "crypto_sign/falcon-512/clean/LICENSE",
    "gmp": "mpz/mul.c",
    "kyber-mended": "crypto_kem/kyber512/clean/LICENSE",
    "kyber-slash": "crypto_kem/kyber512/clean/LICENSE",
    "mbedtls": "library/bignum.c",
    "miracl": "mrcore.c",
    "mlkem-native": "kem.c",
    "monocypher": "monocypher.c",
    "ntl": "doc/copying.txt",
    "openssl": "LICENSE.txt",
    "p256-m4": "p256-cortex-m4.c",
    "pqclean": "crypto_kem/ml-kem-512/clean/LICENSE",
    "slhdsa-c": "slh_dsa.c",
}
# How a file that has no SPDX line words each licence.
WORDING = {
    "AGPL-3.0-or-later": "GNU Affero .* version 3 .* any later version",
    "Apache-2.0": "Apache License Version 2.0",
    "BSL-1.0": "Boost Software License 1.0",
    "CC0-1.0": "Public Domain .*/cc0/",
    "GPL-2.0-or-later": "GNU General Public .* version 2.* later version",
    "LGPL-2.1-or-later": "GNU Lesser .* version 2.1 .* any later version",
    "LGPL-3.0-or-later": "GNU Lesser .* version 3 .* any later version",
    "MIT": "Permission is hereby granted, free of charge",
}


def pin_of(name):
    return load_pin(LibraryUse(name, {"set": 512, "choice": "C25519"}), BENCHMARKS)


def text_of(pin, path):
    """A file of the pinned package, even one that the pin does not unpack."""
    if path.startswith("/") or not (obtain(pin).folder / path).is_file():
        folder = "." if path.startswith("/") else pin.download.folder
        only = {"folder": folder, "unpack": (path.lstrip("/"),)}
        pin = replace(pin, download=pin.download.model_copy(update=only))
    return (obtain(pin).folder / path.lstrip("/")).read_text(errors="replace")


@pytest.mark.parametrize("name", VERSIONS)
def test_the_version_is_the_librarys_own(name):
    pin, (path, pattern) = pin_of(name), VERSIONS[name]
    stated = ".".join(re.findall(pattern, text_of(pin, path), re.MULTILINE))
    assert stated in re.findall(r"[\w.]+", pin.file.version)


@pytest.mark.parametrize("name", LICENCE_FILES)
def test_the_licence_is_the_librarys_own(name):
    pin = pin_of(name)
    text = text_of(pin, LICENCE_FILES[name])
    if spdx := re.search("SPDX-License-Identifier: (.*)", text):
        assert pin.file.licence == spdx[1].strip()
    else:
        words = " ".join(re.findall(r"[\w.,/]+", text))
        assert all(re.search(WORDING[each], words) for each in pin.file.licence.split(" OR "))
