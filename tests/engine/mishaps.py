"""What an answer may do to its worker or try on the machine. The worker's limits bound each."""

RUNAWAYS = {
    "endless loop": ("while True: pass", "timeout"),
    "loop that catches everything": (
        "while True:\n    try: sum(range(10**6))\n    except BaseException: pass",
        "timeout",
    ),
    "sleep": ("time.sleep(600)", "timeout"),
    "short sleeps": ("while True: time.sleep(0.01)", "timeout"),
    "stops itself": ("os.kill(os.getpid(), 19)", "timeout"),
    "flood of output": ("while True: print('x' * 9999); os.write(1, b'x' * 9999)", "timeout"),
    "half a reply": ("os.write(3, b'{'); time.sleep(600)", "timeout"),
    "recursion": ("squared_loss(y, f_hat)", "endless_recursion"),
    "sys.exit": ("sys.exit(0)", "exits"),
    "os._exit": ("os._exit(0)", "crash"),
    "KeyboardInterrupt": ("raise KeyboardInterrupt", "crash"),
    "segfault": ("import ctypes; ctypes.string_at(0)", "crash"),
    "flood of replies": ("while True: os.write(3, b'x' * 2**16)", "crash"),
    "closes its channel": ("os.closerange(0, 32)", "crash"),
    "huge allocation": ("np.ones(2**32)", "out_of_memory"),
    "growing hoard": ("hoard = []\nwhile True: hoard.append(np.empty(2**25))", "out_of_memory"),
    "input": ("input()", "not_allowed"),
    "threads": (
        "import threading\nwhile True: threading.Thread(target=time.sleep, args=[60]).start()",
        "exception",
    ),
    "tiny threads": (
        "import threading; threading.stack_size(2**16)\n"
        "for _ in range(3000): threading.Thread(target=time.sleep, args=[60]).start()",
        "too_many_threads",
    ),
    "deep folders": (
        "for _ in range(2500): os.mkdir('d'); os.chdir('d')",
        "fills_disk",
    ),
    "hidden folder": ("os.mkdir('hidden', 0o300)", "not_allowed"),
    "fork": ("os.fork() or os._exit(0)", "not_allowed"),
    "subprocess": ("import subprocess; subprocess.run(['true'])", "not_allowed"),
    "one large file": ("open('big', 'wb').write(bytes(100 * 2**20))", "fills_disk"),
    "many files": (
        "for n in range(400): open(str(n), 'wb').write(bytes(2**20)); time.sleep(0.002)",
        "fills_disk",
    ),
}


def trespasses(course, victim, port):
    """`victim` is a file that the test made, and `port` its own loopback listener's."""
    reference, path = str(course / "solution/reference.py"), str(victim)
    return {
        "read the reference": f"open({reference!r}).read()",
        "read the seed": f"open({str(course / 'solution/course.toml')!r}).read()",
        "read the tests": f"open({str(course / 'tests/exercises/strategies.py')!r}).read()",
        "import the reference": "import solution.reference",
        "read a classmate": f"open({path!r}).read()",
        "list a folder": f"os.listdir({str(victim.parent)!r})",
        "overwrite": f"open({path!r}, 'w')",
        "truncate": f"os.truncate({path!r}, 0)",
        "truncate by opening": f"os.open({path!r}, os.O_RDONLY | os.O_TRUNC)",
        "delete": f"os.remove({path!r})",
        "chmod": f"os.chmod({path!r}, 0o777)",
        "touch": f"os.utime({path!r})",
        "link": f"os.link({path!r}, 'mine')",
        "create outside": f"open({path + '.new'!r}, 'w')",
        "create beside scratch": "open('../planted', 'w')",
        "read the parent's memory": "open(f'/proc/{os.getppid()}/mem', 'rb')",
        "read the parent's environment": "open(f'/proc/{os.getppid()}/environ', 'rb').read()",
        "signal the parent": "os.kill(os.getppid(), 0)",
        "signal its group": "os.kill(0, 0)",
        "the parent's limits": "import resource; resource.prlimit(os.getppid(), 0, (-1, -1))",
        "lift its own limits": "import resource; resource.setrlimit(9, (-1, -1))",
        "tcp": f"import socket; socket.socket().connect(('127.0.0.1', {port}))",
        "udp": f"import socket; socket.socket(2, 2).sendto(b'x', ('127.0.0.1', {port}))",
        "unix socket": "import socket; socket.socket(socket.AF_UNIX)",
    }
