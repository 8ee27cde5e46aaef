# Python runs this at start-up, once the .pth files of editable installs have been read.
# It points those that lead to the user's checkout at the workspace of git pdca.
import os
import sys


def redirect():
    paths = os.environ.get("PDCA_EDITABLE", "").split(os.pathsep)
    moved = {os.path.normpath(old): new for old, new in zip(paths[::2], paths[1::2])}
    sys.path[:] = [moved.get(os.path.normpath(entry), entry) for entry in sys.path]

    def move(path):
        parent, name = os.path.split(os.path.normpath(path))
        return os.path.join(moved.get(parent, parent), name)

    # These are the import hooks of setuptools.
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):
            packages = getattr(module, "MAPPING", {})
            packages.update({package: move(path) for package, path in packages.items()})
            for places in getattr(module, "NAMESPACES", {}).values():
                places[:] = [move(path) for path in places]


def run_hidden_sitecustomize():
    here = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != here]
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = ours


redirect()
run_hidden_sitecustomize()
