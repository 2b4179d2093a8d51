"""Links seeded, damaged copies of an input. Each link must succeed, or fail with a message and no output.

usage: damage.py FILE COMMAND...
The damaged file's name and `-o out` are added to the command. DAMAGE_CASES sets how many copies are tried.
"""

import os
import random
import resource
import subprocess
import sys
from pathlib import Path

CASES = int(os.environ.get("DAMAGE_CASES", "150"))
OUTPUT_LIMIT = 256 << 20
SECONDS_PER_LINK = 30
EDGE_VALUES = (b"\0", b"\1", b"\x7f", b"\x80", b"\xff", b"\xff" * 2, b"\xff" * 4, b"\xff" * 8, b"\0" * 8)


def damaged(original: bytes, seed: int) -> bytes:
    chance = random.Random(seed)
    if chance.random() < 0.1:
        return original[: chance.randrange(len(original))]
    data = bytearray(original)
    # Most zero bytes are padding or the top of a wide field, so half of the damage goes to the others.
    nonzero = [at for at, byte in enumerate(original) if byte]
    for _ in range(chance.randint(1, 4)):
        at = chance.choice(nonzero) if chance.random() < 0.5 else chance.randrange(len(data))
        patch = chance.choice(EDGE_VALUES) if chance.random() < 0.5 else chance.randbytes(1)
        data[at : at + len(patch)] = patch
    return bytes(data[: len(original)])


def link(command: list[str], path: Path, contents: bytes) -> bool:
    """Returns whether the link succeeded, and ends the test if it misbehaved."""
    output = Path("out")
    output.unlink(missing_ok=True)
    path.write_bytes(contents)
    # Python ignores SIGXFSZ. Passing that on turns an output past the limit into an ordinary error.
    result = subprocess.run(
        [*command, str(path), "-o", str(output)],
        capture_output=True,
        timeout=SECONDS_PER_LINK,
        restore_signals=False,
        check=False,
    )
    succeeded = result.returncode == 0 and output.exists()
    refused = result.returncode == 1 and b"error" in result.stderr and not output.exists()
    if not succeeded and not refused:
        sys.exit(f"status {result.returncode} from {result.args}\n{result.stderr.decode(errors='replace')}")
    return succeeded


def main() -> None:
    source, command = Path(sys.argv[1]), sys.argv[2:]
    resource.setrlimit(resource.RLIMIT_FSIZE, (OUTPUT_LIMIT, OUTPUT_LIMIT))
    original, copy = source.read_bytes(), source.with_name(f"damaged-{source.name}")
    if not link(command, copy, original):
        sys.exit(f"{source} does not link even when it is whole")
    outcomes = [link(command, copy, damaged(original, seed)) for seed in range(CASES)]
    if all(outcomes):
        sys.exit(f"no damage to {source} was noticed")


if __name__ == "__main__":
    main()
