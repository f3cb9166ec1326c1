import sys

from tropism.cli import main

sys.exit(main())
