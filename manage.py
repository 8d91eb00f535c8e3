#!/usr/bin/env python
from core.project.cli import main

if __name__ == "__main__":
    main()
