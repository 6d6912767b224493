import sys

from grayzone.cli import main

sys.exit(main())
