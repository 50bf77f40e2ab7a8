"""OpenSSL: its own Perl scripts write the headers and assembly that the pin lists."""

from pathlib import PurePosixPath

from pkbench.build.recipe import RecipeContext


def generate(context: RecipeContext) -> None:
    templates = [f"include/{header}.in" for header in context.params["templates"]]
    modules = ["-I.", "-Iutil/perl", "-Mconfigdata", "-MOpenSSL::paramnames"]
    context.run(["perl", *modules, "util/dofile.pl", "-i.in", *templates])

    for header in context.params["error_codes"]:
        (context.tree / header).parent.mkdir(parents=True, exist_ok=True)
        options = ["-internal", "-conf", "crypto/err/openssl.ec", "-emit", header]
        (context.tree / header).write_text(context.run(["perl", "util/mkerr.pl", *options]))

    script = ["objects.pl", "-a", "obj_compat.h", "objects.txt", "obj_mac.num"]
    identifiers = context.run(["perl", *script], cwd=context.tree / "crypto" / "objects")
    (context.tree / "include" / "openssl" / "obj_mac.h").write_text(identifiers)

    for module in map(PurePosixPath, context.params["assembly"]):
        generator = f"crypto/{module.parent}/asm/{module.name}.pl"
        context.run(["perl", generator, "linux32", f"crypto/{module}.S"])
