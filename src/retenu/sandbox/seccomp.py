"""Seccomp: refuses the system calls that would get round Landlock, the network's above all."""

import ctypes
import errno
import functools
import os
import socket
import struct
import sys

from retenu.system.process import libc

_MACHINES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
# Each call's numbers on those machines, in that order; None where it does not exist.
_Calls = dict[str, tuple[int, int | None]]
# fmt: off
_REFUSED: _Calls = {
    # A step makes no connection: its parent hands it those that it may have.
    "socket": (41, 198), "connect": (42, 203), "bind": (49, 200), "listen": (50, 201),
    "io_uring_setup": (425, 425),
    # Other processes, and leaving the group that is killed with the step.
    "ptrace": (101, 117), "process_vm_readv": (310, 270), "process_vm_writev": (311, 271),
    "pidfd_getfd": (438, 438), "setsid": (112, 157), "setpgid": (109, 154),
    # Operations on files that Landlock does not restrict.
    "chmod": (90, None), "fchmod": (91, 52), "fchmodat": (268, 53), "fchmodat2": (452, 452),
    "chown": (92, None), "fchown": (93, 55), "lchown": (94, None), "fchownat": (260, 54),
    "utime": (132, None), "utimes": (235, None), "futimesat": (261, None), "utimensat": (280, 88),
    "setxattr": (188, 5), "lsetxattr": (189, 6), "fsetxattr": (190, 7), "setxattrat": (463, 463),
    "getxattr": (191, 8), "lgetxattr": (192, 9), "getxattrat": (464, 464),
    "removexattr": (197, 14), "lremovexattr": (198, 15), "fremovexattr": (199, 16),
    "removexattrat": (466, 466), "file_setattr": (469, 469), "truncate": (76, 45),
    "inotify_add_watch": (254, 27), "fanotify_init": (300, 262),
    # Secrets and memory shared across the account.
    "add_key": (248, 217), "request_key": (249, 218), "keyctl": (250, 219), "mq_open": (240, 180),
    "shmget": (29, 194), "shmat": (30, 196), "msgsnd": (69, 189), "msgrcv": (70, 188),
    # Kernel surface that no parser needs.
    "unshare": (272, 97), "setns": (308, 268), "bpf": (321, 280), "perf_event_open": (298, 241),
    "userfaultfd": (323, 282),
}
_SIGNALS: _Calls = {
    "kill": (62, 129), "tkill": (200, 130), "tgkill": (234, 131), "pidfd_send_signal": (424, 424),
    "rt_sigqueueinfo": (129, 138), "rt_tgsigqueueinfo": (297, 240),
}
# fmt: on
_MSG_FASTOPEN = 0x20000000  # connects a socket without `connect`
# Each row: the call's numbers, an argument's index, and the bits for which it is refused.
_REFUSED_WITH = [
    ((53, 199), 1, 0xF & ~socket.SOCK_STREAM),  # socketpair: a datagram pair can send anywhere
    ((44, 206), 3, _MSG_FASTOPEN),  # sendto
    ((46, 211), 2, _MSG_FASTOPEN),  # sendmsg
    ((307, 269), 3, _MSG_FASTOPEN),  # sendmmsg
    ((302, 261), 0, 0xFFFFFFFF),  # prlimit, of another process
]

_INSTRUCTION = struct.Struct("HBBI")
_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_NUMBER_AT, _MACHINE_AT, _ARGUMENTS_AT = 0, 4, 16
_ALLOW, _REFUSE = (_RETURN, 0, 0, 0x7FFF0000), (_RETURN, 0, 0, 0x00050000 | errno.EPERM)
_X32_CALLS = 0x40000000
_PR_SET_SECCOMP, _MODE_FILTER = 22, 2


def is_available() -> bool:
    if sys.platform != "linux" or os.uname().machine not in _MACHINES or sys.maxsize < 2**32:
        return False
    libc.prctl(_PR_SET_SECCOMP, _MODE_FILTER, None, 0, 0)
    return ctypes.get_errno() == errno.EFAULT  # a kernel with seccomp rejects the null filter


def restrict(*, signals: bool) -> None:
    """Install the filter. `signals` also refuses signals, for a Landlock too old to limit them."""
    program = compile_filter(signals=signals)
    code = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // _INSTRUCTION.size, ctypes.addressof(code))
    if libc.prctl(_PR_SET_SECCOMP, _MODE_FILTER, header, 0, 0):
        raise OSError(ctypes.get_errno(), f"seccomp: {os.strerror(ctypes.get_errno())}")


@functools.cache
def compile_filter(*, signals: bool) -> bytes:
    machine = os.uname().machine
    column = list(_MACHINES).index(machine)
    program = [(_LOAD, 0, 0, _MACHINE_AT), (_IF_EQUAL, 1, 0, _MACHINES[machine]), _REFUSE]
    program += [(_LOAD, 0, 0, _NUMBER_AT), (_IF_AT_LEAST, 0, 1, _X32_CALLS), _REFUSE]
    for numbers in (_REFUSED | _SIGNALS if signals else _REFUSED).values():
        if (number := numbers[column]) is not None:
            program += [(_IF_EQUAL, 0, 1, number), _REFUSE]
    for pair, argument, bits in _REFUSED_WITH:
        program += [(_IF_EQUAL, 0, 4, pair[column]), (_LOAD, 0, 0, _ARGUMENTS_AT + 8 * argument)]
        program += [(_IF_ANY_BIT, 0, 1, bits), _REFUSE, _ALLOW]
    program.append(_ALLOW)
    return b"".join(_INSTRUCTION.pack(*line) for line in program)
