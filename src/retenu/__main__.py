import sys

from retenu.cli import main

sys.exit(main())
