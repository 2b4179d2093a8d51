"""What pe-lib.sh asks of Python."""

import sys
from pathlib import Path

from describe import describe, differences
from pe_image import BadImageError, PeImage, require


def main(words: list[str]) -> int:
    match words:
        case ["check", linker, path]:
            image = PeImage(Path(path))
            is_by_veld = b"veld" in image.data[: image.optional]
            require(is_by_veld == (linker == "veld"), f"it was not linked by {linker}")
            if is_by_veld:
                image.check()
                require(image.header["checksum"] == image.true_checksum(), "its checksum is wrong")
        case ["show", path, *aspects]:
            image = PeImage(Path(path))
            print(*(describe(image, aspect) for aspect in aspects))
        case ["compare", ours, theirs]:
            found = differences(PeImage(Path(ours)), PeImage(Path(theirs)))
            require(not found, "\n".join(found))
        case ["run-arm64", program, suffix]:
            from arm64_loader import run

            return run(program, suffix)
        case _:
            sys.exit(f"no such command: {words}")
    return 0


try:
    sys.exit(main(sys.argv[1:]))
except BadImageError as error:
    sys.exit(f"{' '.join(sys.argv[1:])}: {error}")
