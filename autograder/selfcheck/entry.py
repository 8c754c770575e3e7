"""What `python selfcheck.pyz` runs. An older Python must be able to read it, to be told so."""

import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("Il faut Python 3.11 ou plus récent. / Python 3.11 or later is needed.")
try:
    from selfcheck import main

    main()
except ModuleNotFoundError as error:
    sys.exit(
        f"Il manque le module {error.name}\u00a0: lancez la commande pip du README.md. / "
        f"The module {error.name} is missing: run the pip command of README.md."
    )
