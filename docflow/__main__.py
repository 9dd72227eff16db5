import sys

from docflow.cli import main

sys.exit(main())
