"""How many cores this process may use."""

import math
import os
from functools import cache
from pathlib import Path


def usable_cores() -> int:
    """The fewest that the machine, the process's affinity and its container allow."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, math.ceil(min(cores or 1, cgroup_quota())))


@cache
def cgroup_quota(root: Path = Path("/")) -> float:
    """The tightest CPU quota on this process's control group or one above it, in cores."""
    top = root / "sys/fs/cgroup"
    groups = [Path(each[4:]) for each in _words(root / "proc/self/cgroup") if each[:4] == "0::/"]
    folders = [top, *(top / each for group in groups for each in (group, *group.parents))]
    limits = [_words(folder / "cpu.max") for folder in folders]
    limits.append(_words(top / "cpu/cpu.cfs_quota_us") + _words(top / "cpu/cpu.cfs_period_us"))
    quotas = [
        int(each[0]) / int(each[1]) for each in limits if len(each) == 2 and each[0].isdigit()
    ]
    return min(quotas, default=math.inf)


def _words(path: Path) -> list[str]:
    try:
        return path.read_text().split()
    except OSError:
        return []
