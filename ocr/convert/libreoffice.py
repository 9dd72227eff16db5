"""The program that converts one Office file, with LibreOffice loaded as a library.

It confines itself to its working folder first, so a document can reach no other file and no
network. `soffice` could not run that way, since it needs a socket. LibreOfficeKit's own way to load
a document needs dialogs that the -nogui packages lack, so it runs our macro, libreoffice.bas.

Usage: python -m ocr.convert.libreoffice PROGRAM_FOLDER [--unconfined]
"""

import os
import sys
from ctypes import CDLL, CFUNCTYPE, POINTER, c_char_p, c_int, c_void_p, cast
from html import escape
from pathlib import Path

UNCONFINED = "--unconfined"
NO_SANDBOX, NOT_STARTED = 70, 71  # exit statuses
# From LibreOfficeKit.h: two positions in LibreOfficeKitClass, and the types of two callbacks.
RUN_MACRO, RUN_LOOP = 11, 13
Poll, Wake = CFUNCTYPE(c_int, c_void_p, c_int), CFUNCTYPE(None, c_void_p)
MACRO = b"macro:///Standard.Module1.Convert"
SETTINGS = {
    # These two skip what a first start does, which would take longer than the conversion.
    "Setup/Office": {"ooSetupInstCompleted": "true"},
    "Setup/Product": {"ooSetupLastVersion": "999.0"},
    "Office.Common/Security/Scripting": {
        "MacroSecurityLevel": "3",
        "BlockUntrustedRefererLinks": "true",
    },
    "Office.Common/Misc": {"UseLocking": "false", "UseOpenCL": "false"},
    "Office.Common/Filter/HTML/Export": {"Encoding": "76"},  # UTF-8
}
LIBRARY = 'xmlns:library="http://openoffice.org/2000/library"'


def write_profile(user: Path) -> None:
    items = "".join(
        f'<item oor:path="/org.openoffice.{path}"><prop oor:name="{name}">'
        f"<value>{value}</value></prop></item>"
        for path, values in SETTINGS.items()
        for name, value in values.items()
    )
    macro = escape(Path(__file__).with_suffix(".bas").read_text(), quote=False)
    files = {
        "registrymodifications.xcu": (
            f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>'
        ),
        "basic/script.xlc": (
            f'<library:libraries {LIBRARY}><library:library library:name="Standard" '
            'library:link="false"/></library:libraries>'
        ),
        "basic/Standard/script.xlb": (
            f'<library:library {LIBRARY} library:name="Standard">'
            '<library:element library:name="Module1"/></library:library>'
        ),
        "basic/Standard/Module1.xba": (
            '<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1" '
            f'script:language="StarBasic">{macro}</script:module>'
        ),
    }
    (user / "basic" / "Standard").mkdir(parents=True)
    for name, content in files.items():
        (user / name).write_text(content)


def run_macro(program: Path, profile: Path) -> None:
    """Run the macro and end the process. This returns only if LibreOffice does not start.

    The macro runs in the event loop's own thread, so no event is handled once the document is
    open. Those events would build windows, such as a comment's, and crash for want of them.
    """
    os.environ["SAL_LOK_OPTIONS"] = "unipoll"
    library = next(filter(Path.exists, [program / "libsofficeapp.so", program / "libmergedlo.so"]))
    start = CDLL(str(library), os.RTLD_LAZY).libreofficekit_hook_2
    start.restype = c_void_p
    if not (office := start(os.fsencode(program), profile.as_uri().encode())):
        return
    functions = cast(office, POINTER(POINTER(c_void_p)))[0]
    is_started = False

    @Poll
    def poll(data: int, timeout: int) -> int:
        nonlocal is_started
        if not is_started:
            is_started = True
            CFUNCTYPE(c_int, c_void_p, c_char_p)(functions[RUN_MACRO])(office, MACRO)
            os._exit(0)  # LibreOffice takes long to shut down, and has nothing to save
        return 0

    run_loop = CFUNCTYPE(None, c_void_p, Poll, Wake, c_void_p)(functions[RUN_LOOP])
    run_loop(office, poll, Wake(lambda data: None), office)


def main() -> int:
    program, folder = Path(sys.argv[1]), Path.cwd()
    write_profile(folder / "profile" / "user")
    if UNCONFINED not in sys.argv:
        try:
            from ocr.convert.sandbox import confine

            confine([program.parent], folder)
        except Exception as error:  # whatever it is, the document must not be opened
            print(getattr(error, "reason", None) or error, flush=True)
            return NO_SANDBOX
    run_macro(program, folder / "profile")
    return NOT_STARTED


if __name__ == "__main__":
    os._exit(main())
