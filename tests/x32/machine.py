"""A virtual machine for x32 programs, which neither Debian's default kernel nor QEMU's user mode runs."""

import os
import select
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# In an order that loads each after those it uses.
MODULES = [
    f"{name}.ko"
    for name in (
        "virtio_ring",
        "virtio",
        "virtio_pci_modern_dev",
        "virtio_pci_legacy_dev",
        "virtio_pci",
        "netfs",
        "fscache",
        "9pnet",
        "9pnet_virtio",
        "9p",
    )
]
LIBRARIES = ["ld-linux-x32.so.2", "libc.so.6", "libm.so.6", "libgcc_s.so.1", "libstdc++.so.6"]
BOOT_SECONDS = 300


def make_ram_disk(kernel_folder: Path, shared: Path, home: Path) -> None:
    root = home / "root"
    for folder in ("dev", "proc", "tmp", "libx32", shared.relative_to("/")):
        (root / folder).mkdir(parents=True, exist_ok=True)
    shutil.copy(home / "relay", root / "init")
    (root / "shared-folder").write_bytes(bytes(shared))
    for module in MODULES:
        shutil.copy(kernel_folder / module, root)
    for library in LIBRARIES:
        shutil.copy(Path("/usr/libx32", library), root / "libx32")
    names = b"\0".join(bytes(path.relative_to(root)) for path in sorted(root.rglob("*")))
    archiver = ["cpio", "--create", "--null", "--quiet", "--format=newc", "--file", str(home / "disk")]
    subprocess.run(archiver, input=names, cwd=root, check=True)


@contextmanager
def x32_machine(kernel_folder: Path, shared: Path) -> Iterator[str]:
    """Gives the command that runs a program in the machine. Of the host's files, it sees only `shared`."""
    home = shared / "x32-machine"
    home.mkdir()
    source = Path(__file__).with_name("relay.c")
    subprocess.run(["gcc", "-O1", "-static", "-o", home / "relay", source], check=True)
    make_ram_disk(kernel_folder, shared, home)
    os.mkfifo(home / "line.in")
    os.mkfifo(home / "line.out")
    settings = "console=ttyS0 no_timer_check quiet panic=-1 syscall.x32=y mitigations=off cryptomgr.notests"
    command = [
        *("qemu-system-x86_64", "-nodefaults", "-no-reboot", "-display", "none", "-m", "512", "-cpu", "max"),
        *("-kernel", str(kernel_folder / "kernel"), "-initrd", "disk"),
        *("-append", f"{settings} -- shared-folder {' '.join(MODULES)}"),
        *("-serial", "file:console", "-serial", "pipe:line"),
        *("-virtfs", "local,path=..,mount_tag=shared,security_model=none"),
    ]
    with (
        (home / "line.out").open("rb+", buffering=0) as answers,
        subprocess.Popen(command, cwd=home, stdin=subprocess.DEVNULL) as machine,
    ):
        try:
            for _ in range(BOOT_SECONDS):
                if machine.poll() is not None or select.select([answers], [], [], 1)[0]:
                    break
            if not select.select([answers], [], [], 0)[0]:
                console = home / "console"
                sys.exit(f"the x32 machine did not start\n{console.read_text() if console.exists() else ''}")
            answers.readline()
            answers.close()
            yield f"{home / 'relay'} {home}"
        finally:
            machine.kill()
