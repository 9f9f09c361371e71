import subprocess
import sys

HELPER_THEN_RUN = """
from entworld.content import load
from entworld.systems.avoidance import _look_ahead
from entworld.systems.movement.system import _move
from entworld.systems.navigation.guides import search
from entworld.tools.compiling_ahead import _compile

def counts():
    print(*(len(kernel.signatures) for kernel in (_move, _look_ahead, search)))

_compile()
counts()
load("house").step(5)
counts()
"""


def test_the_helper_compiles_what_a_run_needs_last_and_leaves_it_the_rest():
    printed = subprocess.check_output([sys.executable, "-c", HELPER_THEN_RUN], text=True)
    assert printed.splitlines() == ["1 1 0", "1 1 1"]
