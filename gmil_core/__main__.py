from gmil_core.cli import main

raise SystemExit(main())
